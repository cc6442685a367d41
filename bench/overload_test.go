package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/load"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

// BenchmarkOverload offers three times what the system carries, and meanwhile approves older payments.
func BenchmarkOverload(b *testing.B) {
	const lasts, approvals = 40 * time.Second, 40
	w := testbed.NewWorld(b)
	warm := follow(b, load.Plan{Callers: callers, Duration: 10 * time.Second}, payer(w, w.Maker.API()).Pay)
	for i := range approvals {
		w.Maker.Pay(fmt.Sprint("waiting", i), testbed.Amount("1"), testbed.NeedsApproval)
		w.Maker.AwaitWait(fmt.Sprint("waiting", i), pb.Wait_WAIT_APPROVAL)
	}

	f, watch, applied := &testbed.Flood{World: w}, stopwatch{}, 0.0
	f.Sending.Go(func() {
		for i, ticker := 0, time.Tick(lasts/approvals); i < approvals; i++ {
			<-ticker
			watch.time("Decide", func() {
				res, err := w.Approver.TryDecide(fmt.Sprint("waiting", i), pb.Wait_WAIT_APPROVAL, process.Approve)
				if assert.NoError(b, err) && res.GetOutcome() == process.Applied {
					applied++
				}
			})
		}
	})
	offered := 3 * warm.PerSecond()
	f.Offer(offered, lasts)
	settledMeanwhile := len(w.Transfers()) - len(warm.Times)
	f.Sending.Wait()
	for i := range approvals {
		w.Maker.AwaitEnd(fmt.Sprint("waiting", i), process.Completed)
	}
	f.AssertNothingLost(len(warm.Times) + approvals)

	require.NotEmpty(b, f.Refused)
	b.ReportMetric(offered, "offered/s")
	b.ReportMetric(float64(settledMeanwhile)/lasts.Seconds(), "settled/s")
	b.ReportMetric(float64(len(f.Accepted)), "accepted")
	b.ReportMetric(float64(len(f.Refused)), "refused")
	b.ReportMetric(median(f.RefusalMS), "refusal-ms")
	b.ReportMetric(median(watch["Decide"]), "decide-ms")
	b.ReportMetric(100*applied/approvals, "%applied-at-once")
	b.ReportMetric(0, "ns/op")
}
