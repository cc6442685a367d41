package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"golang.org/x/sync/errgroup"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/testenv"
)

const (
	callers    = 32
	roundSize  = 192
	rounds     = 3
	loneRounds = 15
)

// figures are medians, but for the events, which are those of one process.
type figures struct {
	PerSecond float64 `json:"perSecond"`
	AloneMS   float64 `json:"aloneMs"`
	CPUMS     float64 `json:"cpuMsEach"`
	Events    int64   `json:"historyEvents"`
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// cpuMS is the processor time that this process and others have used.
func cpuMS(b *testing.B, pids []int) (total float64) {
	b.Helper()
	for _, pid := range append(pids, os.Getpid()) {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		require.NoError(b, err)
		for _, field := range strings.Fields(string(stat))[13:15] {
			ticks, err := strconv.ParseFloat(field, 64)
			require.NoError(b, err)
			total += 10 * ticks
		}
	}
	return total
}

// measure runs processes to their end: a round to warm up, rounds with many callers, and then one at a time.
func measure(b *testing.B, temporal client.Client, run func(id string) (workflowID string, err error), pids ...int) figures {
	b.Helper()
	var last atomic.Value
	round := func(size, atOnce int) (seconds, cpu float64) {
		began, before := time.Now(), cpuMS(b, pids)
		var group errgroup.Group
		group.SetLimit(atOnce)
		for range size {
			group.Go(func() error {
				id, err := run(rand.Text())
				last.Store(id)
				return err
			})
		}
		require.NoError(b, group.Wait())
		return time.Since(began).Seconds(), cpuMS(b, pids) - before
	}
	round(callers, callers)
	var rates, cpus, alone []float64
	for range rounds {
		seconds, cpu := round(roundSize, callers)
		rates, cpus = append(rates, roundSize/seconds), append(cpus, cpu/roundSize)
	}
	for range loneRounds {
		seconds, _ := round(1, 1)
		alone = append(alone, 1000*seconds)
	}

	require.NoError(b, temporal.GetWorkflow(b.Context(), fmt.Sprint(last.Load()), "").Get(b.Context(), nil))
	described, err := temporal.DescribeWorkflow(b.Context(), fmt.Sprint(last.Load()), "")
	require.NoError(b, err)
	return figures{median(rates), median(alone), median(cpus), int64(described.HistoryLength)}
}

// payToEnd pays over gRPC, approving if the payment asks for it.
func (w *world) payToEnd(changes ...func(*pb.Payment)) func(string) (string, error) {
	return func(id string) (string, error) {
		res, err := w.maker.tryPay(id, append(changes, amount("1"))...)
		if err == nil && res.GetStatus().GetPolicy().GetApprovals() > 0 {
			_, err = w.approver.tryDecide(id, approval, approve)
		}
		if err != nil {
			return "", err
		}
		s, err := w.maker.follow(res.GetStatus())
		if err == nil && s.GetState() != pb.State_STATE_COMPLETED {
			err = fmt.Errorf("the payment ended %s", s.GetState())
		}
		return "demo/" + id, err
	}
}

// BenchmarkSideBySide measures Sluice and its peers in turn, each on an engine of its own.
func BenchmarkSideBySide(b *testing.B) {
	results := map[string]figures{}
	entry := func(name string, run func(*testing.B) figures) {
		b.Run(name, func(b *testing.B) {
			f := run(b)
			results[name] = f
			b.ReportMetric(f.PerSecond, "per-s")
			b.ReportMetric(f.AloneMS, "alone-ms")
			b.ReportMetric(f.CPUMS, "cpu-ms")
			b.ReportMetric(float64(f.Events), "events")
			b.ReportMetric(0, "ns/op")
		})
	}
	for name, changes := range map[string][]func(*pb.Payment){"sluice": nil, "sluice-approved": {needsApproval}} {
		entry(name, func(b *testing.B) figures {
			b.Helper()
			w := newWorld(b)
			return measure(b, w.temporal(), w.payToEnd(changes...), w.up.Process.Pid, w.WorkerPID, w.EnginePID)
		})
	}
	peerOn := func(command func(dir, port string) []string, run func(*peer, string) (string, error)) func(*testing.B) figures {
		return func(b *testing.B) figures {
			b.Helper()
			address := freeAddress(b)
			_, port, _ := net.SplitHostPort(address)
			line := command(b.TempDir(), port)
			engine := spawn(b, line[0], line[1:]...)
			p := newPeer(b, address)
			return measure(b, p.temporal, func(id string) (string, error) { return run(p, id) }, engine.Process.Pid)
		}
	}
	ours := func(dir, port string) []string { return engineCommand(b, dir, port) }
	entry("plain", peerOn(ours, (*peer).plain))
	entry("floor", peerOn(ours, (*peer).floor))
	entry("plain-on-stock", peerOn(stockTemporal(b), (*peer).plain))

	if len(results) == 5 {
		writeResults(b, results)
	}
}

func writeResults(b *testing.B, results map[string]figures) {
	b.Helper()
	sluice, stock := results["sluice"], results["plain-on-stock"]
	content, err := json.MarshalIndent(map[string]any{"results": results, "ratios": map[string]float64{
		"throughputVsPlain": sluice.PerSecond / results["plain"].PerSecond,
		"throughputVsFloor": sluice.PerSecond / results["floor"].PerSecond,
		"throughputVsStock": sluice.PerSecond / stock.PerSecond,
		"latencyVsStock":    stock.AloneMS / sluice.AloneMS,
	}}, "", "  ")
	require.NoError(b, err)
	out := filepath.Join(testenv.Root(b), "bench", "out")
	require.NoError(b, os.MkdirAll(out, 0o750))
	require.NoError(b, os.WriteFile(filepath.Join(out, "results.json"), append(content, '\n'), 0o600))
}
