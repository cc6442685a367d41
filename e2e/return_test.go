package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

var returned = process.Ending{State: pb.State_STATE_RETURNED}

func TestTheSandboxReturnsAPayment(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.Memo("sandbox:return sandbox:duplicate"))
	w.Maker.AwaitEnd(w.Maker.AwaitAll(pb.Kind_KIND_RETURN, 1)[0], process.Completed)
	assert.Equal(t, "100.00", w.Maker.AwaitEnd("p", returned).GetPayment().GetReturnedAmount().GetValue())
	assert.Equal(t, []string{"p"}, w.Maker.List(&pb.ListRequest{State: pb.State_STATE_RETURNED}))
	w.AssertUntouched()
	assert.Empty(t, w.Operator.List(&pb.ListRequest{Kind: pb.Kind_KIND_CASE}))
}

func TestAReturnLongAfterIsCreditedOnce(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p")
	paid := w.Maker.AwaitEnd("p", process.Completed)
	w.History(paid)
	w.Forget(paid)

	w.Maker.AwaitEnd(w.SendBack(paid, "e1", "100", "EUR"), process.Completed)
	w.SendBack(paid, "e1", "100", "EUR")
	w.KeepHistory("twice", w.Maker.AwaitEnd(w.SendBack(paid, "e2", "100", "EUR"), process.Rejected(pb.Reason_REASON_ALREADY_RETURNED)))
	w.AssertUntouched()
	assert.Greater(t, w.Maker.AwaitEnd("p", returned).GetVersion(), paid.GetVersion())
}

func TestReturnsInPartNeverAddUpToMoreThanWasPaid(t *testing.T) {
	const mismatch = pb.Reason_REASON_RETURN_MISMATCH
	w := testbed.Up(t)
	w.Maker.Pay("p")
	paid := w.Maker.AwaitEnd("p", process.Completed)
	w.Maker.AwaitEnd(w.SendBack(paid, "e1", "60", "EUR"), process.Completed)
	w.Maker.AssertBalance("eur", "999960.00", "0.00")

	repeat, excess, foreign := w.SendBack(paid, "e2", "60", "EUR"), w.SendBack(paid, "e3", "45", "EUR"), w.SendBack(paid, "e4", "5", "USD")
	w.Operator.Resolve(w.Operator.AwaitFailure(repeat, mismatch), reject)
	w.Operator.Resolve(w.Operator.AwaitFailure(foreign, mismatch), approve)
	w.Maker.AwaitEnd(foreign, process.Completed)
	w.Maker.AssertBalance("eur", "999960.00", "0.00")
	w.Operator.Resolve(w.Operator.AwaitFailure(excess, mismatch), approve)

	w.KeepHistory("rejected", w.Maker.AwaitEnd(repeat, process.Rejected(pb.Reason_REASON_RETURN_REJECTED)))
	w.KeepHistory("excess", w.Maker.AwaitEnd(excess, process.Completed))
	w.AssertUntouched()
	w.AssertBook("suspense-eur", "5.00")
	w.AssertBook("suspense-usd", "5.00")
	assert.Equal(t, "100.00", w.Maker.Status("p").GetPayment().GetReturnedAmount().GetValue())
}

func TestAReturnImpliesSettlement(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", silent)
	waiting := w.Maker.AwaitWait("p", settlement)
	resume := w.WithoutWorker()
	back := w.SendBack(waiting, "e1", "100", "EUR")
	resume()
	w.KeepHistory("before-settlement", w.Maker.AwaitEnd(back, process.Completed))

	assert.Equal(t, http.StatusOK, w.CallBack(testbed.Settled(waiting)))
	assert.Len(t, w.Maker.AwaitEnd("p", returned).GetEntries(), 2, "it was held and posted")
	w.AssertUntouched()
	assert.Empty(t, w.Operator.List(&pb.ListRequest{Kind: pb.Kind_KIND_CASE}))
}

func TestAReturnWaitsForItsPaymentToBeResolved(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.Memo("sandbox:wrong-amount"))
	failed := w.Operator.AwaitFailure("p", pb.Reason_REASON_SETTLEMENT_MISMATCH)
	back := w.SendBack(failed, "e1", "100", "EUR")
	w.Operator.Await(back, "it is retried", func(s *pb.Status) bool { return process.Current(s).GetAttempt() > 1 })
	w.AssertHeld()

	w.Operator.Resolve(failed, approve)
	w.Maker.AwaitEnd(back, process.Completed)
	w.AssertUntouched()
}

func TestAReturnOfADeclinedPaymentCreditsNothing(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.Memo("sandbox:decline"))
	back := w.SendBack(w.Maker.AwaitEnd("p", settlementDeclined), "e1", "100", "EUR")
	w.KeepHistory("of-a-declined-payment", w.Maker.AwaitEnd(back, process.Rejected(pb.Reason_REASON_ALREADY_RELEASED)))
	w.AssertUntouched()
	w.Operator.AwaitAll(pb.Kind_KIND_CASE, 1)
}

func TestAReturnCountsWhatACorrectionMoved(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("refunded")
	w.Maker.Pay("charged", testbed.Memo("sandbox:decline"))
	refunded, charged := w.Maker.AwaitEnd("refunded", process.Completed), w.Maker.AwaitEnd("charged", settlementDeclined)
	w.CallBack(testbed.Declined(refunded))
	w.CallBack(testbed.Settled(charged))
	cases := w.Operator.AwaitAll(pb.Kind_KIND_CASE, 2)
	correct(w, cases[0], "platform/rail-eur", "demo/eur")
	correct(w, cases[1], "demo/eur", "platform/rail-eur")
	w.AssertPaid()

	w.Maker.AwaitEnd(w.SendBack(refunded, "e1", "100", "EUR"), process.Rejected(pb.Reason_REASON_ALREADY_RETURNED))
	w.AssertPaid()
	w.Maker.AwaitEnd(w.SendBack(charged, "e2", "100", "EUR"), process.Completed)
	w.AssertUntouched()
}
