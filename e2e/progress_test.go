package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testbed"
)

func TestProgressGoesToStandardErrorAlone(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.NeedsApproval)
	w.Maker.AwaitWait("p", approval)
	statement := testbed.PutFile(t, t.TempDir(), "march.csv", "Date,Amount,Currency\n2026-03-01,1.00,EUR\n")
	for command, shown := range map[string]string{
		"doctor --json":                        "Checking records: ",
		"replay --json":                        "Going through open processes: ",
		"compare --json":                       "Comparing the stores",
		"watch --json":                         "The watcher is ",
		"bench --json -n 2":                    "Making payments: 2 of 2",
		"statement --json " + statement:        "Reading lines: 1",
		"entries eur --json":                   "Writing lines: 1",
		"export trail p":                       "Writing lines: ",
		"export payments --reference SLNOBODY": "Writing lines: 1",
	} {
		var progress strings.Builder
		cmd := exec.CommandContext(t.Context(), testbed.SluicePath(t), strings.Fields(command)...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "SLUICE_DATA_DIR="+string(w.Dir), "SLUICE_PROGRESS=timed"), &progress
		out, err := cmd.Output()
		require.NoError(t, err, "%s: %s", command, &progress)
		assert.Contains(t, progress.String(), shown, command)
		assert.NotContains(t, string(out), shown, command)
		assert.Equal(t, strings.Contains(command, "--json"), json.Valid(out), command)
	}

	w.Env = []string{"SLUICE_PROGRESS=loud"}
	out, err := w.Sluice("list")
	require.Error(t, err)
	assert.Contains(t, out, "SLUICE_PROGRESS is off or timed")
}
