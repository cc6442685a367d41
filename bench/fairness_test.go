package bench

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/load"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
)

// BenchmarkFairShare times another org's payments while one offers three times what the system carries.
func BenchmarkFairShare(b *testing.B) {
	const lasts = 40 * time.Second
	w := testbed.NewWorld(b, testbed.WithConfig(b, testbed.OtherOrg))
	carried := follow(b, load.Plan{Callers: callers, Duration: 8 * time.Second}, payer(w, w.Maker.API()).Pay).PerSecond()
	other, f := newOtherOrg(b, w), &testbed.Flood{World: w}
	figures := other.paysDuring(b, func() { f.Offer(3*carried, lasts) })
	f.Sending.Wait()

	require.Zero(b, other.payer.Refusals.Load())
	b.ReportMetric(carried, "carried/s")
	b.ReportMetric(float64(len(f.Accepted))/lasts.Seconds(), "flood-accepted/s")
	b.ReportMetric(figures.QuietMS, "quiet-ms")
	b.ReportMetric(figures.SlowestMS, "slowest-ms")
	b.ReportMetric(figures.MeanwhileMS/figures.QuietMS, "othersBesideFlood")
	b.ReportMetric(0, "ns/op")
}
