package e2e

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

var pastDailyTotal = process.Rejected(pb.Reason_REASON_DAILY_LIMIT)

func TestOneMakerCannotEmptyAnAccount(t *testing.T) {
	w := testbed.Up(t)
	testbed.Concurrently(20, func(i int) {
		_, err := w.Maker.TryPay(fmt.Sprint("p", i), testbed.Amount("9999.99"), testbed.Memo("Invoice 1042"))
		assert.NoError(t, err)
	})
	var waiting []string
	for i := range 20 {
		s := w.Approver.Await(fmt.Sprint("p", i), "it ends, or waits for approval", func(s *pb.Status) bool {
			return process.Ended(s) || s.GetWait().GetKind() == approval
		})
		if !process.Ended(s) {
			assert.ElementsMatch(t, []pb.Warning{pb.Warning_WARNING_DUPLICATE, pb.Warning_WARNING_SPLIT}, s.GetPayment().GetWarnings())
			waiting = append(waiting, s.GetId())
		}
	}
	require.Len(t, waiting, 19)
	assert.Len(t, w.Transfers(), 1)
	w.Maker.AssertBalance("eur", "800000.20", "189999.81")

	// Nor does another spelling of the account help, or another name, or no memo.
	w.Maker.Pay("respelt", testbed.Amount("0.01"), func(p *pb.Payment) {
		p.Beneficiary = &pb.Beneficiary{Name: "A. Tiles", Iban: "de89 3704 0044 0532 0130 00"}
	})
	assert.Equal(t, []pb.Warning{pb.Warning_WARNING_SPLIT}, w.Approver.AwaitWait("respelt", approval).GetPayment().GetWarnings())

	w.Approver.Decide(waiting[0], approval, approve)
	w.Maker.AwaitEnd(waiting[0], process.Completed)
	assert.Len(t, w.Transfers(), 2)
}

func TestNothingIsPaidPastTheDailyTotal(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "approval: {thresholds: {EUR: 10000}, dailyTotal: {EUR: 300}}"))
	w.Maker.AwaitEnd(w.Maker.Pay("paid").GetId(), process.Completed)
	w.Maker.Pay("waiting", testbed.Amount("200"), testbed.NeedsApproval)
	w.Maker.AwaitWait("waiting", approval)

	w.Maker.Pay("a-cent-more", testbed.Amount("0.01"), testbed.NeedsApproval)
	assert.Empty(t, w.Maker.AwaitEnd("a-cent-more", pastDailyTotal).GetEntries())
	w.Maker.Pay("dollars", drawnOn("usd", "USD"))
	w.Approver.AwaitWait("dollars", approval)

	w.Approver.Decide("waiting", approval, reject)
	w.Maker.AwaitEnd("waiting", approvalRejected)
	w.Maker.StartBatch("three", salaries("a", "b", "c"))
	w.Maker.AwaitEnd("three", pastDailyTotal)
	w.AssertPaid()

	w.Maker.StartBatch("two", salaries("a", "b"))
	w.Maker.AwaitEnd("two", process.Completed)
	w.Maker.AwaitEnd(w.Maker.Pay("after", testbed.Amount("0.01")).GetId(), pastDailyTotal)
	assert.Len(t, w.Transfers(), 3)
}

func TestEachControlStopsABatch(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "approval: {thresholds: {EUR: 1000}, dailyUnapproved: {EUR: 1500}}"))
	paid := func(id, to string, changes ...func(*pb.Payment)) {
		w.Maker.Pay(id, slices.Concat(changes, []func(*pb.Payment){payee("Ada Tiles " + to), testbed.ToAccountOf(to)})...)
		w.Maker.AwaitEnd(id, process.Completed)
	}
	stopped := func(id string, why pb.Warning, rows ...string) {
		sent := len(w.Transfers())
		w.Maker.StartBatch(id, salaries(rows...))
		assert.Equal(t, []pb.Warning{why}, w.Approver.AwaitWait(id, approval).GetBatch().GetWarnings())
		items := itemsByID(w.Approver, id)
		assert.Empty(t, items["first"].GetWarnings())
		assert.Equal(t, []pb.Warning{why}, items[id].GetWarnings())
		assert.Len(t, w.Transfers(), sent)
	}

	paid("invoice", "twice", testbed.Memo("May"))
	stopped("twice", pb.Warning_WARNING_DUPLICATE, "first", "twice May")
	w.Approver.Decide("twice", approval, reject)
	w.Maker.AwaitEnd("twice", approvalRejected)

	paid("part", "split", testbed.Amount("900"))
	stopped("split", pb.Warning_WARNING_SPLIT, "first", "split")
	w.Approver.Decide("split", approval, approve)
	w.Maker.AwaitEnd("split", process.Completed)

	// What was rejected or approved leaves room: 1,000 have gone with no approval so far.
	paid("more", "another", testbed.Amount("400"))
	stopped("daily", pb.Warning_WARNING_DAILY_LIMIT, "first", "daily")
}
