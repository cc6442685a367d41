package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

// salaries pays 100 EUR for each id, with the memo that follows a space.
func salaries(rows ...string) []byte {
	file := "id,name,iban,amount,memo\n"
	for _, row := range rows {
		id, memo, _ := strings.Cut(row, " ")
		p := testbed.Payment(testbed.ToAccountOf(id))
		if p.Beneficiary.Name = "Ada Tiles " + id; id == "listed" {
			testbed.Sanctioned(p)
		}
		file += fmt.Sprintf("%s,%s,%s,100.00,%s\n", id, p.GetBeneficiary().GetName(), p.GetBeneficiary().GetIban(), memo)
	}
	return []byte(file)
}

func forApprover(b *pb.Batch) { b.RequireApproval = true }

func counts(s *pb.Status) map[pb.State]int32 {
	all := map[pb.State]int32{}
	for _, t := range s.GetBatch().GetStates() {
		all[t.GetState()] = t.GetCount()
	}
	return all
}

func itemsByID(u *testbed.User, batch string) map[string]*pb.Item {
	all := map[string]*pb.Item{}
	for _, item := range u.Items(batch, pb.State_STATE_UNSPECIFIED) {
		all[item.GetId()] = item
	}
	return all
}

func TestABatchIsApprovedOnceAndOnlyItsExceptionsBecomePayments(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.StartBatch("b", salaries("paid", "early sandbox:early", "twice sandbox:duplicate", "dropped", "declined sandbox:decline:AC04",
		"back sandbox:return", "listed", "other sandbox:wrong-amount"), forApprover)
	s := w.Approver.AwaitWait("b", approval)
	assert.Equal(t, "800.00", s.GetBatch().GetTotal().GetValue())
	w.Maker.AssertBalance("eur", "999200.00", "800.00")

	items := itemsByID(w.Maker, "b")
	require.Len(t, items, 8)
	assert.Equal(t, process.Applied, w.Maker.Outcome(&pb.DecideRequest{Id: items["dropped"].GetReference(), Verdict: process.Cancel}))
	// An analyst's word on one row must not get it past the batch's approval.
	assert.Equal(t, process.Held, w.Analyst.Outcome(&pb.DecideRequest{Id: items["paid"].GetReference(), Wait: compliance, Verdict: approve}))
	w.Maker.AssertBalance("eur", "999300.00", "700.00")
	assert.Empty(t, w.Transfers())

	w.Approver.Decide("b", approval, approve)
	w.KeepHistory("approved", w.Maker.AwaitEnd("b", process.Completed))
	w.Maker.Await("b~back", "it comes back", func(s *pb.Status) bool { return s.GetState() == pb.State_STATE_RETURNED })
	assert.Equal(t, []string{"b~listed", "b~other"}, slices.Sorted(slices.Values(w.Maker.List(&pb.ListRequest{Kind: pb.Kind_KIND_PAYMENT}))))
	assert.Equal(t, []string{"b~paid"}, w.Maker.List(&pb.ListRequest{Reference: items["paid"].GetReference()}))
	assert.Len(t, w.Maker.Status(items["paid"].GetReference()).GetEntries(), 2)
	w.Maker.Refusal(&pb.DecideRequest{Id: "b~paid", Verdict: process.Cancel}, codes.FailedPrecondition, "PROCESS_ENDED")

	w.Analyst.AwaitWait("b~listed", compliance)
	w.Analyst.Decide("b~listed", compliance, approve)
	w.KeepHistory("item-with-a-hit", w.Maker.AwaitEnd("b~listed", process.Completed))
	w.Operator.Resolve(w.Operator.AwaitFailure("b~other", pb.Reason_REASON_SETTLEMENT_MISMATCH), approve)
	w.KeepHistory("item-with-a-mismatch", w.Maker.AwaitEnd("b~other", process.Completed))

	items = itemsByID(w.Maker, "b")
	assert.Equal(t, "b~listed", items["listed"].GetPayment())
	assert.Empty(t, items["paid"].GetPayment())
	assert.Equal(t, "AC04", items["declined"].GetBankReason().GetCode())
	assert.Equal(t, map[pb.State]int32{
		pb.State_STATE_COMPLETED: 5, pb.State_STATE_CANCELLED: 1, pb.State_STATE_REJECTED: 1, pb.State_STATE_RETURNED: 1,
	}, counts(w.Maker.Status("b")))
	assert.Len(t, w.Transfers(), 7)
	w.Maker.AssertBalance("eur", "999500.00", "0.00")
	w.MustSluice("doctor")

	renamed := strings.Replace(string(salaries("paid", "new")), testbed.Payment(testbed.ToAccountOf("paid")).GetBeneficiary().GetIban(), "DE89370400440532013000", 1)
	w.Maker.StartBatch("next", []byte(renamed), forApprover)
	flagged := w.Approver.AwaitWait("next", approval).GetBatch().GetFlagged()
	require.Len(t, flagged, 1)
	assert.Equal(t, []pb.Warning{pb.Warning_WARNING_NEW_DETAILS}, flagged[0].GetWarnings())
}

func TestABatchThatCannotBePaidWholeHoldsNothing(t *testing.T) {
	w := testbed.Up(t)
	invalid := process.Rejected(pb.Reason_REASON_BATCH_INVALID)
	w.Maker.StartBatch("bad", append(salaries("a", "a"), "c,Bo,DE00370400440532013000,5.00,\n\nd,Cy,DE89370400440532013000,-5.00,\n"...))
	assert.EqualValues(t, 3, w.Maker.AwaitEnd("bad", invalid).GetBatch().GetBadRows())
	problems := map[int32]string{}
	for _, item := range w.Maker.Items("bad", pb.State_STATE_REJECTED) {
		problems[item.GetRow()] = item.GetProblem()
	}
	require.Len(t, problems, 3)
	assert.Contains(t, problems[3], "row 2 has the same")
	assert.Contains(t, problems[4], "iban")
	assert.Contains(t, strings.ToLower(problems[6]), "amount")

	w.Maker.StartBatch("miscounted", salaries("a", "b"), func(b *pb.Batch) { b.ExpectedCount = 3 })
	assert.Contains(t, w.Maker.AwaitEnd("miscounted", invalid).GetBatch().GetProblem(), "has 2 rows, and 3 were expected")
	w.Maker.StartBatch("no-table", []byte("Dear bank,\nplease pay them all.\n"))
	assert.NotEmpty(t, w.Maker.AwaitEnd("no-table", invalid).GetBatch().GetProblem())

	w.Maker.StartBatch("short", append(salaries("a"), "b,Bo,DE89370400440532013000,999950.00,\n"...))
	short := w.Maker.AwaitEnd("short", process.Rejected(pb.Reason_REASON_INSUFFICIENT_FUNDS))
	assert.Equal(t, map[pb.State]int32{pb.State_STATE_REJECTED: 2}, counts(short))
	assert.Empty(t, w.Maker.Status("short~a").GetEntries())

	w.Maker.StartBatch("cancelled", salaries("a", "listed"), forApprover)
	w.Maker.AwaitWait("cancelled", approval)
	w.Maker.Decide("cancelled", pb.Wait_WAIT_UNSPECIFIED, process.Cancel)
	w.KeepHistory("cancelled", w.Maker.AwaitEnd("cancelled", process.Cancelled))
	assert.Equal(t, "cancelled~listed", w.Analyst.Status(w.Analyst.AwaitAll(pb.Kind_KIND_CASE, 1)[0]).GetCase().GetAbout(), "a hit outlives its batch")
	w.AssertUntouched()
	assert.Empty(t, w.Transfers())
}

func TestTheSameRowsUnderAnotherIDWaitForAnApprover(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.StartBatch("first", salaries("a", "b"))
	w.Maker.AwaitEnd("first", process.Completed)
	w.Maker.StartBatch("second", []byte(strings.ReplaceAll(string(salaries("a", "b")), ",", ";")))
	assert.Equal(t, "first", w.Maker.AwaitWait("second", approval).GetBatch().GetSameFileAs())

	openCase(w, "freeze", false)
	closeCase(w, "freeze", reject)
	w.Approver.Decide("second", approval, approve)
	w.Maker.AwaitEnd("second", process.Completed)
	for _, item := range itemsByID(w.Maker, "second") {
		assert.Equal(t, pb.Reason_REASON_ACCOUNT_FROZEN, item.GetReason())
	}
	assert.Len(t, w.Transfers(), 2)
	w.Maker.AssertBalance("eur", "999800.00", "0.00")
}

func TestAnItemThatTheBankIsSilentOnGoesToAnOperator(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "deadlines: {settlement: 2s}"))
	w.Maker.StartBatch("b", salaries("paid", "silent sandbox:silent"))
	w.KeepHistory("chased", w.Maker.AwaitEnd("b", process.Completed))
	silent := w.Operator.AwaitFailure("b~silent", pb.Reason_REASON_SETTLEMENT_UNKNOWN)
	w.Maker.AssertBalance("eur", "999800.00", "100.00")
	require.Equal(t, http.StatusOK, w.CallBack(testbed.Settled(silent)))
	w.KeepHistory("item-in-doubt", w.Maker.AwaitEnd("b~silent", process.Completed))
	w.Maker.AssertBalance("eur", "999800.00", "0.00")
}
