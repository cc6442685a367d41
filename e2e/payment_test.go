package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

var (
	approvalRejected   = process.Rejected(pb.Reason_REASON_APPROVAL_REJECTED)
	approvalExpired    = process.Rejected(pb.Reason_REASON_APPROVAL_EXPIRED)
	complianceRejected = process.Rejected(pb.Reason_REASON_COMPLIANCE_REJECTED)
	settlementDeclined = process.Rejected(pb.Reason_REASON_SETTLEMENT_DECLINED)

	silent = memo("sandbox:silent")
)

func expiresIn(d time.Duration) func(*pb.Payment) {
	return func(p *pb.Payment) { p.RequireApproval, p.ApprovalTimeout = true, durationpb.New(d) }
}

func TestPaymentGoesStraightThrough(t *testing.T) {
	w := up(t)
	w.maker.pay("p")
	s := w.operator.awaitEnd("p", process.Completed)

	assert.Equal(t, "reserve, screen, submit, (settlement), record", story(s))
	assert.LessOrEqual(t, len(s.GetReference()), 35)
	assert.Equal(t, "sandbox 1", s.GetPayment().GetListVersion())
	assert.Equal(t, "10000.00", s.GetPolicy().GetApprovalThreshold().GetValue())
	assert.Len(t, s.GetEntries(), 3)
	assert.Len(t, w.maker.status("p").GetEntries(), 2, "a customer sees only its own side")
	w.assertPaid()
	w.assertBook("rail-eur", "100.00")
	require.Len(t, w.transfers(), 1)
	assert.Equal(t, rail.Answer{Reference: process.ReferenceOf(s), Amount: payments.Moved(s.GetPayment()), State: rail.Settled}, w.transfers()[0])
	w.assertStepsRanOnce(s, "ReserveScreenSubmit", "Post")
	w.keepHistory("straight-through", s)
}

func TestPaymentWithoutFundsStopsAtOnce(t *testing.T) {
	w := up(t)
	w.maker.pay("p", amount("1000000.01"))
	s := w.maker.awaitEnd("p", process.Rejected(pb.Reason_REASON_INSUFFICIENT_FUNDS))
	assert.Equal(t, "reserve", story(s))
	w.assertUntouched()
	w.keepHistory("insufficient-funds", s)
}

func TestPaymentPassesApprovalAndCompliance(t *testing.T) {
	w := up(t)
	w.maker.pay("p", needsApproval, sanctioned)
	assert.Equal(t, []pb.Verdict{approve, reject}, w.approver.awaitWait("p", approval).GetWait().GetAllowedVerdicts())
	assert.Empty(t, w.maker.status("p").GetWait().GetAllowedVerdicts())
	w.assertHeld()
	w.approver.decide("p", approval, approve)

	assert.Equal(t, sandbox.HitID, w.analyst.awaitWait("p", compliance).GetPayment().GetHits()[0].GetId())
	assert.Empty(t, w.transfers())
	w.analyst.decide("p", compliance, approve)

	s := w.maker.awaitEnd("p", process.Completed)
	assert.Equal(t, "reserve, (approval), screen, (compliance), submit, (settlement), record", story(s))
	w.assertPaid()
	w.keepHistory("approved-and-cleared", s)
}

func TestPaymentStoppedBeforeSubmissionIsReleased(t *testing.T) {
	w := up(t)
	for _, c := range []struct {
		name    string
		at      pb.Wait
		by      *user
		wait    pb.Wait
		verdict pb.Verdict
		want    process.Ending
	}{
		{"approval-rejected", approval, w.approver, approval, reject, approvalRejected},
		{"cancelled-at-approval", approval, w.maker, noWait, cancel, process.Cancelled},
		{"compliance-rejected-early", approval, w.analyst, compliance, reject, complianceRejected},
		{"compliance-rejected", compliance, w.analyst, compliance, reject, complianceRejected},
		{"cancelled-at-compliance", compliance, w.maker, noWait, cancel, process.Cancelled},
		{"rejected-without-approval-wait", compliance, w.approver, approval, reject, approvalRejected},
	} {
		w.maker.pay(c.name, sanctioned, func(p *pb.Payment) { p.RequireApproval = c.at == approval })
		w.maker.awaitWait(c.name, c.at)
		c.by.decide(c.name, c.wait, c.verdict)
		w.keepHistory(c.name, w.maker.awaitEnd(c.name, c.want))
		w.assertUntouched()
	}
	assert.Empty(t, w.transfers())
}

func TestPolicyDecidesWhoNeedsApproval(t *testing.T) {
	w := up(t, withConfig(t, "approval: {thresholds: {EUR: 500}}\ndeadlines: {approval: 1h}"))
	w.maker.pay("below", amount("499.99"))
	w.maker.pay("at", amount("500"), func(p *pb.Payment) { p.ApprovalTimeout = durationpb.New(100 * time.Hour) })
	w.maker.pay("no-threshold", func(p *pb.Payment) { p.Account, p.Amount = "jpy", &pb.Money{Value: "1", Currency: "JPY"} })

	w.maker.awaitEnd("below", process.Completed)
	w.maker.awaitWait("no-threshold", approval)
	wait := w.maker.awaitWait("at", approval).GetWait()
	assert.Equal(t, time.Hour, wait.GetDeadline().AsTime().Sub(wait.GetSince().AsTime()), "a caller cannot lengthen the deadline")
}

func TestApprovalExpires(t *testing.T) {
	w := up(t)
	w.maker.pay("p", expiresIn(100*time.Millisecond))
	s := w.maker.awaitEnd("p", approvalExpired)
	w.assertUntouched()
	why := w.approver.refusal(&pb.DecideRequest{Id: "p", Wait: approval, Verdict: approve}, codes.FailedPrecondition, "PROCESS_ENDED")
	assert.Contains(t, why, "approval expired")
	w.keepHistory("approval-expired", s)
}

func TestComplianceGoesOverdueAndKeepsWaiting(t *testing.T) {
	w := up(t, withConfig(t, "deadlines: {compliance: 1s}"))
	w.maker.pay("p", sanctioned)
	opened := w.maker.awaitWait("p", compliance)
	w.maker.await("p", "the workflow notes the deadline", func(s *pb.Status) bool { return s.GetVersion() > 2 })
	assert.True(t, w.maker.status("p").GetWait().GetOverdue())
	assert.Equal(t, opened.GetWait().GetId(), w.maker.status("p").GetWait().GetId())
	w.assertHeld()
	w.analyst.decide("p", compliance, approve)
	w.keepHistory("compliance-overdue", w.maker.awaitEnd("p", process.Completed))
}

func TestSandboxTroublesPayOnce(t *testing.T) {
	t.Parallel()
	for _, trouble := range []string{"duplicate", "timeout", "early"} {
		t.Run(trouble, func(t *testing.T) {
			w := up(t)
			w.maker.pay("p", memo("sandbox:"+trouble))
			s := w.maker.awaitEnd("p", process.Completed)
			w.assertPaid()
			assert.Len(t, w.transfers(), 1)
			assert.Equal(t, []pb.Outcome{process.Applied}, outcomes(s))
			w.keepHistory("rail-"+trouble, s)
		})
	}
}

func TestLostAnswerIsLookedUpNotSentAgain(t *testing.T) {
	w := up(t)
	w.maker.pay("p", memo("sandbox:timeout sandbox:silent"))
	w.maker.awaitWait("p", settlement)
	assert.Len(t, w.transfers(), 1)
	w.assertHeld()
}

func TestDeclineReleases(t *testing.T) {
	w := up(t)
	w.maker.pay("p", memo("sandbox:decline"))
	w.keepHistory("declined", w.maker.awaitEnd("p", settlementDeclined))
	w.assertUntouched()
}

func TestCancelIsRefusedOnceSubmitted(t *testing.T) {
	w := up(t)
	w.maker.pay("p", silent)
	assert.False(t, w.maker.awaitWait("p", settlement).GetCancellable())
	w.maker.refusal(&pb.DecideRequest{Id: "p", Verdict: cancel}, codes.FailedPrecondition, "NOT_CANCELLABLE")
	w.approver.refusal(&pb.DecideRequest{Id: "p", Wait: approval, Verdict: reject}, codes.FailedPrecondition, "WAIT_NOT_OPEN")
	w.analyst.refusal(&pb.DecideRequest{Id: "p", Wait: compliance, Verdict: reject}, codes.FailedPrecondition, "WAIT_NOT_OPEN")
	w.assertHeld()
}

func TestOperatorDecidesSettlement(t *testing.T) {
	w := up(t)
	w.maker.pay("left", silent)
	w.maker.pay("stayed", silent)
	w.operator.resolve(w.operator.awaitWait("left", settlement), approve)
	stayed := w.operator.awaitWait("stayed", settlement)
	unexplained := verdictOn(stayed, reject)
	unexplained.Comment = ""
	w.operator.refusal(unexplained, codes.InvalidArgument, "INVALID_REQUEST")
	w.releaseByTwo(stayed)
	w.keepHistory("settled-by-operator", w.maker.awaitEnd("left", process.Completed))
	w.keepHistory("released-by-two", w.maker.awaitEnd("stayed", settlementDeclined))
	w.assertPaid()
}

func TestSilenceFailsWithTheMoneyHeld(t *testing.T) {
	t.Parallel()
	const unknown = pb.Reason_REASON_SETTLEMENT_UNKNOWN
	for name, c := range map[string]struct {
		act  func(*world, *pb.Status)
		want process.Ending
	}{
		"approved":      {func(w *world, s *pb.Status) { w.operator.resolve(s, approve) }, process.Completed},
		"rejected":      {(*world).releaseByTwo, settlementDeclined},
		"settled-late":  {func(w *world, s *pb.Status) { assert.Equal(w.t, http.StatusOK, w.callBack(settled(s))) }, process.Completed},
		"declined-late": {func(w *world, s *pb.Status) { assert.Equal(w.t, http.StatusOK, w.callBack(declined(s))) }, settlementDeclined},
		"retried": {func(w *world, first *pb.Status) {
			w.operator.resolve(first, retry)
			second := w.operator.awaitFailure("p", unknown)
			assert.Contains(w.t, story(second), "(resolution), look up, (settlement), look up, (resolution)")
			w.operator.refusal(verdictOn(first, reject), codes.FailedPrecondition, "ALREADY_DECIDED")
			w.exec("sandbox.db", `UPDATE transfers SET state = 'settled'`)
			w.operator.resolve(second, retry)
		}, process.Completed},
	} {
		t.Run(name, func(t *testing.T) {
			w := up(t, withConfig(t, "deadlines: {settlement: 100ms}"))
			w.maker.pay("p", silent)
			failed := w.operator.awaitFailure("p", unknown)
			assert.Equal(t, []pb.Verdict{approve, reject, retry}, failed.GetWait().GetAllowedVerdicts())
			w.assertHeld()

			c.act(w, failed)
			w.keepHistory("unknown-"+name, w.maker.awaitEnd("p", c.want))
			if c.want == process.Completed {
				w.assertPaid()
			} else {
				w.assertUntouched()
			}
			assert.Len(t, w.transfers(), 1)
		})
	}
}

func TestMismatchGoesToSuspense(t *testing.T) {
	const mismatch = pb.Reason_REASON_SETTLEMENT_MISMATCH
	w := up(t)
	w.maker.pay("p", memo("sandbox:wrong-amount"))
	first := w.operator.awaitFailure("p", mismatch)
	assert.Equal(t, "100.01", first.GetPayment().GetSettledAmount().GetValue())
	w.operator.refusal(verdictOn(first, reject), codes.FailedPrecondition, "VERDICT_NOT_ALLOWED")
	w.operator.resolve(first, retry)
	second := w.operator.awaitFailure("p", mismatch)
	w.assertHeld()

	w.operator.resolve(second, approve)
	w.keepHistory("mismatch-approved", w.maker.awaitEnd("p", process.Completed))
	w.assertPaid()
	w.assertBook("suspense-eur", "-0.01")
	w.assertBook("rail-eur", "100.01")
}

func TestMismatchOfCurrencyAndItsCorrection(t *testing.T) {
	w := up(t)
	for _, id := range []string{"accepted", "corrected"} {
		w.maker.pay(id, silent)
		require.Equal(t, http.StatusOK, w.callBack(event(callback.TransferSettled, w.maker.awaitWait(id, settlement), "100.00", "USD")))
	}
	w.operator.resolve(w.operator.awaitFailure("accepted", pb.Reason_REASON_SETTLEMENT_MISMATCH), approve)
	w.exec("sandbox.db", `UPDATE transfers SET state = 'settled'`)
	w.operator.resolve(w.operator.awaitFailure("corrected", pb.Reason_REASON_SETTLEMENT_MISMATCH), retry)

	w.maker.awaitEnd("accepted", process.Completed)
	w.keepHistory("mismatch-corrected", w.maker.awaitEnd("corrected", process.Completed))
	w.assertBook("suspense-eur", "100.00")
	w.assertBook("suspense-usd", "-100.00")
}

func TestRecordingFailureWaitsForARetry(t *testing.T) {
	w := up(t)
	w.exec("sluice.db", `CREATE TRIGGER broken BEFORE INSERT ON entries WHEN NEW.kind = 4 BEGIN SELECT RAISE(ABORT, 'broken'); END`)
	w.maker.pay("p")
	failed := w.operator.awaitFailure("p", pb.Reason_REASON_RECORDING_FAILED)
	w.operator.refusal(verdictOn(failed, approve), codes.FailedPrecondition, "VERDICT_NOT_ALLOWED")
	w.operator.refusal(verdictOn(failed, reject), codes.FailedPrecondition, "VERDICT_NOT_ALLOWED")
	w.assertHeld()

	w.exec("sluice.db", `DROP TRIGGER broken`)
	w.operator.resolve(failed, retry)
	w.keepHistory("recording-failed", w.maker.awaitEnd("p", process.Completed))
	w.assertPaid()
}

func TestReleaseIsRetriedUntilItWorks(t *testing.T) {
	w := up(t)
	w.exec("sluice.db", `CREATE TRIGGER broken BEFORE INSERT ON entries WHEN NEW.kind = 3 BEGIN SELECT RAISE(ABORT, 'broken'); END`)
	w.maker.pay("p", needsApproval)
	w.maker.awaitWait("p", approval)
	w.maker.decide("p", noWait, cancel)
	w.operator.await("p", "the release is retried", func(s *pb.Status) bool { return process.Current(s).GetAttempt() > 2 })

	// This one arrives during the final write.
	w.approver.refusal(&pb.DecideRequest{Id: "p", Wait: approval, Verdict: approve}, codes.FailedPrecondition, "ALREADY_DECIDED")
	w.exec("sluice.db", `DROP TRIGGER broken`)
	s := w.maker.awaitEnd("p", process.Cancelled)
	w.keepHistory("decision-during-final-write", s)
	w.history(s)
	assert.Equal(t, []pb.Outcome{process.Applied, process.Refused}, outcomes(w.maker.status("p")))
	w.assertUntouched()
}
