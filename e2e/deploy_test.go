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
		edit{"workflows/payment.go", "!p.approval() || // 2\n\t\t!p.screenBeneficiary() ||", "!p.screenBeneficiary() ||\n\t\t!p.approval() ||"},
		edit{"workflows/payment.go", paymentStory, paymentStory + `if p.status.GetId() == "hangs" { select {} }` + "\n"})
	c := newCluster(t, clusterOptions{})
	server, worker := c.firstServer(), c.newNode("worker")
	c.start(sluicePath(t), server, worker)
	for _, id := range []string{"decided", "idle"} {
		c.maker.pay(id, needsApproval)
		c.maker.awaitWait(id, approval)
	}
	c.maker.pay("unaffected", sanctioned)
	c.maker.awaitWait("unaffected", compliance)

	assert.Contains(t, c.mustSluice("replay"), "(3 checked)")
	out, err := c.run(bad, "replay")
	require.Error(t, err)
	assert.Regexp(t, `^demo/decided: non-determinism.*\ndemo/idle: non-determinism.*\nsluice: 2 of 3`, out)

	worker.signal(syscall.SIGTERM)
	c.start(bad, worker)
	c.maker.pay("hangs")
	_, err = c.approver.tryDecide("decided", approval, approve)
	require.NoError(t, err)
	eventually(t, "the doctor names both", func() bool {
		out, err = c.sluice("doctor")
		return strings.Contains(out, "stuck: demo/decided: non-determinism") && strings.Contains(out, "stuck: demo/hangs: deadlock: [TMPRL1101]")
	})
	require.Error(t, err)
	for _, id := range []string{"decided", "idle"} {
		eventually(t, "staff see the cause", func() bool {
			s, _ := c.operator.tryStatus(id)
			return strings.HasPrefix(s.GetStuck(), "non-determinism")
		})
	}
	forCustomer, err := c.maker.tryStatus("idle")
	require.NoError(t, err)
	assert.True(t, forCustomer.GetStale())
	assert.Empty(t, forCustomer.GetStuck())
	c.assertAlertRulesReadRealMetrics(server, worker)

	worker.signal(syscall.SIGKILL)
	c.start(sluicePath(t), worker)
	c.maker.awaitWait("idle", approval)
	c.approver.decide("idle", approval, approve)
	for _, id := range []string{"decided", "idle", "hangs"} {
		c.maker.awaitEnd(id, process.Completed)
	}
	assert.Len(t, c.transfers(), 3)
	assert.Contains(t, c.mustSluice("doctor"), "All is well")
}

func TestARollingDeployRunsBothVersionsTogether(t *testing.T) {
	t.Parallel()
	// This release screens once more, at the start, behind a version gate.
	next := release(t, edit{"workflows/payment.go", paymentStory, paymentStory +
		`if workflow.GetVersion(p.ctx, "screen-first", workflow.DefaultVersion, 1) == 1 { p.screenBeneficiary() }` + "\n"})
	c := newCluster(t, clusterOptions{})
	server, old := c.firstServer(), c.newNode("worker")
	c.start(sluicePath(t), server, old)
	const each = 8
	pay := func(batch string) {
		for i := range each {
			c.maker.pay(fmt.Sprint(batch, i), needsApproval)
		}
	}
	pay("before")
	for i := range each {
		c.maker.awaitWait(fmt.Sprint("before", i), approval)
	}
	out, err := c.run(next, "replay")
	require.NoError(t, err, out)

	c.start(next, c.newNode("worker"))
	pay("during")
	concurrently(2*each, func(i int) {
		_, err := c.approver.tryDecide(fmt.Sprint([]string{"before", "during"}[i%2], i/2), approval, approve)
		assert.NoError(t, err)
	})
	server.signal(syscall.SIGTERM)
	c.start(next, server)
	old.signal(syscall.SIGTERM)
	c.maker.status("before0")
	c.maker.pay("after")

	for i := range each {
		assert.Regexp(t, "^reserve", story(c.maker.awaitEnd(fmt.Sprint("before", i), process.Completed)))
		c.maker.awaitEnd(fmt.Sprint("during", i), process.Completed)
	}
	assert.Regexp(t, "^screen, reserve", story(c.maker.awaitEnd("after", process.Completed)))
	assert.Len(t, c.transfers(), 2*each+1)
	c.maker.assertBalance("eur", "998300.00", "0.00")
}

func TestAWorkerWithoutTheNewKeyLosesNoDecision(t *testing.T) {
	t.Parallel()
	c := newCluster(t, clusterOptions{})
	server, worker := c.firstServer(), c.newNode("worker")
	c.start(sluicePath(t), server, worker)
	c.maker.pay("p", needsApproval)
	c.maker.awaitWait("p", approval)

	// The rotation is botched: the server encrypts with a key that the worker has not been given.
	c.keys = append([]string{codec.NewKey()}, c.keys...)
	c.writeConfig()
	server.signal(syscall.SIGTERM)
	c.start(sluicePath(t), server)
	c.maker.status("p")
	res, err := c.approver.tryDecide("p", approval, approve)
	require.NoError(t, err)
	assert.Equal(t, pb.Outcome_OUTCOME_PENDING, res.GetOutcome())
	eventually(t, "staff see the cause", func() bool {
		s, _ := c.operator.tryStatus("p")
		return strings.Contains(s.GetStuck(), "encryption.keys lacks")
	})

	worker.signal(syscall.SIGTERM)
	c.start(sluicePath(t), worker)
	c.maker.awaitEnd("p", process.Completed)
}
