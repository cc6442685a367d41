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
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/platform/codec"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/doctor"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestARestoredBackupFinishesWhatWasWaiting(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("approval", testbed.NeedsApproval)
	w.Maker.Pay("settlement", silent)
	w.Maker.AwaitWait("approval", approval)
	submitted := w.Maker.AwaitWait("settlement", settlement)
	w.Up.Signal(syscall.SIGTERM)

	// The commands of docs/operations.md.
	backup, restored := filepath.Join(t.TempDir(), "backup.tar.gz"), t.TempDir()
	out, err := exec.CommandContext(t.Context(), "sh", "-ec", `umask 077; tar -czf "$2" -C "$1" .; rm -r "$1"; tar -xzf "$2" -C "$3"`,
		"sh", string(w.Dir), backup, restored).CombinedOutput()
	require.NoError(t, err, string(out))
	w.Dir = testbed.Dir(restored)
	w.Boot(testbed.SluicePath(t))

	assert.Contains(t, w.MustSluice("doctor"), "(2 checked)")
	w.Approver.Decide("approval", approval, approve)
	w.CallBack(testbed.Settled(submitted))
	w.Maker.AwaitEnd("approval", process.Completed)
	w.Maker.AwaitEnd("settlement", process.Completed)
	w.Maker.AssertBalance("eur", "999800.00", "0.00")
	assert.Len(t, w.Transfers(), 2)
}

func TestTheDoctorFindsWhatWillNotMendItself(t *testing.T) {
	w := testbed.Up(t)
	for _, id := range []string{"deleted", "orphan", "healthy"} {
		w.Maker.Pay(id, testbed.NeedsApproval)
		w.Maker.AwaitWait(id, approval)
	}
	assert.Contains(t, w.MustSluice("doctor"), "All is well")

	w.Forget(w.Maker.Status("deleted"))
	w.Exec("sluice.db", `UPDATE processes SET ended = TRUE WHERE id = 'orphan'`)
	w.Exec("sluice.db", `UPDATE accounts SET available = available + 1 WHERE id = 'usd'`)
	w.Exec("sluice.db", `INSERT INTO entries VALUES ('demo', 'jpy', 99, 'open/demo/jpy', 1, '', 'JPY', 5, 0, 0, 0, 0, '')`)
	examine := func() (found []string) {
		cmd := exec.CommandContext(t.Context(), testbed.SluicePath(t), "doctor", "--json", "--data-dir", string(w.Dir))
		out, err := cmd.Output()
		require.Error(t, err)
		for _, f := range testbed.DecodeJSON[doctor.Report](t, string(out)).Findings {
			found = append(found, string(f.Check)+": "+f.Subject)
		}
		return found
	}
	assert.Equal(t, []string{
		"hold without a process: demo/orphan", "no workflow: demo/deleted",
		"out of balance: demo/jpy", "out of balance: demo/usd", "out of balance: open/demo/jpy",
	}, examine())

	require.NoError(t, syscall.Kill(w.CurrentRuntime().WorkerPID, syscall.SIGSTOP))
	assert.Contains(t, examine(), "no worker: sluice")
	w.KillWorker()
}

func TestTheDeploymentFilesAreValid(t *testing.T) {
	deploy := filepath.Join(testenv.Root(t), "deploy")
	for name, value := range map[string]string{
		"SLUICE_DATABASE": "postgres://sluice@postgres/sluice", "SLUICE_ENCRYPTION_KEY": codec.NewKey(), "SLUICE_TOKEN_SECRET": codec.NewKey(),
		"BANK_CALLBACK_SECRET": signing.NewSecret(), "BANK_API_KEY": "key",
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
	w := testbed.Up(t)
	w.Maker.Pay("unsent", testbed.NeedsApproval)
	w.Maker.Pay("forgotten", silent)
	w.Maker.AwaitWait("unsent", approval)
	w.Maker.AwaitWait("forgotten", settlement)
	w.Up.Signal(syscall.SIGTERM)
	lost, err := filepath.Glob(filepath.Join(strings.ReplaceAll(string(w.Dir), "?", `\?`), "engine.db*"))
	require.NoError(t, err)
	for _, file := range lost {
		require.NoError(t, os.Remove(file))
	}
	// As an old backup would, the database has no word of the send.
	w.Exec("sluice.db", `DELETE FROM submissions`)
	w.Exec("sandbox.db", `UPDATE transfers SET state = 'settled'`)

	out, err := w.Sluice("up", "--grpc-addr", ":0", "--http-addr", ":0")
	require.Error(t, err)
	id := regexp.MustCompile(`another Temporal namespace.* has the id (\S+)\.`).FindStringSubmatch(out)
	require.NotNil(t, id, out)

	w.Args = []string{testbed.WithConfig(t, "temporal: {adopt: "+id[1]+"}")}
	w.Boot(testbed.SluicePath(t))
	for _, id := range []string{"unsent", "forgotten"} {
		w.Operator.Resolve(w.Operator.AwaitFailure(id, pb.Reason_REASON_TERMINATED), reject)
	}
	w.Maker.AwaitEnd("unsent", process.Rejected(pb.Reason_REASON_TERMINATED))
	w.Maker.AwaitEnd("forgotten", process.Completed)
	w.AssertPaid()
}
