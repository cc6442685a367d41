package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/platform/codec"
	"github.com/sluice-gateway/sluice/internal/process"
)

// edit replaces text in one source file.
type edit struct{ file, from, to string }

// release builds a sluice program from edited source, without touching the checkout.
func release(t *testing.T, edits ...edit) string {
	t.Helper()
	dir, replace := t.TempDir(), map[string]string{}
	for i, e := range edits {
		original := filepath.Join(testenv.Root(t), e.file)
		source, err := os.ReadFile(cmp.Or(replace[original], original))
		require.NoError(t, err)
		require.Contains(t, string(source), e.from)
		replace[original] = filepath.Join(dir, fmt.Sprint(i, ".go"))
		require.NoError(t, os.WriteFile(replace[original], []byte(strings.Replace(string(source), e.from, e.to, 1)), 0o600))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600))
	build := exec.CommandContext(t.Context(), "go", "build", "-trimpath", "-ldflags=-s -w", "-overlay", filepath.Join(dir, "overlay.json"),
		"-o", filepath.Join(dir, "sluice"), "./cmd/sluice")
	build.Dir = testenv.Root(t)
	out, err := build.CombinedOutput()
	require.NoError(t, err, string(out))
	return filepath.Join(dir, "sluice")
}

const paymentStory = "func (p *payment) story() process.Ending {\n"

func TestABadDeployIsForeseenNamedAndRolledBack(t *testing.T) {
	t.Parallel()
	// This release screens before the approval, and hangs on one payment.
	bad := release(t,
		edit{"workflows/payment.go", "if !p.approval() ||", "if !p.screenBeneficiary() || !p.approval() ||"},
		edit{"workflows/payment.go", paymentStory, paymentStory + `if p.status.GetId() == "hangs" { select {} }` + "\n"})
	c := testbed.NewCluster(t, testbed.ClusterOptions{})
	server, worker := c.FirstServer(), c.NewNode("worker")
	c.Start(testbed.SluicePath(t), server, worker)
	for _, id := range []string{"decided", "idle"} {
		c.Maker.Pay(id, testbed.NeedsApproval)
		c.Maker.AwaitWait(id, approval)
	}
	c.Maker.Pay("unaffected", testbed.Sanctioned)
	c.Maker.AwaitWait("unaffected", compliance)

	assert.Contains(t, c.MustSluice("replay"), "(3 checked)")
	out, err := c.Run(bad, "replay")
	require.Error(t, err)
	assert.Regexp(t, `^demo/decided: non-determinism.*\ndemo/idle: non-determinism.*\nsluice: 2 of 3`, out)

	worker.Signal(syscall.SIGTERM)
	c.Start(bad, worker)
	c.Maker.Pay("hangs")
	_, err = c.Approver.TryDecide("decided", approval, approve)
	require.NoError(t, err)
	testbed.Eventually(t, "the doctor names both", func() bool {
		out, err = c.Sluice("doctor")
		return strings.Contains(out, "stuck: demo/decided: non-determinism") && strings.Contains(out, "stuck: demo/hangs: deadlock: [TMPRL1101]")
	})
	require.Error(t, err)
	for _, id := range []string{"decided", "idle"} {
		testbed.Eventually(t, "staff see the cause", func() bool {
			s, _ := c.Operator.TryStatus(id)
			return strings.HasPrefix(s.GetStuck(), "non-determinism")
		})
	}
	forCustomer, err := c.Maker.TryStatus("idle")
	require.NoError(t, err)
	assert.True(t, forCustomer.GetStale())
	assert.Empty(t, forCustomer.GetStuck())
	assertAlertRulesReadRealMetrics(c, server, worker)

	worker.Signal(syscall.SIGKILL)
	c.Start(testbed.SluicePath(t), worker)
	c.Maker.AwaitWait("idle", approval)
	c.Approver.Decide("idle", approval, approve)
	for _, id := range []string{"decided", "idle", "hangs"} {
		c.Maker.AwaitEnd(id, process.Completed)
	}
	assert.Len(t, c.Transfers(), 3)
	assert.Contains(t, c.MustSluice("doctor"), "All is well")
}

func TestARollingDeployRunsBothVersionsTogether(t *testing.T) {
	t.Parallel()
	// This release screens once more, at the start, behind a version gate.
	next := release(t, edit{"workflows/payment.go", paymentStory, paymentStory +
		`if workflow.GetVersion(p.ctx, "screen-first", workflow.DefaultVersion, 1) == 1 { p.screenBeneficiary() }` + "\n"})
	c := testbed.NewCluster(t, testbed.ClusterOptions{})
	server, old := c.FirstServer(), c.NewNode("worker")
	c.Start(testbed.SluicePath(t), server, old)
	const each = 8
	pay := func(batch string) {
		for i := range each {
			c.Maker.Pay(fmt.Sprint(batch, i), testbed.NeedsApproval)
		}
	}
	pay("before")
	for i := range each {
		c.Maker.AwaitWait(fmt.Sprint("before", i), approval)
	}
	out, err := c.Run(next, "replay")
	require.NoError(t, err, out)

	c.Start(next, c.NewNode("worker"))
	pay("during")
	testbed.Concurrently(2*each, func(i int) {
		_, err := c.Approver.TryDecide(fmt.Sprint([]string{"before", "during"}[i%2], i/2), approval, approve)
		assert.NoError(t, err)
	})
	server.Signal(syscall.SIGTERM)
	c.Start(next, server)
	old.Signal(syscall.SIGTERM)
	c.Maker.Status("before0")
	c.Maker.Pay("after")

	for i := range each {
		assert.Regexp(t, "^reserve", testbed.Story(c.Maker.AwaitEnd(fmt.Sprint("before", i), process.Completed)))
		c.Maker.AwaitEnd(fmt.Sprint("during", i), process.Completed)
	}
	assert.Regexp(t, "^screen, reserve", testbed.Story(c.Maker.AwaitEnd("after", process.Completed)))
	assert.Len(t, c.Transfers(), 2*each+1)
	c.Maker.AssertBalance("eur", "998300.00", "0.00")
}

func TestAWorkerWithoutTheNewKeyLosesNoDecision(t *testing.T) {
	t.Parallel()
	c := testbed.NewCluster(t, testbed.ClusterOptions{})
	server, worker := c.FirstServer(), c.NewNode("worker")
	c.Start(testbed.SluicePath(t), server, worker)
	c.Maker.Pay("p", testbed.NeedsApproval)
	c.Maker.AwaitWait("p", approval)

	// The rotation is botched: the server encrypts with a key that the worker has not been given.
	c.Keys = append([]string{codec.NewKey()}, c.Keys...)
	c.WriteConfig()
	server.Signal(syscall.SIGTERM)
	c.Start(testbed.SluicePath(t), server)
	c.Maker.Status("p")
	res, err := c.Approver.TryDecide("p", approval, approve)
	require.NoError(t, err)
	assert.Equal(t, pb.Outcome_OUTCOME_PENDING, res.GetOutcome())
	testbed.Eventually(t, "staff see the cause", func() bool {
		s, _ := c.Operator.TryStatus("p")
		return strings.Contains(s.GetStuck(), "encryption.keys lacks")
	})

	worker.Signal(syscall.SIGTERM)
	c.Start(testbed.SluicePath(t), worker)
	c.Maker.AwaitEnd("p", process.Completed)
}
