package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/process"
)

// paste runs a script in the checkout, as a user would in a second terminal.
func paste(w *testbed.World, script string) string {
	w.T.Helper()
	cmd := exec.CommandContext(w.T.Context(), testenv.Program(w.T, "bash"), "-ec", script)
	cmd.Dir, cmd.Env = testenv.Root(w.T), append(os.Environ(), "SLUICE_DATA_DIR="+string(w.Dir))
	out, err := cmd.CombinedOutput()
	require.NoError(w.T, err, string(out))
	return string(out)
}

// pasteFrom runs the blocks of a page that are marked as tested.
func pasteFrom(w *testbed.World, page string) string {
	w.T.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(w.T), page))
	require.NoError(w.T, err)
	var script strings.Builder
	for _, block := range regexp.MustCompile("(?s)<!-- tested -->\\s*```sh\n(.*?)```").FindAllSubmatch(text, -1) {
		script.Write(block[1])
	}
	require.NotEmpty(w.T, script.String())
	return paste(w, strings.NewReplacer("127.0.0.1:8480", strings.TrimPrefix(w.HTTPURL, "http://"), "127.0.0.1:8481", w.GRPCAddr).Replace(script.String()))
}

func TestTheREADMEsCommandsWork(t *testing.T) {
	testenv.Program(t, "curl")
	testenv.Program(t, "grpcurl")
	w := testbed.Up(t)
	assert.Contains(t, pasteFrom(w, "README.md"), "STATE_COMPLETED")
	for _, id := range []string{"first-payment", "by-curl", "by-grpcurl", "example-1"} {
		assert.Equal(t, pb.State_STATE_COMPLETED, w.Maker.Status(id).GetState(), id)
	}
}

func TestTheManualsCommandsWork(t *testing.T) {
	w := testbed.Up(t)
	pasteFrom(w, "docs/onboarding.md")
	w.Operator.In("acme").AwaitEnd("rent", returned)
	assert.Regexp(t, `Matched +3`, pasteFrom(w, "docs/reconciliation.md"))
}

func TestTheCommandsThatUpPrintsWork(t *testing.T) {
	w := testbed.Up(t)
	w.Up.AwaitLine(t, "--watch --data-dir")
	commands := regexp.MustCompile(`(?m)^  .*sluice'? (start|decide|status) .*$`).FindAllString(w.Up.Printed.String(), -1)
	require.Len(t, commands, 3)
	out := paste(w, strings.Join(commands, "\n"))
	assert.Regexp(t, `(?s)wait for approval.*approval: approved by demo-approver.*ledger: post.*completed`, out)
	w.Maker.AssertBalance("eur", "975000.00", "0.00")
}

func TestClientCommands(t *testing.T) {
	w := testbed.Up(t)
	pay := []string{"start", "payment", "p", "--account", "usd", "--amount", "5", "--to", "Sanctioned Inc",
		"--routing-number", "021000021", "--account-number", "12345", "--memo", "sandbox:wrong-amount", "--json"}
	assert.True(t, testbed.DecodeJSON[struct{ Created bool }](t, w.MustSluice(pay...)).Created)
	assert.False(t, testbed.DecodeJSON[struct{ Created bool }](t, w.MustSluice(pay...)).Created)

	w.Maker.AwaitWait("p", compliance)
	assert.Contains(t, w.MustSluice("status", "p"), "Hit sandbox-1")
	token := strings.TrimSpace(w.MustSluice("token", "--subject", "vic", "--org", "demo", "--roles", "viewer,maker"))
	assert.NotContains(t, w.MustSluice("status", "p", "--token", token), "sandbox-1")
	assert.Regexp(t, `p +payment .* waiting for compliance +5.00 USD`, w.MustSluice("list", "--wait", "compliance"))
	clearing := []string{"decide", "p", "approve", "--decision-id", "once", "--json"}
	assert.Equal(t, "OUTCOME_APPLIED", testbed.DecodeJSON[struct{ Outcome string }](t, w.MustSluice(clearing...)).Outcome)

	failed := w.Maker.AwaitWait("p", resolution)
	assert.Contains(t, w.MustSluice(clearing...), "STATE_FAILED", "repeated, it does not decide the next wait")
	out, err := w.Sluice("decide", "p", "approve", "--comment", "fee")
	require.Error(t, err)
	assert.Contains(t, out, "waitId")
	w.MustSluice("decide", "p", "approve", "--comment", "fee", "--wait-id", failed.GetWait().GetId())
	assert.Contains(t, w.MustSluice("status", "p", "--watch", "--json"), "STATE_COMPLETED")
	assert.Regexp(t, `usd +999995.00 USD +0.00 USD`, w.MustSluice("accounts"))
	assert.Contains(t, w.MustSluice("accounts", "usd"), failed.GetReference())

	file := filepath.Join(t.TempDir(), "request.json")
	require.NoError(t, os.WriteFile(file, []byte(strings.Replace(goodStart, `"p"`, `"from-file"`, 1)), 0o600))
	w.MustSluice("start", "--file", file)
	w.Maker.AwaitEnd("from-file", process.Completed)

	out, err = w.Sluice("status", "nothing")
	require.Error(t, err)
	assert.Contains(t, out, "nothing is not found in org demo")
}
