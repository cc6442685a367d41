package bench

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/load"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

// stopwatch keeps the times of each thing that it has timed, in milliseconds.
type stopwatch map[string][]float64

func (s stopwatch) time(name string, do func()) {
	began := time.Now()
	do()
	s[name] = append(s[name], testbed.Millis(time.Since(began)))
}

// report prints a line for each thing that the first has timed: its median, and that of the second.
func (s stopwatch) report(b *testing.B, unit string, other stopwatch, otherUnit string) {
	b.Helper()
	for _, name := range slices.Sorted(maps.Keys(s)) {
		b.Run(name, func(b *testing.B) {
			b.ReportMetric(median(s[name]), unit+"-ms")
			if other[name] != nil {
				b.ReportMetric(median(other[name]), otherUnit+"-ms")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

// timeCalls takes a payment through its approval, as the only caller. If waiting is given, that older
// payment is the one that is read and approved.
func timeCalls(w *testbed.World, watch stopwatch, api pb.WorkflowServiceClient, waiting string) {
	w.T.Helper()
	ctx, payer := w.T.Context(), payer(w, api, testbed.NeedsApproval)
	var s *pb.Status
	got := func(status *pb.Status, err error) {
		require.NoError(w.T, err)
		s = status
	}
	read := func() {
		res, err := api.GetStatus(payer.As(ctx, process.Maker), &pb.GetStatusRequest{Org: "demo", Id: s.GetId()})
		got(res.GetStatus(), err)
		require.False(w.T, s.GetStale())
	}
	// The first call after a rest also has to wake the processors.
	timeReads := func(name string) {
		watch.time(name+"-after-a-rest", read)
		for range 3 {
			watch.time(name, read)
		}
	}
	// A workflow task is still being finished when its record shows the change.
	rest := func() { time.Sleep(20 * time.Millisecond) }

	watch.time("Start", func() { got(payer.Start(ctx, rand.Text())) })
	for s.GetWait() == nil {
		got(payer.Next(ctx, s))
	}
	if rest(); waiting != "" {
		s.Id = waiting
	}
	timeReads("GetStatus-live")
	watch.time("Decide", func() { got(payer.Approve(ctx, s.GetId())) })
	require.Equal(w.T, process.Applied, s.GetDecisions()[0].GetOutcome())
	for !process.Ended(s) {
		got(payer.Next(ctx, s))
	}
	rest()
	timeReads("GetStatus-ended")
}

const callRounds = 101

// BenchmarkCalls times each call through both APIs.
func BenchmarkCalls(b *testing.B) {
	w := testbed.NewWorld(b)
	overGRPC, overJSON := stopwatch{}, stopwatch{}
	for range callRounds {
		timeCalls(w, overGRPC, w.Maker.API(), "")
		timeCalls(w, overJSON, load.OverJSON(w.HTTPURL), "")
	}
	overGRPC.report(b, "grpc", overJSON, "json")
}

func BenchmarkUpInANewFolder(b *testing.B) {
	b.ReportMetric(alone(b, 5, func(context.Context, string) error {
		testbed.NewWorld(b).Up.Signal(syscall.SIGKILL)
		return nil
	}), "median-ms")
	b.ReportMetric(0, "ns/op")
}
