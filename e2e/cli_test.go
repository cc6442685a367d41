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
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/process"
)

// paste runs a script in the checkout, as a user would in a second terminal.
func (w *world) paste(script string) string {
	w.t.Helper()
	cmd := exec.CommandContext(w.t.Context(), testenv.Program(w.t, "bash"), "-ec", script)
	cmd.Dir, cmd.Env = testenv.Root(w.t), append(os.Environ(), "SLUICE_DATA_DIR="+string(w.dir))
	out, err := cmd.CombinedOutput()
	require.NoError(w.t, err, string(out))
	return string(out)
}

// pasteFrom runs the blocks of a page that are marked as tested.
func (w *world) pasteFrom(page string) string {
	w.t.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(w.t), page))
	require.NoError(w.t, err)
	var script strings.Builder
	for _, block := range regexp.MustCompile("(?s)<!-- tested -->\\s*```sh\n(.*?)```").FindAllSubmatch(text, -1) {
		script.Write(block[1])
	}
	require.NotEmpty(w.t, script.String())
	return w.paste(strings.NewReplacer("127.0.0.1:8480", strings.TrimPrefix(w.HTTPURL, "http://"), "127.0.0.1:8481", w.GRPCAddr).Replace(script.String()))
}

func TestTheREADMEsCommandsWork(t *testing.T) {
	testenv.Program(t, "curl")
	testenv.Program(t, "grpcurl")
	w := up(t)
	assert.Contains(t, w.pasteFrom("README.md"), "STATE_COMPLETED")
	for _, id := range []string{"first-payment", "by-curl", "by-grpcurl", "example-1"} {
		assert.Equal(t, pb.State_STATE_COMPLETED, w.maker.status(id).GetState(), id)
	}
}

func TestTheManualsCommandsWork(t *testing.T) {
	w := up(t)
	w.pasteFrom("docs/onboarding.md")
	w.operator.in("acme").awaitEnd("rent", returned)
	assert.Regexp(t, `Matched +3`, w.pasteFrom("docs/reconciliation.md"))
}

func TestTheCommandsThatUpPrintsWork(t *testing.T) {
	w := up(t)
	commands := regexp.MustCompile(`(?m)^  .*sluice'? (start|decide|status) .*$`).FindAllString(w.up.output.String(), -1)
	require.Len(t, commands, 3)
	out := w.paste(strings.Join(commands, "\n"))
	assert.Regexp(t, `(?s)wait for approval.*approval: approved by demo-approver.*ledger: post.*completed`, out)
	w.maker.assertBalance("eur", "975000.00", "0.00")
}

func TestClientCommands(t *testing.T) {
	w := up(t)
	pay := []string{"start", "payment", "p", "--account", "usd", "--amount", "5", "--to", "Sanctioned Inc",
		"--routing-number", "021000021", "--account-number", "12345", "--memo", "sandbox:wrong-amount", "--json"}
	assert.True(t, decodeJSON[struct{ Created bool }](t, w.mustSluice(pay...)).Created)
	assert.False(t, decodeJSON[struct{ Created bool }](t, w.mustSluice(pay...)).Created)

	w.maker.awaitWait("p", compliance)
	assert.Contains(t, w.mustSluice("status", "p"), "Hit sandbox-1")
	token := strings.TrimSpace(w.mustSluice("token", "--subject", "vic", "--org", "demo", "--roles", "viewer,maker"))
	assert.NotContains(t, w.mustSluice("status", "p", "--token", token), "sandbox-1")
	assert.Regexp(t, `p +payment .* waiting for compliance +5.00 USD`, w.mustSluice("list", "--wait", "compliance"))
	clearing := []string{"decide", "p", "approve", "--decision-id", "once", "--json"}
	assert.Equal(t, "OUTCOME_APPLIED", decodeJSON[struct{ Outcome string }](t, w.mustSluice(clearing...)).Outcome)

	failed := w.maker.awaitWait("p", resolution)
	assert.Contains(t, w.mustSluice(clearing...), "STATE_FAILED", "repeated, it does not decide the next wait")
	out, err := w.sluice("decide", "p", "approve", "--comment", "fee")
	require.Error(t, err)
	assert.Contains(t, out, "waitId")
	w.mustSluice("decide", "p", "approve", "--comment", "fee", "--wait-id", failed.GetWait().GetId())
	assert.Contains(t, w.mustSluice("status", "p", "--watch", "--json"), "STATE_COMPLETED")
	assert.Regexp(t, `usd +999995.00 USD +0.00 USD`, w.mustSluice("accounts"))
	assert.Contains(t, w.mustSluice("accounts", "usd"), failed.GetReference())

	file := filepath.Join(t.TempDir(), "request.json")
	require.NoError(t, os.WriteFile(file, []byte(strings.Replace(goodStart, `"p"`, `"from-file"`, 1)), 0o600))
	w.mustSluice("start", "--file", file)
	w.maker.awaitEnd("from-file", process.Completed)

	out, err = w.sluice("status", "nothing")
	require.Error(t, err)
	assert.Contains(t, out, "nothing is not found in org demo")
}
