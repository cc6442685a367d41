package bench

import (
	"flag"
	"fmt"
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
)

var batchRows = flag.Int("batch.rows", 100_000, "how many rows the largest batch has; the other two have a tenth of that")

// batchHeat sets batches against DBOS, which has one workflow a payment.
type batchHeat struct {
	DBOS    figures            `json:"dbos"`
	Batches []batchFigures     `json:"batches"`
	Ratios  map[string]float64 `json:"ratios"`
}

// raceBatches gives each contender a new PostgreSQL and the machine to itself, so that none pays for what another has left.
func raceBatches(b *testing.B) batchHeat {
	b.Helper()
	h := batchHeat{Ratios: map[string]float64{}}
	b.Run("dbos", func(b *testing.B) {
		c := testbed.NewCluster(b, testbed.ClusterOptions{})
		c.Engine.Stop()
		h.DBOS = race(b, dbos(b, c))[0]
		b.ReportMetric(h.DBOS.PerSecond, "payments/s")
		b.ReportMetric(h.DBOS.CPUMS, "cpu-ms/payment")
		b.ReportMetric(0, "ns/op")
	})
	measure := func(name string, rows int, bank func(*testing.B, *testbed.Cluster) route) (f batchFigures) {
		b.Run(name, func(b *testing.B) {
			c := testbed.NewCluster(b, testbed.ClusterOptions{EngineOnPostgres: true})
			f = measureBatch(b, c, bank(b, c), rows)
			f.report(b)
			f.Name = name
			h.Batches = append(h.Batches, f)
		})
		return f
	}
	http, tenth, file := measure("http", *batchRows/10, overHTTP), measure("file-tenth", *batchRows/10, byFile), measure("file", *batchRows, byFile)

	// -bench may have left out either side of a ratio.
	ratio := func(name string, ours, theirs float64) {
		if ours > 0 && theirs > 0 {
			h.Ratios[name] = ours / theirs
			fmt.Printf("%s %.2f\n", name, h.Ratios[name])
		}
	}
	ratio("batchVsDbos", http.PerSecond, h.DBOS.PerSecond)
	ratio("fileBatchVsDbos", file.PerSecond, h.DBOS.PerSecond)
	ratio("tenTimesTheRows", file.Seconds, tenth.Seconds)
	ratio("othersBesideBatch", http.Others.MeanwhileMS, http.Others.QuietMS)
	ratio("othersBesideFileBatch", file.Others.MeanwhileMS, file.Others.QuietMS)
	return h
}

// route is the part of a config that says who screens a batch, and which partner beside the sandbox may carry it.
type route struct{ screening, partner string }

// overHTTP has the sandbox screen and carry each row, as it does for DBOS.
func overHTTP(_ *testing.B, c *testbed.Cluster) route {
	return route{screening: fmt.Sprintf("{url: %q, dataset: sandbox}", c.SandboxURL)}
}

// byFile screens against OFAC's list, and has a sandbox bank take pain.001 files and answer them.
func byFile(b *testing.B, _ *testbed.Cluster) route {
	b.Helper()
	dir := b.TempDir()
	books, err := sandbox.Open(b.Context(), filepath.Join(dir, "bank.db"), "", "")
	require.NoError(b, err)
	b.Cleanup(func() { assert.NoError(b, books.Close()) })
	bank := sandbox.Banks(dir)[0]
	// A statement comes at the day's end, long after the batch's.
	bank.KeepsAccount = false
	books.PlayBanks([]sandbox.Bank{bank}, slog.Default())
	files := bank.Files
	return route{
		screening: fmt.Sprintf("{sanctionsDir: %q}", testenv.Data(b, "ofac", "2021-07-complete")),
		partner: fmt.Sprintf("%s: {currencies: [EUR], schemes: [SEPA], files: {window: %s, outbox: %q, inbox: %q, debtor: {name: %q, iban: %s}}}",
			bank.Name, files.Window, files.Outbox, files.Inbox, files.Debtor.Name, files.Debtor.IBAN),
	}
}

func (r route) business(c *testbed.Cluster) string {
	return fmt.Sprintf(`
approval: {thresholds: {EUR: 10000}}
accounts: [{org: demo, id: eur, currency: EUR, opening: %[1]s}, {org: other, id: eur, currency: EUR, opening: %[1]s}]
screening: %s
partners:
  sandbox: {secrets: [%s], url: %q, currencies: ["*"], keyLife: %s}
  %s`, opening.Value(), r.screening, c.CallbackSecret, c.SandboxURL, sandbox.KeyLife, r.partner)
}
