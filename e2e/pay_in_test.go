package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

// received is the event for 100 EUR.
func received(id, org, account, sender string) string {
	return fmt.Sprintf(`{"type": "transfer.received", "data": {"id": %q, "org": %q, "account": %q,
		"amount": {"value": "100.00", "currency": "EUR"}, "sender": {"name": %q}}}`, id, org, account, sender)
}

// payIn reports 100 EUR for an account of demo, and returns the id of the process.
func (w *world) payIn(id, account, sender string) string {
	w.t.Helper()
	require.Equal(w.t, http.StatusOK, w.callBack(received(id, "demo", account, sender)))
	return "in~sandbox~" + id
}

func directTo(s *pb.Status, account string) *pb.DecideRequest {
	req := verdictOn(s, approve)
	req.Account = account
	return req
}

func TestAPayInIsCreditedOnceHoweverOftenItIsReported(t *testing.T) {
	w := up(t)
	concurrently(10, func(int) { assert.Equal(t, http.StatusOK, w.callBack(received("a/b c", "demo", "eur", "Ada"))) })
	s := w.maker.awaitEnd(w.maker.awaitAll(pb.Kind_KIND_PAY_IN, 1)[0], process.Completed)
	w.history(s)
	w.forget(s)

	assert.Equal(t, http.StatusOK, w.callBack(received("a/b c", "demo", "eur", "Ada")))
	assert.Equal(t, http.StatusConflict, w.callBack(received("a/b c", "other", "eur", "Ada")))
	assert.Equal(t, http.StatusBadRequest, w.callBack(received("", "demo", "eur", "Ada")))
	w.operator.in("-").awaitAll(pb.Kind_KIND_PAY_IN, 1)
	w.maker.assertBalance("eur", "1000100.00", "0.00")
	code, _ := w.maker.json(http.MethodGet, "/v1/orgs/demo/workflows/"+s.GetId(), "")
	assert.Equal(t, http.StatusOK, code)
}

func TestOnlyARailReportsMoney(t *testing.T) {
	secret := callback.NewSecret()
	w := up(t, withConfig(t, fmt.Sprintf("partners: {other: {secrets: [%s]}}", secret)))
	assert.Equal(t, http.StatusForbidden, w.callBackAs("other", secret, "e1", received("1", "demo", "eur", "Ada")))
	assert.Empty(t, w.operator.in("-").list(&pb.ListRequest{}))
}

func TestAPayInWaitsInSuspenseForCompliance(t *testing.T) {
	w := up(t)
	blocked, cleared, unnamed := w.payIn("1", "eur", "Sanctioned One"), w.payIn("2", "eur", "Sanctioned Two"), w.payIn("3", "eur", "-")
	for _, id := range []string{blocked, cleared, unnamed} {
		assert.Empty(t, w.maker.awaitWait(id, compliance).GetPayIn().GetHits())
	}
	w.assertUntouched()
	w.operator.in("platform").assertBalance("suspense-eur", "0.00", "300.00")
	w.maker.refusal(&pb.DecideRequest{Id: blocked, Verdict: cancel}, codes.FailedPrecondition, "NOT_CANCELLABLE")

	w.analyst.decide(blocked, compliance, reject)
	w.analyst.decide(cleared, compliance, approve)
	w.terminate(w.maker.status(unnamed))
	w.operator.resolve(w.operator.awaitFailure(unnamed, pb.Reason_REASON_TERMINATED), retry)
	w.maker.awaitWait(unnamed, compliance)
	w.analyst.decide(unnamed, compliance, approve)

	w.keepHistory("blocked", w.maker.awaitEnd(blocked, complianceRejected))
	w.keepHistory("cleared", w.maker.awaitEnd(cleared, process.Completed))
	w.keepHistory("terminated", w.maker.awaitEnd(unnamed, process.Completed))
	w.maker.assertBalance("eur", "1000200.00", "0.00")
	w.assertBook("suspense-eur", "0.00")
	w.assertBook("blocked-eur", "100.00")
	assert.Equal(t, "blocked money goes only back to the rail", w.correct("c", "platform/blocked-eur", "demo/eur").GetCase().GetCorrectionRefused())
}

func TestAnOperatorDirectsWhatNoAccountCanTake(t *testing.T) {
	w := up(t)
	unknown, foreign := w.payIn("1", "nope", "Ada"), w.payIn("2", "usd", "Ada")
	require.Equal(t, http.StatusOK, w.callBack(received("3", "no such org", "eur", "Ada")))
	stray := w.operator.in("platform").awaitFailure("in~sandbox~3", pb.Reason_REASON_ACCOUNT_UNKNOWN)
	first := w.operator.awaitFailure(unknown, pb.Reason_REASON_ACCOUNT_UNKNOWN)
	w.operator.resolve(w.operator.awaitFailure(foreign, pb.Reason_REASON_CURRENCY_MISMATCH), reject)
	w.keepHistory("left-in-suspense", w.maker.awaitEnd(foreign, process.Rejected(pb.Reason_REASON_LEFT_IN_SUSPENSE)))
	w.operator.in("platform").assertBalance("suspense-eur", "100.00", "200.00")
	assert.True(t, process.Ended(w.correct("sent-back", "platform/suspense-eur", "platform/rail-eur")))
	assert.Equal(t, "insufficient funds", w.correct("twice", "platform/suspense-eur", "demo/eur").GetCase().GetCorrectionRefused(),
		"what is left belongs to open pay-ins")

	w.operator.outcome(directTo(first, "demo/jpy"))
	w.operator.outcome(directTo(w.operator.awaitFailure(unknown, pb.Reason_REASON_CURRENCY_MISMATCH), "platform/capital-eur"))
	w.operator.outcome(directTo(w.operator.awaitFailure(unknown, pb.Reason_REASON_ACCOUNT_UNKNOWN), "demo/eur"))
	w.mustSluice("decide", stray.GetId(), "approve", "--org", "platform", "--wait-id", "1", "--account", "demo/eur", "--comment", "theirs")

	w.keepHistory("directed", w.maker.awaitEnd(unknown, process.Completed))
	w.operator.in("platform").awaitEnd(stray.GetId(), process.Completed)
	w.maker.assertBalance("eur", "1000200.00", "0.00")
	w.assertBook("suspense-eur", "0.00")
}
