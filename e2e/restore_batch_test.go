package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

func dropRow(w *testbed.World, batch string) {
	w.T.Helper()
	w.Maker.AwaitWait(batch, approval)
	require.Equal(w.T, process.Applied, w.Maker.Outcome(&pb.DecideRequest{Id: batch + "~dropped", Verdict: cancel}))
}

func awaitItems(w *testbed.World, batch string, state pb.State, n int32) {
	w.T.Helper()
	w.Maker.Await(batch, "its items are "+state.String(), func(s *pb.Status) bool { return counts(s)[state] == n })
}

// awaitQuiet waits until the batch's workflow has counted a drop, and has no step under way.
func awaitQuiet(w *testbed.World, batch string) {
	w.T.Helper()
	s, engine := w.Maker.Status(batch), w.Engine()
	testbed.Eventually(w.T, "the workflow has counted the drop", func() bool {
		live, err := engine.Query(w.T.Context(), s)
		return err == nil && counts(live)[pb.State_STATE_CANCELLED] > 0
	})
}

func TestAnOlderDatabaseGetsItsBatchesBack(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.StartBatch("known", salaries("a", "dropped", "late sandbox:silent"), forApprover)
	w.Maker.AwaitWait("known", approval)
	restore := backUp(w, "sluice.db")

	dropRow(w, "known")
	w.Approver.Decide("known", approval, approve)
	files := map[string][]byte{
		"ended":   salaries("c", "dropped", "declined sandbox:decline:AC04", "listed", "other sandbox:wrong-amount"),
		"waiting": salaries("d", "e"),
		"thinned": salaries("f", "dropped"),
	}
	for id, file := range files {
		w.Maker.StartBatch(id, file, forApprover)
	}
	dropRow(w, "ended")
	dropRow(w, "thinned")
	w.Maker.AwaitWait("waiting", approval)
	w.Approver.Decide("ended", approval, approve)
	w.Maker.AwaitEnd("ended", process.Completed)
	w.Analyst.AwaitWait("ended~listed", compliance)
	w.Operator.AwaitFailure("ended~other", pb.Reason_REASON_SETTLEMENT_MISMATCH)
	w.Maker.AwaitWait("known", settlement)
	awaitItems(w, "known", pb.State_STATE_COMPLETED, 1)
	awaitQuiet(w, "thinned")
	w.Maker.AssertBalance("eur", "999200.00", "600.00")
	restore()

	shown := assertStopped(w, "the database is older")
	assert.Regexp(t, `Cannot be mended: demo/ended: its file .* upload it again`, shown)
	assert.NotContains(t, shown, "known~")
	_, err := w.Sluice("compare", "--mend")
	require.Error(t, err)
	for _, file := range files {
		w.Maker.Upload(file)
	}
	out, err := w.Sluice("compare", "--mend")
	require.Error(t, err)
	assert.Contains(t, out, "Cannot be mended: demo/thinned: nothing shows which of its rows were dropped")
	assert.Equal(t, 1, strings.Count(out, "Cannot be mended"), out)
	mend(w)

	w.Maker.AwaitEnd("thinned", process.Rejected(pb.Reason_REASON_TERMINATED))
	w.Maker.AwaitEnd("ended", process.Completed)
	w.Maker.AwaitEnd("ended~dropped", process.Cancelled)
	w.Maker.AwaitEnd("known~dropped", process.Cancelled)
	w.Maker.AwaitEnd("ended~declined", process.Rejected(pb.Reason_REASON_SETTLEMENT_DECLINED))
	w.Maker.AssertBalance("eur", "999300.00", "500.00")
	assert.Len(t, w.Transfers(), 5)

	w.CallBack(testbed.Settled(w.Maker.Status("known~late")))
	w.Approver.Decide("waiting", approval, approve)
	w.Analyst.Decide("ended~listed", compliance, approve)
	w.Operator.Resolve(w.Operator.AwaitFailure("ended~other", pb.Reason_REASON_SETTLEMENT_MISMATCH), approve)
	for _, id := range []string{"known", "waiting", "ended~listed", "ended~other"} {
		w.Maker.AwaitEnd(id, process.Completed)
	}
	w.Maker.AssertBalance("eur", "999300.00", "0.00")
	assert.Len(t, w.Transfers(), 8)
	assert.Contains(t, w.MustSluice("doctor"), "All is well")
}

func TestRowsThatTheRailCannotAccountForAreNeitherSentNorReleased(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.StartBatch("b", salaries("forgotten", "dropped"), forApprover)
	w.Maker.AwaitWait("b", approval)
	restore := backUp(w, "sluice.db")
	dropRow(w, "b")
	w.Approver.Decide("b", approval, approve)
	w.History(w.Maker.AwaitEnd("b", process.Completed))
	w.Exec("sandbox.db", `DELETE FROM transfers`)
	restore()

	assert.Contains(t, w.MustSluice("compare", "--mend", "--force"), "nothing shows what became of 2 of its rows")
	for _, id := range []string{"b~forgotten", "b~dropped"} {
		w.Operator.Resolve(w.Operator.AwaitFailure(id, pb.Reason_REASON_TERMINATED), retry)
		w.Operator.AwaitFailure(id, pb.Reason_REASON_SETTLEMENT_UNKNOWN)
	}
	assert.Empty(t, w.Transfers())
	w.Maker.AssertBalance("eur", "999800.00", "200.00")
	assert.Contains(t, w.MustSluice("doctor"), "All is well")
}

func TestAMendedBatchWritesNoFileAgain(t *testing.T) {
	b := upWithFiles(t)
	rows := salaries("a", "b", "dropped")
	b.Maker.Upload(rows)
	restore := backUp(b.World, "sluice.db")
	b.Maker.StartBatch("b", rows, forApprover)
	dropRow(b.World, "b")
	b.Approver.Decide("b", approval, approve)
	b.Maker.AwaitWait("b", settlement)
	var written string
	testbed.Eventually(t, "the bank has both", func() bool {
		written += strings.Join(b.collect(), "")
		return strings.Count(written, "<EndToEndId>") == 2
	})
	book := func() {
		for _, id := range []string{"b~a", "b~b"} {
			b.answer(booking("DBIT", false, id, b.Maker.Status(id).GetReference()))
		}
		b.Maker.AwaitEnd("b", process.Completed)
		b.Maker.AssertBalance("eur", "999800.00", "0.00")
	}
	book()
	restore()

	assert.Contains(t, b.MustSluice("compare", "--mend", "--force"), "the bank's answers about its rows are lost")
	b.Maker.AssertBalance("eur", "999800.00", "200.00")
	b.Operator.Resolve(b.Operator.AwaitFailure("b", pb.Reason_REASON_TERMINATED), retry)
	book()
	b.Maker.AwaitEnd("b~dropped", process.Cancelled)
	assert.Empty(t, b.collect())
	assert.Contains(t, b.MustSluice("doctor"), "All is well")
}

func TestAfterAnOlderEngineABatchGoesOnFromItsRecords(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.StartBatch("b", salaries("a", "dropped", "late sandbox:silent"), forApprover)
	w.Maker.StartBatch("untouched", salaries("c"), forApprover)
	w.Maker.AwaitWait("b", approval)
	w.Maker.AwaitWait("untouched", approval)
	assert.Contains(t, w.MustSluice("replay"), "(2 checked)")
	restore := backUp(w, "engine.db")
	dropRow(w, "b")
	w.Approver.Decide("b", approval, approve)
	testbed.Eventually(t, "the record shows the sends", func() bool { return len(w.Maker.List(&pb.ListRequest{Wait: settlement})) == 1 })
	restore()

	shown := assertStopped(w, "Temporal is older")
	assert.Regexp(t, `demo/b .*Temporal is behind`, shown)
	assert.NotRegexp(t, "~|untouched", shown)
	mend(w)
	w.Operator.Resolve(w.Operator.AwaitFailure("b", pb.Reason_REASON_TERMINATED), retry)
	w.CallBack(testbed.Settled(w.Maker.Status("b~late")))
	w.Maker.AwaitEnd("b", process.Completed)
	assert.Len(t, w.Transfers(), 2)
	w.Maker.AssertBalance("eur", "999700.00", "100.00")
	assert.Contains(t, w.MustSluice("doctor"), "All is well")

	w.Exec("sluice.db", `UPDATE processes SET ended = TRUE WHERE id = 'untouched'`)
	out, err := w.Sluice("doctor")
	require.Error(t, err)
	assert.Contains(t, out, "items without a batch: demo/untouched: the batch is not open, and 1 of its items are")
}

func TestABatchThatWasSendingWhenItsDatabaseWasLostSendsNoMore(t *testing.T) {
	w, bank, _ := upWithSlowRail(t, "settled")
	w.Maker.StartBatch("b", salaries("a"), forApprover)
	w.Maker.AwaitWait("b", approval)
	restore := backUp(w, "sluice.db")
	w.Approver.Decide("b", approval, approve)
	testbed.Eventually(t, "the bank is called", bank.reached.Load)
	restore()

	assert.Contains(t, w.MustSluice("compare", "--mend", "--force"), "nothing shows what became of 1 of its rows")
	w.Operator.AwaitFailure("b~a", pb.Reason_REASON_TERMINATED)
	w.Maker.AwaitEnd("b", process.Completed)
	w.AssertHeld()
}
