package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

var returned = process.Ending{State: pb.State_STATE_RETURNED}

// sendBack reports a return under an event id, and returns the id of the process.
func (w *world) sendBack(payment *pb.Status, eventID, value, currency string) string {
	w.t.Helper()
	require.Equal(w.t, http.StatusOK, w.callBackAs(sandbox.Name, w.CallbackSecret, eventID, event(callback.TransferReturned, payment, value, currency)))
	return "return~" + payment.GetReference() + "~" + eventID
}

func TestTheSandboxReturnsAPayment(t *testing.T) {
	w := up(t)
	w.maker.pay("p", memo("sandbox:return sandbox:duplicate"))
	w.maker.awaitEnd(w.maker.awaitAll(pb.Kind_KIND_RETURN, 1)[0], process.Completed)
	assert.Equal(t, "100.00", w.maker.awaitEnd("p", returned).GetPayment().GetReturnedAmount().GetValue())
	assert.Equal(t, []string{"p"}, w.maker.list(&pb.ListRequest{State: pb.State_STATE_RETURNED}))
	w.assertUntouched()
	assert.Empty(t, w.operator.list(&pb.ListRequest{Kind: pb.Kind_KIND_CASE}))
}

func TestAReturnLongAfterIsCreditedOnce(t *testing.T) {
	w := up(t)
	w.maker.pay("p")
	paid := w.maker.awaitEnd("p", process.Completed)
	w.history(paid)
	w.forget(paid)

	w.maker.awaitEnd(w.sendBack(paid, "e1", "100", "EUR"), process.Completed)
	w.sendBack(paid, "e1", "100", "EUR")
	w.keepHistory("twice", w.maker.awaitEnd(w.sendBack(paid, "e2", "100", "EUR"), process.Rejected(pb.Reason_REASON_ALREADY_RETURNED)))
	w.assertUntouched()
	assert.Greater(t, w.maker.awaitEnd("p", returned).GetVersion(), paid.GetVersion())
}

func TestReturnsInPartNeverAddUpToMoreThanWasPaid(t *testing.T) {
	const mismatch = pb.Reason_REASON_RETURN_MISMATCH
	w := up(t)
	w.maker.pay("p")
	paid := w.maker.awaitEnd("p", process.Completed)
	w.maker.awaitEnd(w.sendBack(paid, "e1", "60", "EUR"), process.Completed)
	w.maker.assertBalance("eur", "999960.00", "0.00")

	repeat, excess, foreign := w.sendBack(paid, "e2", "60", "EUR"), w.sendBack(paid, "e3", "45", "EUR"), w.sendBack(paid, "e4", "5", "USD")
	w.operator.resolve(w.operator.awaitFailure(repeat, mismatch), reject)
	w.operator.resolve(w.operator.awaitFailure(foreign, mismatch), approve)
	w.maker.awaitEnd(foreign, process.Completed)
	w.maker.assertBalance("eur", "999960.00", "0.00")
	w.operator.resolve(w.operator.awaitFailure(excess, mismatch), approve)

	w.keepHistory("rejected", w.maker.awaitEnd(repeat, process.Rejected(pb.Reason_REASON_RETURN_REJECTED)))
	w.keepHistory("excess", w.maker.awaitEnd(excess, process.Completed))
	w.assertUntouched()
	w.assertBook("suspense-eur", "5.00")
	w.assertBook("suspense-usd", "5.00")
	assert.Equal(t, "100.00", w.maker.status("p").GetPayment().GetReturnedAmount().GetValue())
}

func TestAReturnImpliesSettlement(t *testing.T) {
	w := up(t)
	w.maker.pay("p", silent)
	waiting := w.maker.awaitWait("p", settlement)
	resume := w.withoutWorker()
	back := w.sendBack(waiting, "e1", "100", "EUR")
	resume()
	w.keepHistory("before-settlement", w.maker.awaitEnd(back, process.Completed))

	assert.Equal(t, http.StatusOK, w.callBack(settled(waiting)))
	assert.Len(t, w.maker.awaitEnd("p", returned).GetEntries(), 2, "it was held and posted")
	w.assertUntouched()
	assert.Empty(t, w.operator.list(&pb.ListRequest{Kind: pb.Kind_KIND_CASE}))
}

func TestAReturnWaitsForItsPaymentToBeResolved(t *testing.T) {
	w := up(t)
	w.maker.pay("p", memo("sandbox:wrong-amount"))
	failed := w.operator.awaitFailure("p", pb.Reason_REASON_SETTLEMENT_MISMATCH)
	back := w.sendBack(failed, "e1", "100", "EUR")
	w.operator.await(back, "it is retried", func(s *pb.Status) bool { return process.Current(s).GetAttempt() > 1 })
	w.assertHeld()

	w.operator.resolve(failed, approve)
	w.maker.awaitEnd(back, process.Completed)
	w.assertUntouched()
}

func TestAReturnOfADeclinedPaymentCreditsNothing(t *testing.T) {
	w := up(t)
	w.maker.pay("p", memo("sandbox:decline"))
	back := w.sendBack(w.maker.awaitEnd("p", settlementDeclined), "e1", "100", "EUR")
	w.keepHistory("of-a-declined-payment", w.maker.awaitEnd(back, process.Rejected(pb.Reason_REASON_ALREADY_RELEASED)))
	w.assertUntouched()
	w.operator.awaitAll(pb.Kind_KIND_CASE, 1)
}

func TestAReturnCountsWhatACorrectionMoved(t *testing.T) {
	w := up(t)
	w.maker.pay("refunded")
	w.maker.pay("charged", memo("sandbox:decline"))
	refunded, charged := w.maker.awaitEnd("refunded", process.Completed), w.maker.awaitEnd("charged", settlementDeclined)
	w.callBack(declined(refunded))
	w.callBack(settled(charged))
	cases := w.operator.awaitAll(pb.Kind_KIND_CASE, 2)
	w.correct(cases[0], "platform/rail-eur", "demo/eur")
	w.correct(cases[1], "demo/eur", "platform/rail-eur")
	w.assertPaid()

	w.maker.awaitEnd(w.sendBack(refunded, "e1", "100", "EUR"), process.Rejected(pb.Reason_REASON_ALREADY_RETURNED))
	w.assertPaid()
	w.maker.awaitEnd(w.sendBack(charged, "e2", "100", "EUR"), process.Completed)
	w.assertUntouched()
}
