package chaos

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
)

var chaosBugs = flag.Bool("chaos.bugs", false, "build each planted bug, and run the campaign against it")

// splice replaces text that a source file has exactly once.
type splice struct{ file, old, new string }

var plantedBugs = []struct {
	name     string
	caughtBy invariant
	splices  []splice
}{
	// Submit's look-up stays, so this shows only when an order arrives after its own retry.
	{"no idempotency key", checkOnce, []splice{
		{"internal/rails/rail/http.go", `http.Header{"Idempotency-Key": {string(t.Reference)}}`, `http.Header{}`},
	}},
	{"release on a time-out", checkReleases, []splice{
		{"workflows/payment_settlement.go", "\t\tanswer = p.lookUp()\n", "\t\treturn false\n"},
	}},
	// The sweep does not hide this: Temporal accepts a signal that it has had before, even for a closed workflow.
	{"an unread signal", checkDecisions, []splice{
		{"workflows/step.go", "r.block(func() bool {", "if !display {\nerr = future.Get(ctx, &result)\nreturn result, err\n}\nr.block(func() bool {"},
		{"workflows/run.go", "for r.readDecisions(); r.saved < r.status.GetVersion(); r.readDecisions() {", "if r.saved < r.status.GetVersion() {"},
	}},
	{"a decision judged while express runs", checkObeyed, []splice{
		{"workflows/payment_express.go", "meanwhile := 0", "p.block(future.IsReady, true)\nmeanwhile := 0"},
	}},
	// The very same telling is still known again, so this shows only when the bank regroups its reports.
	{"a credit told in other words is new", checkCredits, []splice{
		{"internal/rails/credits/judge.go", "kin := m.kin(t)", "var kin [same + 1][]*credit"},
	}},
	{"a recall leaves the file in the outbox", checkReleases, []splice{
		{"internal/rails/filerail/rail.go", `moveIfThere(o.inOutbox(reference), o.path(string(reference)+".recalled"))`, "nil"},
	}},
	{"a file that has left the outbox counts as unsent", checkReleases, []splice{
		{"internal/rails/filerail/rail.go", "State: rail.NotFound}, moveIfThere(", "State: rail.Withheld}, moveIfThere("},
	}},
	// These show that the other checks can fail too.
	{"a hit that is ignored", checkObeyed, []splice{
		{"workflows/payment.go", "if len(process.OpenHits(p.status)) > 0 {", "if false {"},
	}},
	{"a release that moves nothing", checkHolds, []splice{
		{"internal/money/ledger/hold.go", "if begun.Result == Reserved {", "if begun.Result == Posted {"},
	}},
	{"a movement that loses a leg", checkLedger, []splice{
		{"internal/money/ledger/movement.go", "for _, l := range legs {", "for _, l := range legs[:min(1, len(legs))] {"},
	}},
}

// Without -chaos.bugs, this checks only that each bug still fits the source.
func TestPlantedBugsAreCaught(t *testing.T) {
	for _, bug := range plantedBugs {
		t.Run(bug.name, func(t *testing.T) {
			overlay := plant(t, bug.splices)
			if !*chaosBugs {
				return
			}
			c := newCampaign(t)
			c.onEmbeddedStack(buildWith(t, overlay))
			c.run(2*(*chaosProcesses), *chaosFaults)
			text := c.verdict()
			require.Contains(t, text, bug.caughtBy)
			t.Log("caught:", text)
		})
	}
}

// plant writes faulty copies of source files outside the tree, and returns the file for `go build -overlay`.
func plant(t *testing.T, splices []splice) string {
	t.Helper()
	replace := map[string]string{}
	for _, s := range splices {
		file := filepath.Join(testenv.Root(t), s.file)
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		require.Equal(t, 1, strings.Count(string(source), s.old), "%s must have %q once", s.file, s.old)
		replace[file] = testbed.PutFile(t, t.TempDir(), filepath.Base(file), strings.Replace(string(source), s.old, s.new, 1))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	require.NoError(t, err)
	return testbed.PutFile(t, t.TempDir(), "overlay.json", string(overlay))
}

func buildWith(t *testing.T, overlay string) string {
	t.Helper()
	dir := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-overlay", overlay, "-o", dir, "./cmd/sluice")
	build.Dir = testenv.Root(t)
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.NoError(t, os.Symlink(testbed.SluicePath(t)+"-engine", filepath.Join(dir, "sluice-engine")))
	return filepath.Join(dir, "sluice")
}
