package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protowire"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestStartIsIdempotentOnNormalisedContent(t *testing.T) {
	w := testbed.Up(t)
	first := w.Maker.Pay("p", testbed.Amount("125.50"))
	again, err := w.Maker.TryPay("p", func(p *pb.Payment) {
		p.Amount, p.Beneficiary.Iban = &pb.Money{Value: "125.5", Currency: "eur"}, "de89 3704 0044 0532 0130 00"
	})
	require.NoError(t, err)
	assert.False(t, again.GetCreated())
	assert.Equal(t, first.GetReference(), again.GetStatus().GetReference())

	_, err = w.Maker.TryPay("p", testbed.Amount("125.51"))
	testbed.RequireError(t, err, codes.AlreadyExists, "ID_REUSED")
}

func TestFiftyIdenticalStartsMakeOnePayment(t *testing.T) {
	w := testbed.Up(t)
	var created atomic.Int32
	testbed.Concurrently(50, func(int) {
		res, err := w.Maker.TryPay("p")
		if assert.NoError(t, err) && res.GetCreated() {
			created.Add(1)
		}
	})
	assert.EqualValues(t, 1, created.Load())
	w.Maker.AwaitEnd("p", process.Completed)
	w.AssertPaid()
	assert.Len(t, w.Transfers(), 1)
}

func TestConcurrentPaymentsNeverOverdraw(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "approval: {thresholds: {EUR: 3000000}}"))
	testbed.Concurrently(20, func(i int) {
		_, err := w.Maker.TryPay(fmt.Sprint("p", i), testbed.Amount("130000"))
		assert.NoError(t, err)
	})
	endings := map[pb.Reason]int{}
	for i := range 20 {
		endings[w.Maker.Await(fmt.Sprint("p", i), "it ends", process.Ended).GetReason()]++
	}
	assert.Equal(t, map[pb.Reason]int{pb.Reason_REASON_UNSPECIFIED: 7, pb.Reason_REASON_INSUFFICIENT_FUNDS: 13}, endings)
	w.Maker.AssertBalance("eur", "90000.00", "0.00")
	assert.Len(t, w.Transfers(), 7)
}

func TestAnIDOutlivesItsHistory(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.NeedsApproval)
	w.Maker.AwaitWait("p", approval)
	decision := &pb.DecideRequest{Id: "p", Wait: approval, Verdict: approve}
	w.Approver.Outcome(decision)
	ended := w.Maker.AwaitEnd("p", process.Completed)
	w.History(ended)
	w.Forget(ended)

	again, err := w.Maker.TryPay("p", testbed.NeedsApproval)
	require.NoError(t, err)
	assert.False(t, again.GetCreated())
	assert.Equal(t, testbed.Story(ended), testbed.Story(w.Maker.Status("p")))
	assert.Equal(t, process.Applied, w.Approver.Outcome(decision))
	_, err = w.Temporal().DescribeWorkflow(t.Context(), "demo/p", "")
	require.Error(t, err, "no workflow was started")
	w.AssertPaid()
}

func TestStartNeedsNoWorker(t *testing.T) {
	w := testbed.Up(t)
	resume := w.WithoutWorker()
	w.Maker.Pay("p")
	s, err := w.Maker.TryStatus("p")
	require.NoError(t, err)
	assert.True(t, s.GetStale())
	assert.Equal(t, pb.State_STATE_RUNNING, s.GetState())
	resume()
	w.Maker.AwaitEnd("p", process.Completed)
}

func TestSweepFinishesWhatAnOutageInterrupted(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("decided", testbed.NeedsApproval)
	w.Maker.AwaitWait("decided", approval)
	resume := w.WithoutEngine()

	_, err := w.Maker.TryPay("started")
	assert.NotContains(t, testbed.RequireError(t, err, codes.Unavailable, "ENGINE_UNAVAILABLE"), w.TemporalAddr)
	_, err = w.Approver.TryDecide("decided", approval, approve)
	testbed.RequireError(t, err, codes.Unavailable, "ENGINE_UNAVAILABLE")
	_, err = w.Maker.TryStatus("decided")
	testbed.RequireError(t, err, codes.Unavailable, "ENGINE_UNAVAILABLE")
	code, _ := w.Maker.JSON(http.MethodGet, "/readyz", "")
	assert.Equal(t, http.StatusServiceUnavailable, code)
	assert.Len(t, w.Maker.List(&pb.ListRequest{}), 2, "lists need no engine")

	resume()
	w.Maker.AwaitEnd("started", process.Completed)
	w.Maker.AwaitEnd("decided", process.Completed)
}

const goodStart = `{"id": "p", "payment": {"account": "eur", "amount": {"value": "1.00", "currency": "EUR"},
	"beneficiary": {"name": "Ada", "iban": "DE89370400440532013000"}, "memo": "m"}}`

// badFields returns the fields that an error body's BadRequest names.
func badFields(t *testing.T, body string) (fields []string) {
	t.Helper()
	type violation struct{ Field string }
	for _, detail := range testbed.DecodeJSON[struct {
		Details []struct{ FieldViolations []violation }
	}](t, body).Details {
		for _, v := range detail.FieldViolations {
			fields = append(fields, v.Field)
		}
	}
	return fields
}

func TestBadInputNamesItsFieldAndStartsNothing(t *testing.T) {
	w := testbed.Up(t)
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
		code, body := w.Maker.JSON(http.MethodPost, "/v1/orgs/demo/workflows", strings.Replace(goodStart, c.from, c.to, 1))
		assert.Equal(t, http.StatusBadRequest, code, body)
		assert.Equal(t, []string{c.field}, badFields(t, body), body)
	}

	code, body := w.Maker.JSON(http.MethodPost, "/v1/orgs/demo/workflows", goodStart+strings.Repeat(" ", 64<<10))
	assert.Equal(t, http.StatusRequestEntityTooLarge, code)
	assert.Equal(t, []string{"body"}, badFields(t, body))
	_, err := w.Maker.TryPay("p", testbed.Memo(strings.Repeat("m", 64<<10)))
	testbed.RequireError(t, err, codes.InvalidArgument, "TOO_LARGE")
	_, err = w.Maker.TryPay("p", func(p *pb.Payment) {
		p.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 99, protowire.VarintType), 1))
	})
	assert.Contains(t, testbed.RequireError(t, err, codes.InvalidArgument, "INVALID_REQUEST"), "payment.#99")

	assert.Empty(t, w.Maker.List(&pb.ListRequest{}))
	code, body = w.Maker.JSON(http.MethodPost, "/v1/orgs/demo/workflows", goodStart)
	assert.Equal(t, http.StatusOK, code, body)
}
