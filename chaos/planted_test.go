package chaos

import (
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/process"
)

var chaosBugs = flag.Bool("chaos.bugs", false, "run the campaign against every planted bug, and not only the quickest")

// splice replaces text that a source file has exactly once.
type splice struct{ file, old, new string }

// plantedBug is a fault in the product, and the check that must find it.
type plantedBug struct {
	name     string
	caughtBy invariant
	splices  []splice
}

// ignoredHit shows in every payment to a listed name, so a short campaign of only those finds it.
var ignoredHit = plantedBug{"a hit that is ignored", checkObeyed, []splice{
	{"workflows/payment_steps.go", "clean := len(process.OpenHits(p.status)) == 0;", "clean := true;"},
}}

// failedSendDeclines shows in every row whose order loses its answer, so one short batch finds it.
var failedSendDeclines = plantedBug{"a batch takes a failed send for a decline", checkReleases, []splice{
	{"internal/batch/send.go", "\tcase errors.Is(result.Err, rail.ErrRefused)", "\tcase result.Err != nil:\nc.declined(s, nil)\n\tcase errors.Is(result.Err, rail.ErrRefused)"},
}}

// unweighed shows in every invoice that is paid in parts.
var unweighed = plantedBug{"a payment is claimed without being weighed", checkLimits, []splice{
	{"internal/controls/controls.go", "if !counts(s) {", "if true {"},
}}

var plantedBugs = []plantedBug{
	failedSendDeclines,
	// This shows only when an order is lost.
	{"a batch takes a failed send for paid", checkRows, []splice{
		{"internal/batch/send.go", "\tcase errors.Is(result.Err, rail.ErrRefused)", "\tcase result.Err != nil:\nc.settled(s)\n\tcase errors.Is(result.Err, rail.ErrRefused)"},
	}},
	{"a batch sends a row that has a hit", checkObeyed, []splice{
		{"internal/batch/send.go", "case fresh && len(process.Uncleared(", "case false && len(process.Uncleared("},
	}},
	// Submit's look-up stays, so this shows only when an order arrives after its own retry.
	{"no idempotency key", checkOnce, []splice{
		{"internal/rails/rail/http.go", `http.Header{"Idempotency-Key": {string(t.Reference)}}`, `http.Header{}`},
	}},
	// This shows only when a workflow task is lost after its local step.
	{"a local last step that runs again pays again", checkHolds, []splice{
		{"internal/money/ledger/movement.go", "!fresh[m.key] {", "!fresh[m.key] && m.result != Posted {"},
	}},
	{"release on a time-out", checkReleases, []splice{
		{"workflows/payment_settlement.go", "\t\tanswer = p.lookUp()\n", "\t\treturn false\n"},
	}},
	// The sweep does not hide this: Temporal accepts a signal that it has had before, even for a closed workflow.
	{"an unread signal", checkDecisions, []splice{
		{"workflows/step.go", "r.block(func() bool {", "if !display {\nerr = future.Get(ctx, &result)\nreturn result, err\n}\nr.block(func() bool {"},
		{"workflows/run.go", "for r.readDecisions(); r.saved < r.status.GetVersion(); r.readDecisions() {", "if r.saved < r.status.GetVersion() {"},
	}},
	{"a decision judged on the fast path", checkObeyed, []splice{
		{"workflows/payment_express.go", "meanwhile := 0", "p.block(future.IsReady, true)\nmeanwhile := 0"},
	}},
	// The very same telling is still known again, so this shows only when the bank regroups its reports.
	{"a credit told in other words is new", checkCredits, []splice{
		{"internal/rails/credits/judge.go", "kin := m.kin(t)", "var kin [same + 1][]*credit"},
	}},
	{"a file that has left the outbox counts as unsent", checkReleases, []splice{
		{"internal/rails/filerail/recall.go", "State: rail.NotFound}, o.takeBack(", "State: rail.Withheld}, o.takeBack("},
	}},
	{"a recall leaves the file in the outbox", checkReleases, []splice{
		{"internal/rails/filerail/recall.go", "moveIfThere(file, o.takenBack(p))", "nil"},
	}},
	{"a hit that another name gets around", checkObeyed, []splice{
		{"internal/screening/compliance/check.go", "c.inherit(ctx, org, subjects, all)", "error(nil)"},
	}},
	// These show that the other checks can fail too.
	ignoredHit,
	unweighed,
	{"an analyst who unfreezes alone", checkObeyed, []splice{
		{"workflows/versions.go", "if r.has(secondAnalyst) {", "if false {"},
	}},
	{"a hit that ends with its process", checkHits, []splice{
		{"workflows/screen.go", "if len(found.GetHits()) > 0 {", "if false {"},
	}},
	{"no screening after a review", checkScreened, []splice{
		{"workflows/payment_steps.go", " || !p.has(screenAgain) || p.stillClean()", " || true"},
	}},
	{"blocked money that goes to suspense", checkBlocked, []splice{
		{"internal/money/ledger/hold.go", "return blocked.in(", "return suspense.in("},
	}},
	{"a release that moves nothing", checkHolds, []splice{
		{"internal/money/ledger/holds.go", "begun[i].Result == Reserved {", "begun[i].Result == Posted {"},
	}},
	{"a movement that loses a leg", checkLedger, []splice{
		{"internal/money/ledger/movement.go", "if receipts[i] = earlier[m.key];", "legs = legs[:min(1, len(legs))]\nif receipts[i] = earlier[m.key];"},
	}},
}

// houseBugs need the house banks.
var houseBugs = []plantedBug{
	// This shows only when a cut falls between the rename and its answer, and the bank has taken the file.
	{"an upload in doubt is sent again", checkOnce, []splice{
		{"internal/rails/sftpcarrier/claim.go", `c.hold(ctx, c.claimed(cl), cl, "it is unclear`, `c.putBack(bank, cl, "it is unclear`},
	}},
	{"trace numbers that start again in each file", checkFiles, []splice{
		{"internal/rails/filerail/seal.go", "used.trace+int64(i)+1", "int64(i)+1"},
	}},
	{"one book for all of a currency's banks", checkAccounts, []splice{
		{"internal/money/ledger/holds.go", "across(p.Through, p.Moved)", `across("", p.Moved)`},
	}},
}

// One build has them all, so no splice may take away the text of a later one.
func TestPlantedBugsCompile(t *testing.T) {
	var all plantedBug
	var packages []string
	for _, bug := range slices.Concat(plantedBugs, houseBugs) {
		for _, s := range bug.splices {
			all.splices, packages = append(all.splices, s), append(packages, "./"+filepath.Dir(s.file))
		}
	}
	all.build(t, packages...)
}

// catchTheQuickest has three bugs share one build, since they fail different checks.
func catchTheQuickest(t *testing.T) {
	t.Helper()
	c := plantedBug{splices: slices.Concat(ignoredHit.splices, failedSendDeclines.splices, unweighed.splices)}.campaign(t)
	c.mix = []errandSort{{1, paying(testbed.Sanctioned)}, {1, (*errand).payInParts}, {1, func(e *errand) {
		s := e.sandboxSheet(6)
		for i := range s.rows {
			s.rows[i].name, s.rows[i].memo = "Ada", "sandbox:silent sandbox:timeout"
		}
		e.runBatch(batchRun{sheet: s, verdict: process.Approve})
	}}}
	c.run(3, 0)
	c.requireCaught(ignoredHit, failedSendDeclines, unweighed)
}

func TestPlantedBugsAreCaught(t *testing.T) {
	t.Run("those that show at once", catchTheQuickest)
	if !*chaosBugs {
		return // Each of the others takes a campaign of its own.
	}
	bugs := plantedBugs
	if withHouseBanks() {
		bugs = slices.Concat(bugs, houseBugs)
	}
	for _, bug := range bugs {
		t.Run(bug.name, func(t *testing.T) {
			c := bug.campaign(t)
			c.run(2*(*chaosProcesses), c.faultsAskedFor())
			c.requireCaught(bug)
		})
	}
}

// campaign is ready to run against a program that has the bug.
func (bug plantedBug) campaign(t *testing.T) *campaign {
	t.Helper()
	dir := t.TempDir()
	bug.build(t, "-ldflags=-s -w", "-o", dir, "./cmd/sluice")
	require.NoError(t, os.Symlink(testbed.SluicePath(t)+"-engine", filepath.Join(dir, "sluice-engine")))
	c := newCampaign(t)
	c.onEmbeddedStack(filepath.Join(dir, "sluice"))
	return c
}

func (c *campaign) requireCaught(bugs ...plantedBug) {
	text := c.verdict()
	for _, bug := range bugs {
		require.Contains(c.t, text, bug.caughtBy)
	}
	c.t.Log("caught:", text)
}

// build runs `go build` with faulty copies, written outside the tree, in the place of the source files.
func (bug plantedBug) build(t *testing.T, args ...string) {
	t.Helper()
	replace := map[string]string{}
	for _, s := range bug.splices {
		file := filepath.Join(testenv.Root(t), s.file)
		source, err := os.ReadFile(cmp.Or(replace[file], file))
		require.NoError(t, err)
		require.Equal(t, 1, strings.Count(string(source), s.old), "%s must have %q once", s.file, s.old)
		replace[file] = testbed.PutFile(t, t.TempDir(), filepath.Base(file), strings.Replace(string(source), s.old, s.new, 1))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	require.NoError(t, err)
	args = append([]string{"build", "-overlay", testbed.PutFile(t, t.TempDir(), "overlay.json", string(overlay))}, args...)
	build := exec.CommandContext(t.Context(), "go", args...)
	build.Dir = testenv.Root(t)
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)
}
