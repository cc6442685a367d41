package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protowire"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

func concurrently(n int, do func(i int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { do(i) })
	}
	all.Wait()
}

func TestStartIsIdempotentOnNormalisedContent(t *testing.T) {
	w := up(t)
	first := w.maker.pay("p", amount("125.50"))
	again, err := w.maker.tryPay("p", func(p *pb.Payment) {
		p.Amount, p.Beneficiary.Iban = &pb.Money{Value: "125.5", Currency: "eur"}, "de89 3704 0044 0532 0130 00"
	})
	require.NoError(t, err)
	assert.False(t, again.GetCreated())
	assert.Equal(t, first.GetReference(), again.GetStatus().GetReference())

	_, err = w.maker.tryPay("p", amount("125.51"))
	requireError(t, err, codes.AlreadyExists, "ID_REUSED")
}

func TestFiftyIdenticalStartsMakeOnePayment(t *testing.T) {
	w := up(t)
	var created atomic.Int32
	concurrently(50, func(int) {
		res, err := w.maker.tryPay("p")
		if assert.NoError(t, err) && res.GetCreated() {
			created.Add(1)
		}
	})
	assert.EqualValues(t, 1, created.Load())
	w.maker.awaitEnd("p", process.Completed)
	w.assertPaid()
	assert.Len(t, w.transfers(), 1)
}

func TestConcurrentPaymentsNeverOverdraw(t *testing.T) {
	w := up(t, withConfig(t, "approval: {thresholds: {EUR: 1000000}}"))
	concurrently(20, func(i int) {
		_, err := w.maker.tryPay(fmt.Sprint("p", i), amount("130000"))
		assert.NoError(t, err)
	})
	endings := map[pb.Reason]int{}
	for i := range 20 {
		endings[w.maker.await(fmt.Sprint("p", i), "it ends", process.Ended).GetReason()]++
	}
	assert.Equal(t, map[pb.Reason]int{pb.Reason_REASON_UNSPECIFIED: 7, pb.Reason_REASON_INSUFFICIENT_FUNDS: 13}, endings)
	w.maker.assertBalance("eur", "90000.00", "0.00")
	assert.Len(t, w.transfers(), 7)
}

func TestAnIDOutlivesItsHistory(t *testing.T) {
	w := up(t)
	w.maker.pay("p", needsApproval)
	w.maker.awaitWait("p", approval)
	decision := &pb.DecideRequest{Id: "p", Wait: approval, Verdict: approve}
	w.approver.outcome(decision)
	ended := w.maker.awaitEnd("p", process.Completed)
	w.history(ended)
	w.forget(ended)

	again, err := w.maker.tryPay("p", needsApproval)
	require.NoError(t, err)
	assert.False(t, again.GetCreated())
	assert.Equal(t, story(ended), story(w.maker.status("p")))
	assert.Equal(t, process.Applied, w.approver.outcome(decision))
	_, err = w.temporal().DescribeWorkflow(t.Context(), "demo/p", "")
	require.Error(t, err, "no workflow was started")
	w.assertPaid()
}

func TestStartNeedsNoWorker(t *testing.T) {
	w := up(t)
	resume := w.withoutWorker()
	w.maker.pay("p")
	s, err := w.maker.tryStatus("p")
	require.NoError(t, err)
	assert.True(t, s.GetStale())
	assert.Equal(t, pb.State_STATE_RUNNING, s.GetState())
	resume()
	w.maker.awaitEnd("p", process.Completed)
}

func TestSweepFinishesWhatAnOutageInterrupted(t *testing.T) {
	w := up(t)
	w.maker.pay("decided", needsApproval)
	w.maker.awaitWait("decided", approval)
	resume := w.withoutEngine()

	_, err := w.maker.tryPay("started")
	assert.NotContains(t, requireError(t, err, codes.Unavailable, "ENGINE_UNAVAILABLE"), w.TemporalAddr)
	_, err = w.approver.tryDecide("decided", approval, approve)
	requireError(t, err, codes.Unavailable, "ENGINE_UNAVAILABLE")
	_, err = w.maker.tryStatus("decided")
	requireError(t, err, codes.Unavailable, "ENGINE_UNAVAILABLE")
	code, _ := w.maker.json(http.MethodGet, "/readyz", "")
	assert.Equal(t, http.StatusServiceUnavailable, code)
	assert.Len(t, w.maker.list(&pb.ListRequest{}), 2, "lists need no engine")

	resume()
	w.maker.awaitEnd("started", process.Completed)
	w.maker.awaitEnd("decided", process.Completed)
}

const goodStart = `{"id": "p", "payment": {"account": "eur", "amount": {"value": "1.00", "currency": "EUR"},
	"beneficiary": {"name": "Ada", "iban": "DE89370400440532013000"}, "memo": "m"}}`

// badFields returns the fields that an error body's BadRequest names.
func badFields(t *testing.T, body string) (fields []string) {
	t.Helper()
	type violation struct{ Field string }
	for _, detail := range decodeJSON[struct {
		Details []struct{ FieldViolations []violation }
	}](t, body).Details {
		for _, v := range detail.FieldViolations {
			fields = append(fields, v.Field)
		}
	}
	return fields
}

func TestBadInputNamesItsFieldAndStartsNothing(t *testing.T) {
	w := up(t)
	for _, c := range []struct{ from, to, field string }{
		{`"memo"`, `"nemo"`, "payment.nemo"},
		{`013000`, `013001`, "payment.beneficiary.iban"},
		{`"iban": "DE89370400440532013000"`, `"routingNumber": "123456789", "accountNumber": "1"`, "payment.beneficiary.routingNumber"},
		{`"iban"`, `"routingNumber": "021000021", "iban"`, "payment.beneficiary.iban"},
		{`"Ada"`, `" "`, "payment.beneficiary.name"},
		{`"Ada"`, `"Ada\u001b[2J"`, "payment.beneficiary.name"},
		{`1.00`, `1.005`, "payment.amount.value"},
		{`1.00`, `0`, "payment.amount.value"},
		{`1.00`, `-1`, "payment.amount.value"},
		{`1.00`, `99999999999999999999`, "payment.amount.value"},
		{`"1.00"`, `1.00`, "payment.amount.value"},
		{`"eur", "amount": {"value": "1.00", "currency": "EUR"`, `"jpy", "amount": {"value": "1.5", "currency": "JPY"`, "payment.amount.value"},
		{`"EUR"`, `"USD"`, "payment.amount.currency"},
		{`"EUR"`, `"EURO"`, "payment.amount.currency"},
		{`"eur"`, `"chf"`, "payment.account"},
		{`"memo": "m"`, `"approvalTimeout": "-1s"`, "payment.approvalTimeout"},
		{`"memo": "m"`, `"approvalTimeout": "1h"`, "payment.approvalTimeout"},
		{`"memo": "m"`, `"rail": "mine"`, "payment.rail"},
		{`"m"`, `"` + strings.Repeat("m", 501) + `"`, "payment.memo"},
		{`"p"`, `"a/b"`, "id"},
		{`"p"`, `"` + strings.Repeat("p", 65) + `"`, "id"},
		{`"id"`, `"startedBy": "bob", "id"`, "startedBy"},
		{`"m"}}`, `"m"}} {}`, "body"},
		{`"id"`, `"org": "other", "id"`, "org"},
		{goodStart, `{"id": "p"}`, "payment"},
	} {
		code, body := w.maker.json(http.MethodPost, "/v1/orgs/demo/workflows", strings.Replace(goodStart, c.from, c.to, 1))
		assert.Equal(t, http.StatusBadRequest, code, body)
		assert.Equal(t, []string{c.field}, badFields(t, body), body)
	}

	code, body := w.maker.json(http.MethodPost, "/v1/orgs/demo/workflows", goodStart+strings.Repeat(" ", 64<<10))
	assert.Equal(t, http.StatusRequestEntityTooLarge, code)
	assert.Equal(t, []string{"body"}, badFields(t, body))
	_, err := w.maker.tryPay("p", memo(strings.Repeat("m", 64<<10)))
	requireError(t, err, codes.InvalidArgument, "TOO_LARGE")
	_, err = w.maker.tryPay("p", func(p *pb.Payment) {
		p.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 99, protowire.VarintType), 1))
	})
	assert.Contains(t, requireError(t, err, codes.InvalidArgument, "INVALID_REQUEST"), "payment.#99")

	assert.Empty(t, w.maker.list(&pb.ListRequest{}))
	code, body = w.maker.json(http.MethodPost, "/v1/orgs/demo/workflows", goodStart)
	assert.Equal(t, http.StatusOK, code, body)
}
