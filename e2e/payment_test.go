package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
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

	silent = testbed.Memo("sandbox:silent")
)

// silentAbout is silent for a second payment, which the same memo would make a duplicate.
func silentAbout(id string) func(*pb.Payment) { return testbed.Memo(id + " sandbox:silent") }

func TestPaymentGoesStraightThrough(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p")
	s := w.Operator.AwaitEnd("p", process.Completed)

	assert.Equal(t, "reserve, screen, submit, (settlement), record", testbed.Story(s))
	assert.LessOrEqual(t, len(s.GetReference()), 35)
	assert.Equal(t, "sandbox 1", s.GetPayment().GetListVersion())
	assert.Equal(t, "10000.00", s.GetPolicy().GetApprovalThreshold().GetValue())
	require.Len(t, s.GetEntries(), 3)
	crossed := s.GetEntries()[2]
	assert.Equal(t, "rail-eur 1 100.00", fmt.Sprint(crossed.GetAccount(), " ", crossed.GetNumber(), " ", crossed.GetAvailable().GetValue()))
	assert.Len(t, w.Maker.Status("p").GetEntries(), 2, "a customer sees only its own side")
	w.AssertPaid()
	w.AssertBook("rail-eur", "100.00")
	require.Len(t, w.Transfers(), 1)
	assert.Equal(t, rail.Answer{Reference: process.ReferenceOf(s), Amount: payments.Moved(s.GetPayment()), State: rail.Settled}, w.Transfers()[0])
	w.AssertStepsRanOnce(s, "ReserveScreenSubmit", "Post")
	w.KeepHistory("posted-locally", s)
}

func TestPaymentWithoutFundsStopsAtOnce(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.Amount("1000000.01"))
	s := w.Maker.AwaitEnd("p", process.Rejected(pb.Reason_REASON_INSUFFICIENT_FUNDS))
	assert.Equal(t, "reserve", testbed.Story(s))
	w.AssertUntouched()
	w.KeepHistory("insufficient-funds", s)
}

func TestPaymentPassesApprovalAndCompliance(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.NeedsApproval, testbed.Sanctioned)
	assert.Equal(t, []pb.Verdict{approve, reject}, w.Approver.AwaitWait("p", approval).GetWait().GetAllowedVerdicts())
	assert.Empty(t, w.Maker.Status("p").GetWait().GetAllowedVerdicts())
	w.AssertHeld()
	w.Approver.Decide("p", approval, approve)

	assert.Equal(t, sandbox.HitID, w.Analyst.AwaitWait("p", compliance).GetPayment().GetHits()[0].GetId())
	assert.Empty(t, w.Transfers())
	w.Analyst.Decide("p", compliance, approve)

	s := w.Maker.AwaitEnd("p", process.Completed)
	assert.Equal(t, "reserve, (approval), screen, (compliance), screen, submit, (settlement), record", testbed.Story(s))
	w.AssertPaid()
	w.KeepHistory("approved-and-cleared", s)
	w.KeepHistory("screened-again", s)
}

func TestPaymentStoppedBeforeSubmissionIsReleased(t *testing.T) {
	w := testbed.Up(t)
	for _, c := range []struct {
		name    string
		at      pb.Wait
		by      *testbed.User
		wait    pb.Wait
		verdict pb.Verdict
		want    process.Ending
	}{
		{"approval-rejected", approval, w.Approver, approval, reject, approvalRejected},
		{"cancelled-at-approval", approval, w.Maker, noWait, cancel, process.Cancelled},
		{"compliance-rejected-early", approval, w.Analyst, compliance, reject, complianceRejected},
		{"compliance-rejected", compliance, w.Analyst, compliance, reject, complianceRejected},
		{"cancelled-at-compliance", compliance, w.Maker, noWait, cancel, process.Cancelled},
		{"rejected-without-approval-wait", compliance, w.Approver, approval, reject, approvalRejected},
	} {
		w.Maker.Pay(c.name, testbed.Sanctioned, func(p *pb.Payment) { p.RequireApproval = c.at == approval })
		w.Maker.AwaitWait(c.name, c.at)
		c.by.Decide(c.name, c.wait, c.verdict)
		w.KeepHistory(c.name, w.Maker.AwaitEnd(c.name, c.want))
		w.AssertUntouched()
	}
	assert.Empty(t, w.Transfers())
}

func TestPolicyDecidesWhoNeedsApproval(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "approval: {thresholds: {EUR: 500}}\ndeadlines: {approval: 1h}"))
	w.Maker.Pay("below", testbed.Amount("499.99"))
	w.Maker.Pay("at", testbed.Amount("500"), func(p *pb.Payment) { p.ApprovalTimeout = durationpb.New(100 * time.Hour) })
	w.Maker.Pay("no-threshold", func(p *pb.Payment) { p.Account, p.Amount = "jpy", &pb.Money{Value: "1", Currency: "JPY"} })

	w.Maker.AwaitEnd("below", process.Completed)
	w.Maker.AwaitWait("no-threshold", approval)
	wait := w.Maker.AwaitWait("at", approval).GetWait()
	assert.Equal(t, time.Hour, wait.GetDeadline().AsTime().Sub(wait.GetSince().AsTime()), "a caller cannot lengthen the deadline")
}

func TestApprovalExpires(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.ExpiresIn(100*time.Millisecond))
	s := w.Maker.AwaitEnd("p", approvalExpired)
	w.AssertUntouched()
	why := w.Approver.Refusal(&pb.DecideRequest{Id: "p", Wait: approval, Verdict: approve}, codes.FailedPrecondition, "PROCESS_ENDED")
	assert.Contains(t, why, "approval expired")
	w.KeepHistory("approval-expired", s)
}

func TestComplianceGoesOverdueAndKeepsWaiting(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "deadlines: {compliance: 1s}"))
	w.Maker.Pay("p", testbed.Sanctioned)
	opened := w.Maker.AwaitWait("p", compliance)
	w.Maker.Await("p", "the workflow notes the deadline", func(s *pb.Status) bool { return s.GetVersion() > 2 })
	assert.True(t, w.Maker.Status("p").GetWait().GetOverdue())
	assert.Equal(t, opened.GetWait().GetId(), w.Maker.Status("p").GetWait().GetId())
	w.AssertHeld()
	w.Analyst.Decide("p", compliance, approve)
	w.KeepHistory("compliance-overdue", w.Maker.AwaitEnd("p", process.Completed))
}

func TestSandboxTroublesPayOnce(t *testing.T) {
	t.Parallel()
	for _, trouble := range []string{"duplicate", "timeout", "early"} {
		t.Run(trouble, func(t *testing.T) {
			w := testbed.Up(t)
			w.Maker.Pay("p", testbed.Memo("sandbox:"+trouble))
			s := w.Maker.AwaitEnd("p", process.Completed)
			w.AssertPaid()
			assert.Len(t, w.Transfers(), 1)
			if trouble == "timeout" {
				// The look-up after the lost answer may end the payment before the callback comes.
				assert.Subset(t, []pb.Outcome{process.Applied, process.Refused}, testbed.Outcomes(s))
			} else {
				assert.Equal(t, []pb.Outcome{process.Applied}, testbed.Outcomes(s))
			}
			w.KeepHistory("rail-"+trouble, s)
		})
	}
}

func TestLostAnswerIsLookedUpNotSentAgain(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.Memo("sandbox:timeout sandbox:silent"))
	w.Maker.AwaitWait("p", settlement)
	assert.Len(t, w.Transfers(), 1)
	w.AssertHeld()
}

func TestDeclineReleases(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.Memo("sandbox:decline"))
	w.KeepHistory("declined", w.Maker.AwaitEnd("p", settlementDeclined))
	w.AssertUntouched()
}

func TestCancelIsRefusedOnceSubmitted(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", silent)
	assert.False(t, w.Maker.AwaitWait("p", settlement).GetCancellable())
	w.Maker.Refusal(&pb.DecideRequest{Id: "p", Verdict: cancel}, codes.FailedPrecondition, "NOT_CANCELLABLE")
	w.Approver.Refusal(&pb.DecideRequest{Id: "p", Wait: approval, Verdict: reject}, codes.FailedPrecondition, "WAIT_NOT_OPEN")
	w.Analyst.Refusal(&pb.DecideRequest{Id: "p", Wait: compliance, Verdict: reject}, codes.FailedPrecondition, "WAIT_NOT_OPEN")
	w.AssertHeld()
}

func TestOperatorDecidesSettlement(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("left", silent)
	w.Maker.Pay("stayed", silentAbout("stayed"))
	w.Operator.Resolve(w.Operator.AwaitWait("left", settlement), approve)
	stayed := w.Operator.AwaitWait("stayed", settlement)
	unexplained := testbed.VerdictOn(stayed, reject)
	unexplained.Comment = ""
	w.Operator.Refusal(unexplained, codes.InvalidArgument, "INVALID_REQUEST")
	releaseByTwo(w, stayed)
	w.KeepHistory("settled-by-operator", w.Maker.AwaitEnd("left", process.Completed))
	w.KeepHistory("released-by-two", w.Maker.AwaitEnd("stayed", settlementDeclined))
	w.AssertPaid()
}

func TestSilenceFailsWithTheMoneyHeld(t *testing.T) {
	t.Parallel()
	const unknown = pb.Reason_REASON_SETTLEMENT_UNKNOWN
	for name, c := range map[string]struct {
		act  func(*testbed.World, *pb.Status)
		want process.Ending
	}{
		"approved":     {func(w *testbed.World, s *pb.Status) { w.Operator.Resolve(s, approve) }, process.Completed},
		"rejected":     {releaseByTwo, settlementDeclined},
		"settled-late": {func(w *testbed.World, s *pb.Status) { assert.Equal(w.T, http.StatusOK, w.CallBack(testbed.Settled(s))) }, process.Completed},
		"declined-late": {func(w *testbed.World, s *pb.Status) {
			assert.Equal(w.T, http.StatusOK, w.CallBack(testbed.Declined(s)))
		}, settlementDeclined},
		"retried": {func(w *testbed.World, first *pb.Status) {
			w.Operator.Resolve(first, retry)
			second := w.Operator.AwaitFailure("p", unknown)
			assert.Contains(w.T, testbed.Story(second), "(resolution), look up, (settlement), look up, (resolution)")
			w.Operator.Refusal(testbed.VerdictOn(first, reject), codes.FailedPrecondition, "ALREADY_DECIDED")
			w.Exec("sandbox.db", `UPDATE transfers SET state = 'settled'`)
			w.Operator.Resolve(second, retry)
		}, process.Completed},
	} {
		t.Run(name, func(t *testing.T) {
			w := testbed.Up(t, testbed.WithConfig(t, "deadlines: {settlement: 100ms}"))
			w.Maker.Pay("p", silent)
			failed := w.Operator.AwaitFailure("p", unknown)
			assert.Equal(t, []pb.Verdict{approve, reject, retry}, failed.GetWait().GetAllowedVerdicts())
			w.AssertHeld()

			c.act(w, failed)
			w.KeepHistory("unknown-"+name, w.Maker.AwaitEnd("p", c.want))
			if c.want == process.Completed {
				w.AssertPaid()
			} else {
				w.AssertUntouched()
			}
			assert.Len(t, w.Transfers(), 1)
		})
	}
}

func TestMismatchGoesToSuspense(t *testing.T) {
	const mismatch = pb.Reason_REASON_SETTLEMENT_MISMATCH
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.Memo("sandbox:wrong-amount"))
	first := w.Operator.AwaitFailure("p", mismatch)
	assert.Equal(t, "100.01", first.GetPayment().GetSettledAmount().GetValue())
	w.Operator.Refusal(testbed.VerdictOn(first, reject), codes.FailedPrecondition, "VERDICT_NOT_ALLOWED")
	w.Operator.Resolve(first, retry)
	second := w.Operator.AwaitFailure("p", mismatch)
	w.AssertHeld()

	w.Operator.Resolve(second, approve)
	w.KeepHistory("mismatch-approved", w.Maker.AwaitEnd("p", process.Completed))
	w.AssertPaid()
	w.AssertBook("suspense-eur", "-0.01")
	w.AssertBook("rail-eur", "100.01")
}

func TestMismatchOfCurrencyAndItsCorrection(t *testing.T) {
	w := testbed.Up(t)
	for _, id := range []string{"accepted", "corrected"} {
		w.Maker.Pay(id, silentAbout(id))
		require.Equal(t, http.StatusOK, w.CallBack(testbed.Event(callback.TransferSettled, w.Maker.AwaitWait(id, settlement), "100.00", "USD")))
	}
	w.Operator.Resolve(w.Operator.AwaitFailure("accepted", pb.Reason_REASON_SETTLEMENT_MISMATCH), approve)
	w.Exec("sandbox.db", `UPDATE transfers SET state = 'settled'`)
	w.Operator.Resolve(w.Operator.AwaitFailure("corrected", pb.Reason_REASON_SETTLEMENT_MISMATCH), retry)

	w.Maker.AwaitEnd("accepted", process.Completed)
	w.KeepHistory("mismatch-corrected", w.Maker.AwaitEnd("corrected", process.Completed))
	w.AssertBook("suspense-eur", "100.00")
	w.AssertBook("suspense-usd", "-100.00")
}

func TestRecordingFailureWaitsForARetry(t *testing.T) {
	w := testbed.Up(t)
	w.Exec("sluice.db", `CREATE TRIGGER broken BEFORE INSERT ON entries WHEN NEW.kind = 4 BEGIN SELECT RAISE(ABORT, 'broken'); END`)
	w.Maker.Pay("p")
	failed := w.Operator.AwaitFailure("p", pb.Reason_REASON_RECORDING_FAILED)
	w.Operator.Refusal(testbed.VerdictOn(failed, approve), codes.FailedPrecondition, "VERDICT_NOT_ALLOWED")
	w.Operator.Refusal(testbed.VerdictOn(failed, reject), codes.FailedPrecondition, "VERDICT_NOT_ALLOWED")
	w.AssertHeld()

	w.Exec("sluice.db", `DROP TRIGGER broken`)
	w.Operator.Resolve(failed, retry)
	w.KeepHistory("local-post-failed", w.Maker.AwaitEnd("p", process.Completed))
	w.AssertPaid()
}

func TestReleaseIsRetriedUntilItWorks(t *testing.T) {
	w := testbed.Up(t)
	w.Exec("sluice.db", `CREATE TRIGGER broken BEFORE INSERT ON entries WHEN NEW.kind = 3 BEGIN SELECT RAISE(ABORT, 'broken'); END`)
	w.Maker.Pay("p", testbed.NeedsApproval)
	w.Maker.AwaitWait("p", approval)
	w.Maker.Decide("p", noWait, cancel)
	w.Operator.Await("p", "the release is retried", func(s *pb.Status) bool { return process.Current(s).GetAttempt() > 2 })

	// This one arrives during the final write.
	w.Approver.Refusal(&pb.DecideRequest{Id: "p", Wait: approval, Verdict: approve}, codes.FailedPrecondition, "ALREADY_DECIDED")
	w.Exec("sluice.db", `DROP TRIGGER broken`)
	s := w.Maker.AwaitEnd("p", process.Cancelled)
	w.KeepHistory("decision-during-final-write", s)
	w.History(s)
	assert.Equal(t, []pb.Outcome{process.Applied, process.Refused}, testbed.Outcomes(w.Maker.Status("p")))
	w.AssertUntouched()
}
