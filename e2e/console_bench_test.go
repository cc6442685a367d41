package e2e

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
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
	w := newWorld(b)
	w.maker.pay("paid")
	w.maker.pay("approval", needsApproval)
	w.maker.pay("compliance", sanctioned)
	w.maker.pay("failed", memo("sandbox:wrong-amount"))
	w.maker.awaitEnd("paid", process.Completed)
	w.maker.awaitWait("approval", approval)
	w.maker.awaitWait("compliance", compliance)
	w.maker.awaitFailure("failed", pb.Reason_REASON_SETTLEMENT_MISMATCH)
	w.copyRecords(100_000, `CASE i % 30 WHEN 0 THEN 'approval' WHEN 1 THEN 'compliance' WHEN 2 THEN 'failed' ELSE 'paid' END`)

	for _, page := range []struct{ name, user, path string }{
		{"approver-inbox", "demo-approver", "/queues/inbox"}, {"operator-inbox", "demo-operator", "/queues/inbox"},
		{"compliance", "demo-compliance", "/queues/compliance"}, {"failed", "demo-operator", "/queues/failed"},
		{"all", "demo-operator", "/processes"}, {"overview", "demo-operator", "/"}, {"customer-overview", "demo-approver", "/"},
	} {
		v := w.visitAs(page.user)
		require.Greater(b, strings.Count(v.get(page.path), "100.00 EUR to"), 10)
		b.Run(page.name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				began := time.Now()
				v.get(page.path)
				times = append(times, time.Since(began))
			}
			reportTimes(b, times)
		})
	}
}

// BenchmarkConsoleChange times from sending a rejection until an open page shows the payment's end.
func BenchmarkConsoleChange(b *testing.B) {
	w := newWorld(b)
	page := w.browseAs("Viewer")
	var times []time.Duration
	for b.Loop() {
		id := "p" + strconv.Itoa(len(times))
		w.maker.pay(id, needsApproval)
		page.open(w.pageOf(id))
		page.see("Waiting for approval")
		began := time.Now()
		w.approver.decide(id, approval, reject)
		page.see("Rejected: approval rejected")
		times = append(times, time.Since(began))
	}
	reportTimes(b, times)
}
