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
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// backUp copies files of a stack that it stops meanwhile. The bank's books are never part of a backup.
func (w *world) backUp(files ...string) (restore func()) {
	w.t.Helper()
	w.up.signal(syscall.SIGTERM)
	copies := map[string][]byte{}
	for _, file := range files {
		for _, suffix := range []string{"", "-wal", "-shm"} {
			copies[w.file(file+suffix)], _ = os.ReadFile(w.file(file + suffix))
		}
		require.NotEmpty(w.t, copies[w.file(file)])
	}
	w.boot(sluicePath(w.t))
	return func() {
		w.up.signal(syscall.SIGTERM)
		for file, content := range copies {
			require.NoError(w.t, os.WriteFile(file, content, 0o600))
		}
		w.boot(sluicePath(w.t))
	}
}

// assertStopped returns what `sluice compare` shows.
func (w *world) assertStopped(cause string) string {
	w.t.Helper()
	_, err := w.maker.tryPay("while-stopped")
	requireError(w.t, err, codes.Unavailable, "STORES_DIFFER")
	out, err := w.sluice("doctor")
	require.Error(w.t, err)
	assert.Regexp(w.t, "stores differ: .*"+cause, out)
	out, err = w.sluice("compare")
	require.Error(w.t, err)
	return out
}

func (w *world) mend() {
	w.t.Helper()
	assert.Contains(w.t, w.mustSluice("compare", "--mend", "--by", "olga"), "Sends go on")
	assert.Contains(w.t, w.mustSluice("compare"), "from one moment")
}

func TestARepeatAfterBothStoresWereRestoredPaysOnce(t *testing.T) {
	w := up(t)
	restore := w.backUp("sluice.db", "engine.db")
	w.maker.pay("p")
	first := w.maker.awaitEnd("p", process.Completed)
	restore()

	assert.Equal(t, first.GetReference(), w.maker.pay("p").GetReference())
	w.maker.awaitEnd("p", process.Completed)
	assert.Len(t, w.transfers(), 1)
	w.assertPaid()
}

func TestAnOlderDatabaseIsNoticedAndMended(t *testing.T) {
	w := up(t)
	w.maker.pay("approved-later", needsApproval)
	w.maker.awaitWait("approved-later", approval)
	restore := w.backUp("sluice.db")

	w.approver.decide("approved-later", approval, approve)
	w.maker.awaitEnd("approved-later", process.Completed)
	w.maker.awaitEnd(w.payIn("in", "eur", "Ada"), process.Completed)
	w.openCase("freeze", false)
	w.closeCase("freeze", reject)
	w.maker.pay("refused")
	w.maker.awaitEnd("refused", accountFrozen)
	w.openCase("unfreeze", true)
	w.closeCase("unfreeze", approve)
	w.maker.pay("paid")
	paid := w.maker.awaitEnd("paid", process.Completed)
	w.maker.pay("returned")
	w.maker.awaitEnd(w.sendBack(w.maker.awaitEnd("returned", process.Completed), "back", "100.00", "EUR"), process.Completed)
	w.maker.awaitEnd(w.maker.start(application("gbp", "Acme Ltd")).GetId(), process.Completed)
	w.operator.start(caseOf("fee", &pb.Case{Correction: proposal(nil, "demo/eur", "platform/suspense-eur", "100").GetCorrection()}))
	w.terminate(w.operator.awaitWait("fee", resolution))
	w.operator.resolve(w.operator.await("fee", "it is recovered", func(s *pb.Status) bool { return s.GetRecoveries() == 1 }), retry)
	w.user("otto", "platform", process.Operator).resolve(w.operator.awaitWait("fee", resolution), approve)
	w.operator.awaitEnd("fee", process.Completed)
	w.maker.pay("sent", silent)
	sent := w.maker.awaitWait("sent", settlement)
	w.maker.pay("waiting", needsApproval)
	w.maker.awaitWait("waiting", approval)
	w.terminate(w.maker.awaitWait(w.maker.pay("terminated", needsApproval).GetId(), approval))
	w.operator.awaitFailure("terminated", pb.Reason_REASON_TERMINATED)
	w.maker.assertBalance("eur", "999500.00", "300.00")
	everything := w.operator.list(&pb.ListRequest{})
	restore()

	shown := w.assertStopped("the database is older")
	assert.Regexp(t, `demo/paid \(`+paid.GetReference()+`\): not in the database.* Temporal: completed`, shown)
	assert.Regexp(t, `demo/approved-later .*: the database is behind`, shown)
	assert.Contains(t, w.up.output.String(), "sends are stopped")
	_, _, metrics := fetch(t, http.MethodGet, w.MetricsURL, nil, "")
	assert.Regexp(t, `(?m)^sluice_sends_stopped\S* 1$`, metrics)
	_, err := w.maker.tryPay("paid")
	requireError(t, err, codes.Unavailable, "STORES_DIFFER")
	_, err = w.maker.tryStatus("paid")
	requireError(t, err, codes.Unavailable, "STORES_DIFFER")
	assert.Equal(t, http.StatusServiceUnavailable, w.callBack(settled(sent)))
	known, err := w.maker.tryStatus("approved-later")
	require.NoError(t, err)
	assert.True(t, known.GetStale())

	w.mend()
	assert.Equal(t, everything, w.operator.list(&pb.ListRequest{}))
	w.maker.assertBalance("eur", "999500.00", "300.00")
	w.maker.assertBalance("gbp", "0.00", "0.00")
	assert.Equal(t, []pb.Outcome{process.Applied, process.Applied}, outcomes(w.maker.awaitEnd("approved-later", process.Completed)))
	w.maker.awaitEnd("returned", returned)
	assert.Equal(t, paid.GetEndedAt().AsTime(), w.maker.pay("paid").GetEndedAt().AsTime())

	assert.Equal(t, http.StatusOK, w.callBack(settled(sent)))
	w.approver.decide("waiting", approval, approve)
	w.maker.awaitEnd("sent", process.Completed)
	w.maker.awaitEnd("waiting", process.Completed)
	w.operator.awaitFailure("terminated", pb.Reason_REASON_TERMINATED)
	w.maker.assertBalance("eur", "999500.00", "100.00")
	assert.Len(t, w.transfers(), 5)
	assert.Contains(t, w.mustSluice("doctor"), "All is well")

	db, err := store.OpenSQLite(w.file("sluice.db"))
	require.NoError(t, err)
	defer db.Close()
	by, err := store.One(t.Context(), db, store.Value[string], `SELECT mended_by FROM stops WHERE mended_at > noticed_at`)
	require.NoError(t, err)
	assert.Equal(t, "olga", by)
}

func TestAnOlderEngineIsNoticedAndMended(t *testing.T) {
	w := up(t)
	for id, changes := range map[string][]func(*pb.Payment){"paid": {needsApproval}, "sent": {needsApproval, silent}, "untouched": {needsApproval}} {
		w.maker.awaitWait(w.maker.pay(id, changes...).GetId(), approval)
	}
	restore := w.backUp("engine.db")
	w.approver.decide("paid", approval, approve)
	w.approver.decide("sent", approval, approve)
	w.maker.pay("new", silent)
	w.maker.awaitEnd("paid", process.Completed)
	eventually(t, "the records show the sends", func() bool { return len(w.maker.list(&pb.ListRequest{Wait: settlement})) == 2 })
	restore()

	shown := w.assertStopped("Temporal is older")
	assert.Regexp(t, `(?s)demo/new .*not in Temporal.*demo/paid .*Temporal is behind.*demo/sent .*Temporal is behind`, shown)
	assert.NotContains(t, shown, "untouched")
	w.mend()

	for _, id := range []string{"sent", "new"} {
		w.operator.resolve(w.operator.awaitFailure(id, pb.Reason_REASON_TERMINATED), approve)
	}
	w.approver.decide("untouched", approval, approve)
	for _, id := range []string{"paid", "sent", "new", "untouched"} {
		w.maker.awaitEnd(id, process.Completed)
	}
	w.maker.assertBalance("eur", "999600.00", "0.00")
	assert.Len(t, w.transfers(), 4)
	assert.Contains(t, w.mustSluice("doctor"), "All is well")
}

// The rows go behind the marks' back, as with a backup that was taken since the last mark.
func TestALostClaimIsNoticedWhenTheMarksAgree(t *testing.T) {
	w := up(t)
	lose := func() {
		w.exec("sluice.db", `DELETE FROM decisions; DELETE FROM passages; DELETE FROM submissions; DELETE FROM processes`)
	}
	w.maker.pay("p")
	w.history(w.maker.awaitEnd("p", process.Completed))
	lose()
	_, err := w.maker.tryPay("p")
	requireError(t, err, codes.Unavailable, "STORES_DIFFER")
	w.mend()
	w.maker.awaitEnd("p", process.Completed)

	w.maker.awaitWait(w.maker.pay("q", needsApproval).GetId(), approval)
	w.up.signal(syscall.SIGTERM)
	lose()
	w.boot(sluicePath(t))
	eventually(t, "it is noticed", func() bool { return strings.Contains(w.up.output.String(), "no claim for the workflow demo/q") })
	w.mend()
	w.maker.awaitWait("q", approval)
	w.maker.assertBalance("eur", "999800.00", "100.00")
	assert.Len(t, w.transfers(), 1)
}

func TestWhatCannotBeMendedKeepsSendsStopped(t *testing.T) {
	w := up(t)
	restore := w.backUp("sluice.db")
	in := w.maker.awaitEnd(w.payIn("in", "eur", "Ada"), process.Completed)
	w.maker.pay("all", amount("1000100.00"))
	w.maker.awaitWait("all", approval)
	w.history(in)
	w.forget(in)
	restore()

	out, err := w.sluice("compare", "--mend")
	require.Error(t, err)
	assert.Regexp(t, `Cannot be mended: demo/all: .*"insufficient funds"`, out)
	w.assertStopped("the database is older")
	assert.Contains(t, w.mustSluice("compare", "--mend", "--force"), "Sends go on")
	w.maker.awaitEnd(w.maker.pay("next").GetId(), process.Completed)
}

func TestAMendedDatabaseWritesNoFileAgain(t *testing.T) {
	b := upWithFiles(t)
	restore := b.backUp("sluice.db")
	sent := b.sent("p")
	require.Len(t, b.collect(), 1)
	b.answer(booking("CRDT", false, "bank-1", "a payer's reference"))
	restore()

	assert.Contains(t, b.assertStopped("the database is older"), "Cannot be mended: bank: have its files since")
	b.mustSluice("compare", "--mend", "--force")
	b.terminate(sent)
	b.operator.resolve(b.operator.awaitFailure("p", pb.Reason_REASON_TERMINATED), retry)
	b.maker.awaitWait("p", settlement)
	assert.Empty(t, b.collect())
}

func TestPostgresIsRestoredUnderRunningPrograms(t *testing.T) {
	t.Parallel()
	c := newCluster(t, clusterOptions{})
	c.start(sluicePath(t), c.firstServer(), c.newNode("worker"))
	db, err := store.Open(t.Context(), c.database)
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
	c.maker.awaitEnd(c.maker.pay("p").GetId(), process.Completed)
	eventually(t, "work has moved the mark", func() bool {
		mark, err := db.Mark(t.Context())
		return err == nil && mark.Number > backedUp.Number
	})
	require.NoError(t, db.Exec(t.Context(), `SET LOCAL session_replication_role = replica;`+
		eachTable(`DELETE FROM TABLE_NAME; INSERT INTO TABLE_NAME TABLE backup_TABLE_NAME;`)))

	eventually(t, "a server notices", func() bool {
		_, err := c.maker.tryStatus("p")
		return err != nil && strings.Contains(err.Error(), "different moments")
	})
	c.assertStopped("the database is older")
	c.mend()
	c.maker.awaitEnd(c.maker.pay("p").GetId(), process.Completed)
	c.assertPaid()
	assert.Len(t, c.transfers(), 1)
}
