package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/platform/codec"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/doctor"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/program/stack"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

func TestARestoredBackupFinishesWhatWasWaiting(t *testing.T) {
	w := up(t)
	w.maker.pay("approval", needsApproval)
	w.maker.pay("settlement", silent)
	w.maker.awaitWait("approval", approval)
	submitted := w.maker.awaitWait("settlement", settlement)
	w.up.signal(syscall.SIGTERM)

	// The commands of docs/operations.md.
	backup, restored := filepath.Join(t.TempDir(), "backup.tar.gz"), t.TempDir()
	out, err := exec.CommandContext(t.Context(), "sh", "-ec", `umask 077; tar -czf "$2" -C "$1" .; rm -r "$1"; tar -xzf "$2" -C "$3"`,
		"sh", string(w.dir), backup, restored).CombinedOutput()
	require.NoError(t, err, string(out))
	w.dir = stack.Dir(restored)
	w.boot(sluicePath(t))

	assert.Contains(t, w.mustSluice("doctor"), "(2 checked)")
	w.approver.decide("approval", approval, approve)
	w.callBack(settled(submitted))
	w.maker.awaitEnd("approval", process.Completed)
	w.maker.awaitEnd("settlement", process.Completed)
	w.maker.assertBalance("eur", "999800.00", "0.00")
	assert.Len(t, w.transfers(), 2)
}

func TestTheDoctorFindsWhatWillNotMendItself(t *testing.T) {
	w := up(t)
	for _, id := range []string{"deleted", "orphan", "healthy"} {
		w.maker.pay(id, needsApproval)
		w.maker.awaitWait(id, approval)
	}
	assert.Contains(t, w.mustSluice("doctor"), "All is well")

	w.forget(w.maker.status("deleted"))
	w.exec("sluice.db", `UPDATE processes SET ended = TRUE WHERE id = 'orphan'`)
	w.exec("sluice.db", `UPDATE accounts SET available = available + 1 WHERE id = 'usd'`)
	w.exec("sluice.db", `INSERT INTO entries VALUES ('demo', 'jpy', 99, 'open/demo/jpy', 1, '', 'JPY', 5, 0, 0, 0, 0, '')`)
	examine := func() (found []string) {
		cmd := exec.CommandContext(t.Context(), sluicePath(t), "doctor", "--json", "--data-dir", string(w.dir))
		out, err := cmd.Output()
		require.Error(t, err)
		for _, f := range decodeJSON[doctor.Report](t, string(out)).Findings {
			found = append(found, string(f.Check)+": "+f.Subject)
		}
		return found
	}
	assert.Equal(t, []string{
		"hold without a process: demo/orphan", "no workflow: demo/deleted",
		"out of balance: demo/jpy", "out of balance: demo/usd", "out of balance: open/demo/jpy",
	}, examine())

	require.NoError(t, syscall.Kill(w.runtime().WorkerPID, syscall.SIGSTOP))
	assert.Contains(t, examine(), "no worker: sluice")
	w.killWorker()
}

func TestTheDeploymentFilesAreValid(t *testing.T) {
	deploy := filepath.Join(testenv.Root(t), "deploy")
	for name, value := range map[string]string{
		"SLUICE_DATABASE": "postgres://sluice@postgres/sluice", "SLUICE_ENCRYPTION_KEY": codec.NewKey(), "SLUICE_TOKEN_SECRET": codec.NewKey(),
		"BANK_CALLBACK_SECRET": callback.NewSecret(), "BANK_API_KEY": "key",
	} {
		t.Setenv(name, value)
	}
	c, err := config.Load(filepath.Join(deploy, "sluice.yaml"))
	require.NoError(t, err)
	require.NoError(t, c.CheckServer())
	require.NoError(t, c.CheckWorker())

	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "promtool"), "test", "rules", filepath.Join(deploy, "alerts_test.yaml")).CombinedOutput()
	require.NoError(t, err, string(out))
}

func TestADatabaseRefusesAnotherNamespace(t *testing.T) {
	w := up(t)
	w.maker.pay("unsent", needsApproval)
	w.maker.pay("forgotten", silent)
	w.maker.awaitWait("unsent", approval)
	w.maker.awaitWait("forgotten", settlement)
	w.up.signal(syscall.SIGTERM)
	lost, err := filepath.Glob(filepath.Join(strings.ReplaceAll(string(w.dir), "?", `\?`), "engine.db*"))
	require.NoError(t, err)
	for _, file := range lost {
		require.NoError(t, os.Remove(file))
	}
	// As an old backup would, the database has no word of the send.
	w.exec("sluice.db", `DELETE FROM submissions`)
	w.exec("sandbox.db", `UPDATE transfers SET state = 'settled'`)

	out, err := w.sluice("up", "--grpc-addr", ":0", "--http-addr", ":0")
	require.Error(t, err)
	id := regexp.MustCompile(`another Temporal namespace.* has the id (\S+)\.`).FindStringSubmatch(out)
	require.NotNil(t, id, out)

	w.args = []string{withConfig(t, "temporal: {adopt: "+id[1]+"}")}
	w.boot(sluicePath(t))
	for _, id := range []string{"unsent", "forgotten"} {
		w.operator.resolve(w.operator.awaitFailure(id, pb.Reason_REASON_TERMINATED), reject)
	}
	w.maker.awaitEnd("unsent", process.Rejected(pb.Reason_REASON_TERMINATED))
	w.maker.awaitEnd("forgotten", process.Completed)
	w.assertPaid()
}
