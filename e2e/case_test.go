package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

var accountFrozen = process.Rejected(pb.Reason_REASON_ACCOUNT_FROZEN)

func caseOf(id string, c *pb.Case) *pb.StartRequest {
	c.Title = "Many small payments"
	return &pb.StartRequest{Id: id, Process: &pb.StartRequest_Case{Case: c}}
}

// openCase opens an analyst's case on the account eur.
func (w *world) openCase(id string, unfreeze bool) *pb.Status {
	w.t.Helper()
	w.analyst.start(caseOf(id, &pb.Case{Account: "eur", Unfreeze: unfreeze}))
	return w.analyst.awaitWait(id, compliance)
}

func (w *world) closeCase(id string, verdict pb.Verdict) *pb.Status {
	w.t.Helper()
	w.analyst.decide(id, compliance, verdict)
	return w.analyst.await(id, "it ends", process.Ended)
}

func proposal(s *pb.Status, from, to, value string) *pb.DecideRequest {
	req := verdictOn(s, process.Propose)
	req.Correction = &pb.Correction{From: from, To: to, Amount: &pb.Money{Value: value, Currency: "EUR"}}
	return req
}

// correct has two operators move 100 EUR in a case, which it opens unless it exists.
func (w *world) correct(id, from, to string) *pb.Status {
	w.t.Helper()
	if _, err := w.operator.tryStatus(id); err != nil {
		w.operator.start(caseOf(id, &pb.Case{Correction: proposal(nil, from, to, "100").GetCorrection()}))
	} else {
		w.operator.outcome(proposal(w.operator.awaitWait(id, resolution), from, to, "100"))
	}
	second := w.user("otto", "platform", process.Operator)
	second.resolve(second.awaitWait(id, resolution), approve)
	return second.await(id, "the ledger answers", func(s *pb.Status) bool { return process.Ended(s) || s.GetWait() != nil })
}

func TestACaseTakesNotesGoesOverdueAndIsCleared(t *testing.T) {
	w := up(t, withConfig(t, "deadlines: {case: 500ms}"))
	w.openCase("c", false)
	for _, u := range []*user{w.analyst, w.operator} {
		assert.Equal(t, process.Applied, u.outcome(&pb.DecideRequest{Id: "c", Verdict: process.Note, Comment: "asked for invoices"}))
	}
	s := w.analyst.await("c", "it is overdue", func(s *pb.Status) bool { return s.GetWait().GetOverdue() })
	assert.Equal(t, "1", s.GetWait().GetId())
	assert.Contains(t, w.mustSluice("status", "c"), "asked for invoices")

	w.keepHistory("cleared", w.closeCase("c", approve))
	w.analyst.awaitEnd("c", process.Completed)
	w.analyst.refusal(&pb.DecideRequest{Id: "c", Verdict: process.Note, Comment: "late"}, codes.FailedPrecondition, "PROCESS_ENDED")
	w.maker.awaitEnd(w.maker.pay("p").GetId(), process.Completed)
}

func TestCustomersNeverSeeCases(t *testing.T) {
	w := up(t)
	s := w.openCase("c", false)
	for _, id := range []string{"c", s.GetReference()} {
		_, err := w.maker.tryStatus(id)
		requireError(t, err, codes.NotFound, "NOT_FOUND")
		w.maker.refusal(&pb.DecideRequest{Id: id, Verdict: cancel}, codes.NotFound, "NOT_FOUND")
	}
	assert.Empty(t, w.maker.list(&pb.ListRequest{}))
	assert.Empty(t, w.maker.list(&pb.ListRequest{Kind: pb.Kind_KIND_CASE, Reference: s.GetReference()}))
	for _, u := range []*user{w.maker, w.operator} {
		_, err := u.tryStart(caseOf("d", &pb.Case{Account: "eur"}))
		requireError(t, err, codes.PermissionDenied, "ROLE_REQUIRED")
	}

	// Not even by trying to take its id.
	paid := w.maker.awaitEnd(w.maker.pay("c").GetId(), process.Completed)
	why := w.analyst.refusal(&pb.DecideRequest{Id: "c", Wait: compliance, Verdict: reject}, codes.InvalidArgument, "INVALID_REQUEST")
	assert.Contains(t, why, s.GetReference(), "staff must say which they mean")
	assert.Equal(t, pb.Kind_KIND_CASE, w.analyst.status(s.GetReference()).GetKind())
	assert.Equal(t, pb.Kind_KIND_PAYMENT, w.analyst.status(paid.GetReference()).GetKind())
}

func TestAFrozenAccountPaysNothing(t *testing.T) {
	w := up(t)
	w.maker.pay("waiting", needsApproval)
	w.maker.pay("submitted", silent)
	w.maker.awaitWait("waiting", approval)
	submitted := w.maker.awaitWait("submitted", settlement)
	w.openCase("c", false)
	w.keepHistory("frozen", w.closeCase("c", reject))
	w.analyst.awaitEnd("c", accountFrozen)
	assert.Regexp(t, `eur .* frozen`, w.mustSluice("accounts"))

	w.maker.pay("new")
	w.approver.decide("waiting", approval, approve)
	w.callBack(settled(submitted))
	w.keepHistory("frozen-at-reserve", w.maker.awaitEnd("new", accountFrozen))
	w.keepHistory("frozen-at-submit", w.maker.awaitEnd("waiting", accountFrozen))
	w.maker.awaitEnd("submitted", process.Completed)
	arrived := w.operator.awaitFailure(w.payIn("1", "eur", "Ada"), pb.Reason_REASON_ACCOUNT_FROZEN)
	assert.Len(t, w.transfers(), 1)
	w.assertPaid()

	w.mustSluice("start", "case", "thaw", "--title", "Invoices seen", "--account", "eur", "--unfreeze")
	w.analyst.awaitWait("thaw", compliance)
	w.keepHistory("unfrozen", w.closeCase("thaw", approve))
	w.operator.resolve(arrived, approve)
	w.maker.awaitEnd(arrived.GetId(), process.Completed)
	w.maker.awaitEnd(w.maker.pay("after").GetId(), process.Completed)
	w.assertPaid()
}

func TestOnlyACaseThatKnewOfAFreezeLiftsIt(t *testing.T) {
	w := up(t)
	w.openCase("unrelated", false)
	w.openCase("earlier", true)
	w.openCase("freezing", false)
	w.closeCase("freezing", reject)
	w.closeCase("unrelated", approve)
	w.closeCase("earlier", approve)
	w.maker.awaitEnd(w.maker.pay("p").GetId(), accountFrozen)
}

func TestAContradictionOpensOneCaseAndChangesNothing(t *testing.T) {
	w := up(t)
	w.maker.pay("p")
	paid := w.maker.awaitEnd("p", process.Completed)
	for _, body := range []string{settled(paid), declined(paid), declined(paid)} {
		require.Equal(t, http.StatusOK, w.callBack(body))
	}
	id := w.operator.awaitAll(pb.Kind_KIND_CASE, 1)[0]
	s := w.operator.awaitWait(id, resolution)
	assert.Equal(t, "p", s.GetCase().GetAbout())
	w.maker.awaitEnd("p", process.Completed)
	w.assertPaid()

	// The bank did decline, so the customer gets the money back. The first two proposals do not get through.
	second := w.user("otto", "platform", process.Operator)
	w.operator.outcome(proposal(s, "platform/rail-eur", "demo/eur", "1000"))
	second.resolve(second.awaitWait(id, resolution), reject)
	w.operator.outcome(proposal(w.operator.awaitWait(id, resolution), "platform/rail-eur", "demo/usd", "100"))
	second.resolve(second.awaitWait(id, resolution), approve)
	s = w.operator.awaitWait(id, resolution)
	assert.Equal(t, "the account holds another currency", s.GetCase().GetCorrectionRefused())

	w.operator.outcome(proposal(s, "platform/rail-eur", "demo/eur", "100"))
	s = w.operator.awaitWait(id, resolution)
	assert.Empty(t, s.GetWait().GetAllowedVerdicts())
	w.operator.refusal(verdictOn(s, approve), codes.PermissionDenied, "OWN_PROCESS")
	w.assertPaid()
	second.resolve(s, approve)
	w.keepHistory("corrected", w.operator.awaitEnd(id, process.Completed))
	w.assertUntouched()
	w.assertBook("rail-eur", "0.00")
}

func TestAContradictionBeforeTheEndOpensACaseToo(t *testing.T) {
	w := up(t)
	w.maker.pay("p", silent)
	s := w.maker.awaitWait("p", settlement)
	resume := w.withoutWorker()
	w.callBack(declined(s))
	w.callBack(settled(s))
	resume()
	w.maker.awaitEnd("p", settlementDeclined)

	w.maker.start(application("gbp", "Acme Ltd"))
	w.callBack(verified(callback.VerificationFailed, w.maker.awaitEnd("gbp", process.Completed)))

	for _, id := range w.operator.awaitAll(pb.Kind_KIND_CASE, 2) {
		w.operator.resolve(w.operator.awaitWait(id, resolution), approve)
		w.keepHistory("nothing-to-correct", w.operator.awaitEnd(id, process.Completed))
	}
	w.assertUntouched()
}

func TestAnOperatorsOwnCorrectionNeedsASecondOperator(t *testing.T) {
	w := up(t)
	w.mustSluice("start", "case", "fee", "--title", "Bank fee", "--from", "demo/eur", "--to", "platform/suspense-eur", "--amount", "100", "--currency", "EUR")
	w.operator.awaitWait("fee", resolution)
	approval := []string{"decide", "fee", "approve", "--wait-id", "1", "--comment", "seen on the statement"}
	out, err := w.sluice(approval...)
	require.Error(t, err)
	assert.Contains(t, out, "second person")
	w.assertUntouched()

	w.mustSluice(append(approval, "--as", "otto")...)
	w.keepHistory("own-correction", w.operator.awaitEnd("fee", process.Completed))
	w.assertPaid()
	w.assertBook("suspense-eur", "100.00")
}
