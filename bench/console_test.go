package bench

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

func reportTimes(b *testing.B, times []time.Duration) {
	b.Helper()
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(times[len(times)-1].Seconds()*1000, "worst-ms")
}

// BenchmarkConsolePages stores 100,000 copies of four real payments, a tenth of them open.
func BenchmarkConsolePages(b *testing.B) {
	w := testbed.NewWorld(b)
	w.Maker.Pay("paid")
	w.Maker.Pay("approval", testbed.NeedsApproval)
	w.Maker.Pay("compliance", testbed.Sanctioned)
	w.Maker.Pay("failed", testbed.Memo("sandbox:wrong-amount"))
	w.Maker.AwaitEnd("paid", process.Completed)
	w.Maker.AwaitWait("approval", pb.Wait_WAIT_APPROVAL)
	w.Maker.AwaitWait("compliance", pb.Wait_WAIT_COMPLIANCE)
	w.Maker.AwaitFailure("failed", pb.Reason_REASON_SETTLEMENT_MISMATCH)
	copyRecords(w, 100_000, `CASE i % 30 WHEN 0 THEN 'approval' WHEN 1 THEN 'compliance' WHEN 2 THEN 'failed' ELSE 'paid' END`)

	for _, page := range []struct{ name, user, path string }{
		{"approver-inbox", "demo-approver", "/queues/inbox"}, {"operator-inbox", "demo-operator", "/queues/inbox"},
		{"compliance", "demo-compliance", "/queues/compliance"}, {"failed", "demo-operator", "/queues/failed"},
		{"all", "demo-operator", "/processes"}, {"overview", "demo-operator", "/"}, {"customer-overview", "demo-approver", "/"},
	} {
		v := w.VisitAs(page.user)
		require.Greater(b, strings.Count(v.Get(page.path), "100.00 EUR to"), 10)
		b.Run(page.name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				began := time.Now()
				v.Get(page.path)
				times = append(times, time.Since(began))
			}
			reportTimes(b, times)
		})
	}
}

// BenchmarkConsoleChange times from sending a rejection until an open page shows the payment's end.
func BenchmarkConsoleChange(b *testing.B) {
	w := testbed.NewWorld(b)
	page := w.BrowseAs("Viewer")
	var times []time.Duration
	for b.Loop() {
		id := "p" + strconv.Itoa(len(times))
		w.Maker.Pay(id, testbed.NeedsApproval)
		page.Open(w.PageOf(id))
		page.See("Waiting for approval")
		began := time.Now()
		w.Approver.Decide(id, pb.Wait_WAIT_APPROVAL, process.Reject)
		page.See("Rejected at approval")
		times = append(times, time.Since(began))
	}
	reportTimes(b, times)
}
