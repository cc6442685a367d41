package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

var accountFrozen = process.Rejected(pb.Reason_REASON_ACCOUNT_FROZEN)

// openCase opens an analyst's case on the account eur.
func openCase(w *testbed.World, id string, unfreeze bool) *pb.Status {
	w.T.Helper()
	w.Analyst.Start(testbed.CaseOf(id, &pb.Case{Account: "eur", Unfreeze: unfreeze}))
	return w.Analyst.AwaitWait(id, compliance)
}

func secondAnalyst(w *testbed.World) *testbed.User {
	return w.User("cora", "platform", process.Compliance)
}

// closeCase has another analyst decide than the one who opened it.
func closeCase(w *testbed.World, id string, verdict pb.Verdict) *pb.Status {
	w.T.Helper()
	secondAnalyst(w).Decide(id, compliance, verdict)
	return w.Analyst.Await(id, "it ends", process.Ended)
}

func proposal(s *pb.Status, from, to, value string) *pb.DecideRequest {
	req := testbed.VerdictOn(s, process.Propose)
	req.Correction = &pb.Correction{From: from, To: to, Amount: &pb.Money{Value: value, Currency: "EUR"}}
	return req
}

// correct has two operators move 100 EUR in a case, which it opens unless it exists.
func correct(w *testbed.World, id, from, to string) *pb.Status {
	w.T.Helper()
	if _, err := w.Operator.TryStatus(id); err != nil {
		w.Operator.Start(testbed.CaseOf(id, &pb.Case{Correction: proposal(nil, from, to, "100").GetCorrection()}))
	} else {
		w.Operator.Outcome(proposal(w.Operator.AwaitWait(id, resolution), from, to, "100"))
	}
	second := w.User("otto", "platform", process.Operator)
	second.Resolve(second.AwaitWait(id, resolution), approve)
	return second.Await(id, "the ledger answers", func(s *pb.Status) bool { return process.Ended(s) || s.GetWait() != nil })
}

func TestACaseTakesNotesGoesOverdueAndIsCleared(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "deadlines: {case: 500ms}"))
	openCase(w, "c", false)
	for _, u := range []*testbed.User{w.Analyst, w.Operator} {
		assert.Equal(t, process.Applied, u.Outcome(&pb.DecideRequest{Id: "c", Verdict: process.Note, Comment: "asked for invoices"}))
	}
	s := w.Analyst.Await("c", "it is overdue", func(s *pb.Status) bool { return s.GetWait().GetOverdue() })
	assert.Equal(t, "1", s.GetWait().GetId())
	assert.Contains(t, w.MustSluice("status", "c"), "asked for invoices")

	w.KeepHistory("cleared", closeCase(w, "c", approve))
	w.Analyst.AwaitEnd("c", process.Completed)
	w.Analyst.Refusal(&pb.DecideRequest{Id: "c", Verdict: process.Note, Comment: "late"}, codes.FailedPrecondition, "PROCESS_ENDED")
	w.Maker.AwaitEnd(w.Maker.Pay("p").GetId(), process.Completed)
}

func TestCustomersNeverSeeCases(t *testing.T) {
	w := testbed.Up(t)
	s := openCase(w, "c", false)
	for _, id := range []string{"c", s.GetReference()} {
		_, err := w.Maker.TryStatus(id)
		testbed.RequireError(t, err, codes.NotFound, "NOT_FOUND")
		w.Maker.Refusal(&pb.DecideRequest{Id: id, Verdict: cancel}, codes.NotFound, "NOT_FOUND")
	}
	assert.Empty(t, w.Maker.List(&pb.ListRequest{}))
	assert.Empty(t, w.Maker.List(&pb.ListRequest{Kind: pb.Kind_KIND_CASE, Reference: s.GetReference()}))
	for _, u := range []*testbed.User{w.Maker, w.Operator} {
		_, err := u.TryStart(testbed.CaseOf("d", &pb.Case{Account: "eur"}))
		testbed.RequireError(t, err, codes.PermissionDenied, "ROLE_REQUIRED")
	}

	// Not even by trying to take its id.
	paid := w.Maker.AwaitEnd(w.Maker.Pay("c").GetId(), process.Completed)
	why := w.Analyst.Refusal(&pb.DecideRequest{Id: "c", Wait: compliance, Verdict: reject}, codes.InvalidArgument, "INVALID_REQUEST")
	assert.Contains(t, why, s.GetReference(), "staff must say which they mean")
	assert.Equal(t, pb.Kind_KIND_CASE, w.Analyst.Status(s.GetReference()).GetKind())
	assert.Equal(t, pb.Kind_KIND_PAYMENT, w.Analyst.Status(paid.GetReference()).GetKind())
}

func TestAFrozenAccountPaysNothing(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("waiting", testbed.NeedsApproval)
	w.Maker.Pay("submitted", silent)
	w.Maker.AwaitWait("waiting", approval)
	submitted := w.Maker.AwaitWait("submitted", settlement)
	openCase(w, "c", false)
	w.KeepHistory("frozen", closeCase(w, "c", reject))
	w.Analyst.AwaitEnd("c", accountFrozen)
	assert.Regexp(t, `eur .* frozen`, w.MustSluice("accounts"))

	w.Maker.Pay("new")
	w.Approver.Decide("waiting", approval, approve)
	w.CallBack(testbed.Settled(submitted))
	w.KeepHistory("frozen-at-reserve", w.Maker.AwaitEnd("new", accountFrozen))
	w.KeepHistory("frozen-at-submit", w.Maker.AwaitEnd("waiting", accountFrozen))
	w.Maker.AwaitEnd("submitted", process.Completed)
	arrived := w.Operator.AwaitFailure(w.PayIn("1", "eur", "Ada"), pb.Reason_REASON_ACCOUNT_FROZEN)
	assert.Len(t, w.Transfers(), 1)
	w.AssertPaid()

	w.MustSluice("start", "case", "thaw", "--title", "Invoices seen", "--account", "eur", "--unfreeze")
	w.Analyst.AwaitWait("thaw", compliance)
	out, err := w.Sluice("decide", "thaw", "approve")
	require.Error(t, err)
	assert.Contains(t, out, "second person", "whoever opened it cannot unfreeze")
	assert.Regexp(t, `eur .* frozen`, w.MustSluice("accounts"))
	thawed := closeCase(w, "thaw", approve)
	assert.Empty(t, thawed.GetCase().GetStillFrozenBy())
	w.KeepHistory("unfrozen", thawed)
	w.KeepHistory("unfrozen-by-another", thawed)
	w.Operator.Resolve(arrived, approve)
	w.Maker.AwaitEnd(arrived.GetId(), process.Completed)
	w.Maker.AwaitEnd(w.Maker.Pay("after").GetId(), process.Completed)
	w.AssertPaid()
}

func TestOnlyACaseThatKnewOfAFreezeLiftsIt(t *testing.T) {
	w := testbed.Up(t)
	openCase(w, "unrelated", false)
	openCase(w, "earlier", true)
	openCase(w, "freezing", false)
	freezing := closeCase(w, "freezing", reject)
	closeCase(w, "unrelated", approve)
	assert.Equal(t, []string{freezing.GetReference()}, closeCase(w, "earlier", approve).GetCase().GetStillFrozenBy())
	w.Maker.AwaitEnd(w.Maker.Pay("p").GetId(), accountFrozen)
}

func TestAContradictionOpensOneCaseAndChangesNothing(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p")
	paid := w.Maker.AwaitEnd("p", process.Completed)
	for _, body := range []string{testbed.Settled(paid), testbed.Declined(paid), testbed.Declined(paid)} {
		require.Equal(t, http.StatusOK, w.CallBack(body))
	}
	id := w.Operator.AwaitAll(pb.Kind_KIND_CASE, 1)[0]
	s := w.Operator.AwaitWait(id, resolution)
	assert.Equal(t, "p", s.GetCase().GetAbout())
	w.Maker.AwaitEnd("p", process.Completed)
	w.AssertPaid()

	// The bank did decline, so the customer gets the money back. The first two proposals do not get through.
	second := w.User("otto", "platform", process.Operator)
	w.Operator.Outcome(proposal(s, "platform/rail-eur", "demo/eur", "1000"))
	second.Resolve(second.AwaitWait(id, resolution), reject)
	s = w.Operator.AwaitWait(id, resolution)
	assert.Equal(t, `correction.from: org platform has no account "rail-eurr"; correction.to: demo/usd holds USD, and the amount is in EUR`,
		w.Operator.Refusal(proposal(s, "platform/rail-eurr", "demo/usd", "100"), codes.InvalidArgument, "INVALID_REQUEST"))
	w.Operator.Outcome(proposal(s, "platform/suspense-eur", "demo/eur", "100"))
	second.Resolve(second.AwaitWait(id, resolution), approve)
	s = w.Operator.AwaitWait(id, resolution)
	assert.Equal(t, "insufficient funds", s.GetCase().GetCorrectionRefused())

	w.Operator.Outcome(proposal(s, "platform/rail-eur", "demo/eur", "100"))
	s = w.Operator.AwaitWait(id, resolution)
	assert.Equal(t, []pb.Verdict{reject}, s.GetWait().GetAllowedVerdicts(), "the approval is a second operator's")
	w.Operator.Refusal(testbed.VerdictOn(s, approve), codes.PermissionDenied, "OWN_PROCESS")
	w.AssertPaid()
	second.Resolve(s, approve)
	w.KeepHistory("corrected", w.Operator.AwaitEnd(id, process.Completed))
	w.AssertUntouched()
	w.AssertBook("rail-eur", "0.00")
}

func TestAContradictionBeforeTheEndOpensACaseToo(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", silent)
	s := w.Maker.AwaitWait("p", settlement)
	resume := w.WithoutWorker()
	w.CallBack(testbed.Declined(s))
	w.CallBack(testbed.Settled(s))
	resume()
	w.Maker.AwaitEnd("p", settlementDeclined)

	w.Maker.Start(testbed.Application("gbp", "Acme Ltd"))
	w.CallBack(verified(callback.VerificationFailed, w.Maker.AwaitEnd("gbp", process.Completed)))

	for _, id := range w.Operator.AwaitAll(pb.Kind_KIND_CASE, 2) {
		w.Operator.Resolve(w.Operator.AwaitWait(id, resolution), approve)
		w.KeepHistory("nothing-to-correct", w.Operator.AwaitEnd(id, process.Completed))
	}
	w.AssertUntouched()
}

func TestAnOperatorsOwnCorrectionNeedsASecondOperator(t *testing.T) {
	w := testbed.Up(t)
	w.MustSluice("start", "case", "fee", "--title", "Bank fee", "--from", "demo/eur", "--to", "platform/suspense-eur", "--amount", "100", "--currency", "EUR")
	w.Operator.AwaitWait("fee", resolution)
	approval := []string{"decide", "fee", "approve", "--wait-id", "1", "--comment", "seen on the statement"}
	out, err := w.Sluice(approval...)
	require.Error(t, err)
	assert.Contains(t, out, "second person")
	w.AssertUntouched()

	w.MustSluice(append(approval, "--as", "otto")...)
	w.KeepHistory("own-correction", w.Operator.AwaitEnd("fee", process.Completed))
	w.AssertPaid()
	w.AssertBook("suspense-eur", "100.00")
}
