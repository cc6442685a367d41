package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestBenchLoadsASandbox(t *testing.T) {
	w := testbed.Up(t)
	assert.Contains(t, w.MustSluice("bench", "-n", "5"), "5 payments completed")
	assert.Contains(t, w.MustSluice("bench", "-n", "3", "--via", "json", "--approve"), "3 payments completed")
	assert.Contains(t, w.MustSluice("bench", "-n", "2", "--addr", w.GRPCAddr, "--token", w.Maker.Token, "--json"), `"payments":2`)
	assert.Len(t, w.Transfers(), 10)
	w.Maker.AssertBalance("eur", "999999.90", "0.00")

	w.Env = []string{"SLUICE_PROGRESS="}
	assert.Contains(t, w.MustSluice("bench", "--duration", "2500ms", "-c", "1"), "s] Making payments", "it shows its progress")
	w.Env = nil
	out, err := w.Sluice("bench", "--account", "usd", "--via", "json")
	require.Error(t, err)
	assert.Contains(t, out, `account "usd" holds USD`)
}

func TestBenchMeetsTheLimits(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "approval: {thresholds: {EUR: 100}, dailyUnapproved: {EUR: 0.02}, dailyTotal: {EUR: 0.07}}"))
	assert.Regexp(t, `5 payments completed(.|\n)*limits made 3 payments wait`, w.MustSluice("bench", "-n", "5"))
	stopped := func(args ...string) string {
		out, err := w.Sluice(append([]string{"bench", "-c", "1"}, args...)...)
		require.Error(t, err, out)
		return out
	}
	assert.Regexp(t, "the limits of demo stop the load: .*DAILY_LIMIT.* cancelled", stopped("--token", w.Maker.Token))
	for _, id := range w.Maker.List(&pb.ListRequest{}) {
		w.Maker.Await(id, "it ends", process.Ended)
	}
	assert.Contains(t, stopped(), "would pass the dailyTotal of 0.07 EUR")
	assert.Contains(t, stopped("--token", w.Maker.Token), "would pass the dailyTotal of 0.07 EUR")
	w.Maker.AssertBalance("eur", "999999.93", "0.00")
}

func TestBenchNeverPaysThroughARealRail(t *testing.T) {
	w, bank, _ := upWithSlowRail(t, "settled")
	out, err := w.Sluice("bench", "--token", w.Maker.Token)
	require.Error(t, err)
	assert.Contains(t, out, "this is not a sandbox: bank carries its payments")
	w.Maker.AwaitEnd(w.Maker.AwaitAll(pb.Kind_KIND_PAYMENT, 1)[0], process.Cancelled)
	w.AssertUntouched()
	assert.False(t, bank.reached.Load(), "the bank was sent a transfer")
}
