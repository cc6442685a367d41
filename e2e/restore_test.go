package e2e

import (
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// backUp copies files of a stack that it stops meanwhile. The bank's books are never part of a backup.
func backUp(w *testbed.World, files ...string) (restore func()) {
	w.T.Helper()
	w.Up.Signal(syscall.SIGTERM)
	copies := map[string][]byte{}
	for _, file := range files {
		for _, suffix := range []string{"", "-wal", "-shm"} {
			copies[w.File(file+suffix)], _ = os.ReadFile(w.File(file + suffix))
		}
		require.NotEmpty(w.T, copies[w.File(file)])
	}
	w.Boot(testbed.SluicePath(w.T))
	return func() {
		w.Up.Signal(syscall.SIGTERM)
		for file, content := range copies {
			require.NoError(w.T, os.WriteFile(file, content, 0o600))
		}
		w.Boot(testbed.SluicePath(w.T))
	}
}

// assertStopped returns what `sluice compare` shows.
func assertStopped(w *testbed.World, cause string) string {
	w.T.Helper()
	_, err := w.Maker.TryPay("while-stopped")
	testbed.RequireError(w.T, err, codes.Unavailable, "STORES_DIFFER")
	out, err := w.Sluice("doctor")
	require.Error(w.T, err)
	assert.Regexp(w.T, "stores differ: .*"+cause, out)
	out, err = w.Sluice("compare")
	require.Error(w.T, err)
	return out
}

func mend(w *testbed.World) {
	w.T.Helper()
	assert.Contains(w.T, w.MustSluice("compare", "--mend", "--by", "olga"), "Sends go on")
	assert.Contains(w.T, w.MustSluice("compare"), "from one moment")
}

func TestARepeatAfterBothStoresWereRestoredPaysOnce(t *testing.T) {
	w := testbed.Up(t)
	restore := backUp(w, "sluice.db", "engine.db")
	w.Maker.Pay("p")
	first := w.Maker.AwaitEnd("p", process.Completed)
	restore()

	assert.Equal(t, first.GetReference(), w.Maker.Pay("p").GetReference())
	w.Maker.AwaitEnd("p", process.Completed)
	assert.Len(t, w.Transfers(), 1)
	w.AssertPaid()
}

func TestAnOlderDatabaseIsNoticedAndMended(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("approved-later", testbed.NeedsApproval)
	w.Maker.AwaitWait("approved-later", approval)
	restore := backUp(w, "sluice.db")

	w.Approver.Decide("approved-later", approval, approve)
	w.Maker.AwaitEnd("approved-later", process.Completed)
	w.Maker.AwaitEnd(w.PayIn("in", "eur", "Ada"), process.Completed)
	openCase(w, "freeze", false)
	closeCase(w, "freeze", reject)
	w.Maker.Pay("refused")
	w.Maker.AwaitEnd("refused", accountFrozen)
	openCase(w, "unfreeze", true)
	closeCase(w, "unfreeze", approve)
	w.Maker.Pay("paid")
	paid := w.Maker.AwaitEnd("paid", process.Completed)
	w.Maker.Pay("returned")
	w.Maker.AwaitEnd(w.SendBack(w.Maker.AwaitEnd("returned", process.Completed), "back", "100.00", "EUR"), process.Completed)
	w.Maker.AwaitEnd(w.Maker.Start(testbed.Application("gbp", "Acme Ltd")).GetId(), process.Completed)
	w.Operator.Start(testbed.CaseOf("fee", &pb.Case{Correction: proposal(nil, "demo/eur", "platform/suspense-eur", "100").GetCorrection()}))
	w.Terminate(w.Operator.AwaitWait("fee", resolution))
	w.Operator.Resolve(w.Operator.Await("fee", "it is recovered", func(s *pb.Status) bool { return s.GetRecoveries() == 1 }), retry)
	w.User("otto", "platform", process.Operator).Resolve(w.Operator.AwaitWait("fee", resolution), approve)
	w.Operator.AwaitEnd("fee", process.Completed)
	w.Maker.Pay("sent", silent)
	sent := w.Maker.AwaitWait("sent", settlement)
	w.Maker.Pay("waiting", testbed.NeedsApproval)
	w.Maker.AwaitWait("waiting", approval)
	w.Terminate(w.Maker.AwaitWait(w.Maker.Pay("terminated", testbed.NeedsApproval).GetId(), approval))
	w.Operator.AwaitFailure("terminated", pb.Reason_REASON_TERMINATED)
	w.Maker.AssertBalance("eur", "999500.00", "300.00")
	everything := w.Operator.List(&pb.ListRequest{})
	restore()

	shown := assertStopped(w, "the database is older")
	assert.Regexp(t, `demo/paid \(`+paid.GetReference()+`\): not in the database.* Temporal: completed`, shown)
	assert.Regexp(t, `demo/approved-later .*: the database is behind`, shown)
	assert.Contains(t, w.Up.Printed.String(), "sends are stopped")
	_, _, metrics := testbed.Fetch(t, http.MethodGet, w.MetricsURL, nil, "")
	assert.Regexp(t, `(?m)^sluice_sends_stopped\S* 1$`, metrics)
	_, err := w.Maker.TryPay("paid")
	testbed.RequireError(t, err, codes.Unavailable, "STORES_DIFFER")
	_, err = w.Maker.TryStatus("paid")
	testbed.RequireError(t, err, codes.Unavailable, "STORES_DIFFER")
	assert.Equal(t, http.StatusServiceUnavailable, w.CallBack(testbed.Settled(sent)))
	known, err := w.Maker.TryStatus("approved-later")
	require.NoError(t, err)
	assert.True(t, known.GetStale())

	mend(w)
	assert.Equal(t, everything, w.Operator.List(&pb.ListRequest{}))
	w.Maker.AssertBalance("eur", "999500.00", "300.00")
	w.Maker.AssertBalance("gbp", "0.00", "0.00")
	assert.Equal(t, []pb.Outcome{process.Applied, process.Applied}, testbed.Outcomes(w.Maker.AwaitEnd("approved-later", process.Completed)))
	w.Maker.AwaitEnd("returned", returned)
	assert.Equal(t, paid.GetEndedAt().AsTime(), w.Maker.Pay("paid").GetEndedAt().AsTime())

	assert.Equal(t, http.StatusOK, w.CallBack(testbed.Settled(sent)))
	w.Approver.Decide("waiting", approval, approve)
	w.Maker.AwaitEnd("sent", process.Completed)
	w.Maker.AwaitEnd("waiting", process.Completed)
	w.Operator.AwaitFailure("terminated", pb.Reason_REASON_TERMINATED)
	w.Maker.AssertBalance("eur", "999500.00", "100.00")
	assert.Len(t, w.Transfers(), 5)
	assert.Contains(t, w.MustSluice("doctor"), "All is well")

	db, err := store.OpenSQLite(w.File("sluice.db"))
	require.NoError(t, err)
	defer db.Close()
	by, err := store.One(t.Context(), db, store.Value[string], `SELECT mended_by FROM stops WHERE mended_at > noticed_at`)
	require.NoError(t, err)
	assert.Equal(t, "olga", by)
}

func TestAnOlderEngineIsNoticedAndMended(t *testing.T) {
	w := testbed.Up(t)
	for id, changes := range map[string][]func(*pb.Payment){"paid": {testbed.NeedsApproval}, "sent": {testbed.NeedsApproval, silent}, "untouched": {testbed.NeedsApproval}} {
		w.Maker.AwaitWait(w.Maker.Pay(id, changes...).GetId(), approval)
	}
	restore := backUp(w, "engine.db")
	w.Approver.Decide("paid", approval, approve)
	w.Approver.Decide("sent", approval, approve)
	w.Maker.Pay("new", silentAbout("new"))
	w.Maker.AwaitEnd("paid", process.Completed)
	testbed.Eventually(t, "the records show the sends", func() bool { return len(w.Maker.List(&pb.ListRequest{Wait: settlement})) == 2 })
	restore()

	shown := assertStopped(w, "Temporal is older")
	assert.Regexp(t, `(?s)demo/new .*not in Temporal.*demo/paid .*Temporal is behind.*demo/sent .*Temporal is behind`, shown)
	assert.NotContains(t, shown, "untouched")
	mend(w)

	for _, id := range []string{"sent", "new"} {
		w.Operator.Resolve(w.Operator.AwaitFailure(id, pb.Reason_REASON_TERMINATED), approve)
	}
	w.Approver.Decide("untouched", approval, approve)
	for _, id := range []string{"paid", "sent", "new", "untouched"} {
		w.Maker.AwaitEnd(id, process.Completed)
	}
	w.Maker.AssertBalance("eur", "999600.00", "0.00")
	assert.Len(t, w.Transfers(), 4)
	assert.Contains(t, w.MustSluice("doctor"), "All is well")
}

// The rows go behind the marks' back, as with a backup that was taken since the last mark.
func TestALostClaimIsNoticedWhenTheMarksAgree(t *testing.T) {
	w := testbed.Up(t)
	lose := func() {
		w.Exec("sluice.db", `DELETE FROM decisions; DELETE FROM passages; DELETE FROM submissions; DELETE FROM counted; DELETE FROM spent; DELETE FROM processes`)
	}
	w.Maker.Pay("p")
	w.History(w.Maker.AwaitEnd("p", process.Completed))
	lose()
	_, err := w.Maker.TryPay("p")
	testbed.RequireError(t, err, codes.Unavailable, "STORES_DIFFER")
	mend(w)
	w.Maker.AwaitEnd("p", process.Completed)

	w.Maker.AwaitWait(w.Maker.Pay("q", testbed.NeedsApproval).GetId(), approval)
	w.Up.Signal(syscall.SIGTERM)
	lose()
	w.Boot(testbed.SluicePath(t))
	testbed.Eventually(t, "it is noticed", func() bool { return strings.Contains(w.Up.Printed.String(), "no claim for the workflow demo/q") })
	mend(w)
	w.Maker.AwaitWait("q", approval)
	w.Maker.AssertBalance("eur", "999800.00", "100.00")
	assert.Len(t, w.Transfers(), 1)
}

func TestWhatCannotBeMendedKeepsSendsStopped(t *testing.T) {
	w := testbed.Up(t)
	restore := backUp(w, "sluice.db")
	in := w.Maker.AwaitEnd(w.PayIn("in", "eur", "Ada"), process.Completed)
	w.Maker.Pay("all", testbed.Amount("1000100.00"))
	w.Maker.AwaitWait("all", approval)
	w.History(in)
	w.Forget(in)
	restore()

	out, err := w.Sluice("compare", "--mend")
	require.Error(t, err)
	assert.Regexp(t, `Cannot be mended: demo/all: .*"insufficient funds"`, out)
	assertStopped(w, "the database is older")
	assert.Contains(t, w.MustSluice("compare", "--mend", "--force"), "Sends go on")
	w.Maker.AwaitEnd(w.Maker.Pay("next").GetId(), process.Completed)
}

func TestAMendedDatabaseWritesNoFileAgain(t *testing.T) {
	b := upWithFiles(t)
	restore := backUp(b.World, "sluice.db")
	sent := b.sent("p")
	require.Len(t, b.collect(), 1)
	b.answer(booking("CRDT", false, "bank-1", "a payer's reference"))
	restore()

	assert.Contains(t, assertStopped(b.World, "the database is older"), "Cannot be mended: bank: have its files since")
	b.MustSluice("compare", "--mend", "--force")
	b.Terminate(sent)
	b.Operator.Resolve(b.Operator.AwaitFailure("p", pb.Reason_REASON_TERMINATED), retry)
	b.Maker.AwaitWait("p", settlement)
	assert.Empty(t, b.collect())
}

func TestPostgresIsRestoredUnderRunningPrograms(t *testing.T) {
	t.Parallel()
	c := testbed.NewCluster(t, testbed.ClusterOptions{})
	c.Start(testbed.SluicePath(t), c.FirstServer(), c.NewNode("worker"))
	db, err := store.Open(t.Context(), c.Database)
	require.NoError(t, err)
	defer db.Close()
	eachTable := func(statement string) string {
		var all string
		for _, table := range strings.Fields("marks processes decisions passages submissions accounts movements entries feeds events") {
			all += strings.ReplaceAll(statement, "TABLE_NAME", table)
		}
		return all
	}
	require.NoError(t, db.Exec(t.Context(), eachTable(`CREATE TABLE backup_TABLE_NAME AS TABLE TABLE_NAME;`)))
	backedUp, err := db.Mark(t.Context())
	require.NoError(t, err)
	c.Maker.AwaitEnd(c.Maker.Pay("p").GetId(), process.Completed)
	testbed.Eventually(t, "work has moved the mark", func() bool {
		mark, err := db.Mark(t.Context())
		return err == nil && mark.Number > backedUp.Number
	})
	require.NoError(t, db.Exec(t.Context(), `SET LOCAL session_replication_role = replica;`+
		eachTable(`DELETE FROM TABLE_NAME; INSERT INTO TABLE_NAME TABLE backup_TABLE_NAME;`)))

	testbed.Eventually(t, "a server notices", func() bool {
		_, err := c.Maker.TryStatus("p")
		return err != nil && strings.Contains(err.Error(), "different moments")
	})
	assertStopped(c.World, "the database is older")
	mend(c.World)
	c.Maker.AwaitEnd(c.Maker.Pay("p").GetId(), process.Completed)
	c.AssertPaid()
	assert.Len(t, c.Transfers(), 1)
}
