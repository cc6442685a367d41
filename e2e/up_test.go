package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

func TestUpLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(sig.String(), func(t *testing.T) {
			w := testbed.Up(t)
			require.NoError(t, w.Up.Process.Signal(sig))
			// The children share its standard error, so this holds only when they too have gone.
			testbed.Eventually(t, "every process has exited", func() bool { return !w.Up.Alive() })
			if sig != syscall.SIGKILL {
				assert.Zero(t, w.Up.ProcessState.ExitCode())
				assert.NoFileExists(t, w.File("runtime.json"))
			}
		})
	}
}

func TestUpKeepsItsFolderToItself(t *testing.T) {
	w := testbed.Up(t)
	out, err := w.Sluice("up")
	require.Error(t, err)
	assert.Contains(t, out, "in use")
	assert.Equal(t, w.Runtime, w.CurrentRuntime())

	files, err := os.ReadDir(string(w.Dir))
	require.NoError(t, err)
	for _, file := range files {
		info, err := file.Info()
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode(), file.Name())
	}
	content, err := os.ReadFile(w.File("runtime.json"))
	require.NoError(t, err)
	for _, key := range []string{"grpcAddr", "httpUrl", "sandboxUrl", "temporalAddr", "callbackSecret", "workerPid", "enginePid"} {
		assert.NotEmpty(t, testbed.DecodeJSON[map[string]any](t, string(content))[key], key)
	}
}

func TestWhatIsUnsafeIsRefusedAtTheStart(t *testing.T) {
	w := testbed.Up(t)
	w.Up.Signal(syscall.SIGTERM)
	bank := fmt.Sprintf("partners: {bank: {secrets: [%s], url: 'http://127.0.0.1:1', currencies: [EUR], keyLife: 1h}}\n", signing.NewSecret())
	apart := "database: x.db\ntemporal: {address: '127.0.0.1:1'}\n"
	for want, args := range map[string][]string{
		"--config is required":      {"server"},
		"without authentication":    {"server", testbed.WithConfig(t, apart+bank)},
		"to Temporal unencrypted":   {"worker", testbed.WithConfig(t, apart+bank)},
		"in the clear":              {"server", testbed.WithConfig(t, apart+bank), "--http-addr", ":0"},
		"never pays unscreened":     {"worker", testbed.WithConfig(t, apart+bank)},
		"only `sluice up` has":      {"worker", testbed.WithConfig(t, apart+"screening: {url: 'http://127.0.0.1:1'}")},
		"never screens for a real":  {"up", testbed.WithConfig(t, bank)},
		"pretend money":             {"up", testbed.WithConfig(t, bank+"screening: {url: 'http://127.0.0.1:1'}")},
		"not a loopback address":    {"up", "--http-addr", "0.0.0.0:0"},
		"colour is not a known key": {"up", testbed.WithConfig(t, "colour: {}")},
		"sdn.csv":                   {"up", "--sanctions-dir", t.TempDir(), "--grpc-addr", ":0", "--http-addr", ":0"},
	} {
		out, err := w.Sluice(args...)
		require.Error(t, err, out)
		assert.Contains(t, out, want)
	}

	w.Exec("engine.db", `UPDATE sluice_engine SET version = '0.1/0.1'`)
	out, err := w.Sluice("up", "--grpc-addr", ":0", "--http-addr", ":0")
	require.Error(t, err)
	assert.Contains(t, out, "has schema 0.1/0.1")
}

func TestARealPartnerTakesTheSandboxsPlace(t *testing.T) {
	bank := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer key", r.Header.Get("Authorization"))
		// Each send follows a look-up.
		if r.Method == http.MethodGet {
			http.NotFound(w, r)
			return
		}
		var order rail.Transfer
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&order))
		answer := rail.Answer{Reference: order.Reference, Amount: order.Amount, State: rail.State(order.Memo)}
		assert.NoError(t, json.NewEncoder(w).Encode(answer))
	}))
	t.Cleanup(bank.Close)
	w := testbed.Up(t, "--sanctions-dir", testenv.Data(t, "ofac", "2021-07-complete"), testbed.WithConfig(t, fmt.Sprintf(`
partners: {bank: {secrets: [%s], url: %s, apiKey: key, currencies: [EUR], keyLife: 1h}}
approval: {thresholds: {EUR: 1000}}
accounts: [{org: demo, id: eur, currency: EUR, opening: 1000000}]`, signing.NewSecret(), bank.URL)))
	assert.Empty(t, w.SandboxURL)

	w.Maker.Pay("settled", testbed.Memo("settled"))
	w.Maker.Pay("declined", testbed.Memo("declined"))
	w.KeepHistory("settled-in-the-answer", w.Maker.AwaitEnd("settled", process.Completed))
	w.Maker.AwaitEnd("declined", settlementDeclined)
	w.AssertPaid()

	out, err := w.Sluice("list")
	require.Error(t, err)
	assert.Contains(t, out, "--token", "only a sandbox makes up its users")
}

func TestInstalledAndUnpackedProgramsRunAnywhere(t *testing.T) {
	w := testbed.Up(t)
	w.Up.Signal(syscall.SIGTERM)
	installed, unpacked := t.TempDir(), t.TempDir()
	// -o keeps make from building again what the other tests are running.
	cmd := exec.CommandContext(t.Context(), "sh", "-ec",
		`make -o build install dist GOBIN="$1" VERSION=test; tar -xzf dist/sluice-test-*.tar.gz -C "$2" --strip-components 1; rm dist/sluice-test-*`,
		"sh", installed, unpacked)
	cmd.Dir = testenv.Root(t)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, string(out))

	for i, dir := range []string{installed, unpacked} {
		w.Boot(filepath.Join(dir, "sluice"))
		w.Maker.AwaitEnd(w.Maker.Pay(fmt.Sprint("p", i)).GetId(), process.Completed)
		w.Up.Signal(syscall.SIGTERM)
	}
}
