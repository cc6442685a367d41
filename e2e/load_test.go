package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestBenchLoadsASandbox(t *testing.T) {
	w := up(t)
	assert.Contains(t, w.mustSluice("bench", "-n", "5"), "5 payments completed")
	assert.Contains(t, w.mustSluice("bench", "-n", "3", "--via", "json", "--approve"), "3 payments completed")
	assert.Contains(t, w.mustSluice("bench", "-n", "2", "--addr", w.GRPCAddr, "--token", w.maker.token, "--json"), `"payments":2`)
	assert.Len(t, w.transfers(), 10)
	w.maker.assertBalance("eur", "999999.90", "0.00")

	assert.Contains(t, w.mustSluice("bench", "--duration", "1500ms", "-c", "1"), "completed, ", "it shows its progress")
	out, err := w.sluice("bench", "--account", "usd", "--via", "json")
	require.Error(t, err)
	assert.Contains(t, out, `account "usd" holds USD`)
}

func TestBenchNeverPaysThroughARealRail(t *testing.T) {
	w, bank, _ := upWithSlowRail(t, "settled")
	out, err := w.sluice("bench", "--token", w.maker.token)
	require.Error(t, err)
	assert.Contains(t, out, "this is not a sandbox: bank carries its payments")
	w.maker.awaitEnd(w.maker.awaitAll(pb.Kind_KIND_PAYMENT, 1)[0], process.Cancelled)
	w.assertUntouched()
	select {
	case <-bank.reached:
		assert.Fail(t, "the bank was sent a transfer")
	default:
	}
}
