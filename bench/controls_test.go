package bench

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/controls"
	"github.com/sluice-gateway/sluice/internal/dev/load"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/orglimits"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

var controlsCounted = flag.Int("controls.counted", 100_000, "how many payments of the last 24 hours BenchmarkControls has counted beforehand")

// BenchmarkControls sets what the controls add to a claim against a whole payment that goes straight through.
func BenchmarkControls(b *testing.B) {
	b.Run("embedded", func(b *testing.B) {
		w := testbed.NewWorld(b)
		measureControls(b, contenders(w, w.Up.Process.Pid)[0], filepath.Join(b.TempDir(), "claims.db"), os.Getpid())
	})
	b.Run("postgres", func(b *testing.B) {
		c := testbed.NewCluster(b, testbed.ClusterOptions{EngineOnPostgres: true})
		server, worker := c.FirstServer(), c.NewNode("worker")
		c.Start(testbed.SluicePath(b), server, worker)
		whole := contenders(c.World, server.Process.Pid, worker.Process.Pid, c.Engine.Process.Pid, c.Postgres.PID())[0]
		measureControls(b, whole, c.NewDatabase(), os.Getpid(), c.Postgres.PID())
	})
}

// measureControls claims in a database of its own, where no sweep starts what it has claimed.
func measureControls(b *testing.B, whole *contender, location string, pids ...int) {
	b.Helper()
	db, err := store.Open(b.Context(), location)
	require.NoError(b, err)
	defer db.Close()
	countADay(b, db)

	bare := func(ctx context.Context, id string) error {
		return db.Write(ctx, func(tx store.Tx) error {
			_, err := tx.Claim(ctx, admitted(id))
			return err
		})
	}
	weighed := func(ctx context.Context, id string) error {
		s := admitted(id)
		if _, err := orglimits.Reader(db)(ctx, "demo", "EUR"); err != nil {
			return err
		}
		return db.Write(ctx, func(tx store.Tx) error {
			created, err := controls.Claim(ctx, tx, s)
			if err == nil && (!created || s.GetPolicy().GetApprovals() > 0 || s.GetPolicy().GetPastDailyTotal()) {
				err = fmt.Errorf("not straight through: %v", s)
			}
			return err
		})
	}
	cpuEach := func(job load.Job) float64 {
		const count = 600
		before := cpuMS(b, pids...)
		follow(b, load.Plan{Callers: callers, Count: count}, job)
		return (cpuMS(b, pids...) - before) / count
	}

	follow(b, load.Plan{Callers: callers, Count: callers}, whole.job)
	cpuEach(weighed)
	var addedCPU, addedMS []float64
	for range 3 {
		whole.round(b)
		addedCPU = append(addedCPU, cpuEach(weighed)-cpuEach(bare))
		addedMS = append(addedMS, alone(b, 101, weighed)-alone(b, 101, bare))
	}
	for unit, value := range map[string]float64{
		"added-ms": median(addedMS), "whole-ms": median(whole.alones), "%time": 100 * median(addedMS) / median(whole.alones),
		"added-cpu-ms": median(addedCPU), "whole-cpu-ms": median(whole.cpus), "%cpu": 100 * median(addedCPU) / median(whole.cpus), "ns/op": 0,
	} {
		b.ReportMetric(value, unit)
	}
}

// admitted is a payment as Start claims it, with a memo and every limit set.
func admitted(id string) *pb.Status {
	euros := func(n int64) *pb.Money { return money.Amount{Minor: 100 * n, Currency: "EUR"}.Proto() }
	return process.Begin(&pb.Status{
		Org: "demo", Id: id, Kind: pb.Kind_KIND_PAYMENT, Process: &pb.Status_Payment{Payment: load.Vary(testbed.Payment(testbed.Amount("1.00"), testbed.Memo("Invoice")), id)},
		Policy: &pb.Policy{ApprovalThreshold: euros(10_000), DailyUnapproved: euros(1e8), DailyTotal: euros(1e9)},
	})
}

// countADay spreads payments evenly over 24 hours, by scheduling them. The controls look as far ahead as back, and
// so read all of them.
func countADay(b *testing.B, db *store.DB) {
	b.Helper()
	const chunk = 250
	for done, now := 0, time.Now(); done < *controlsCounted; done += chunk {
		some := make([]*pb.Status, chunk)
		for i := range some {
			some[i] = admitted(fmt.Sprint("earlier-", done+i))
			some[i].Policy.Due = timestamppb.New(now.Add(24 * time.Hour / time.Duration(*controlsCounted) * time.Duration(done+i)))
		}
		require.NoError(b, db.Write(b.Context(), func(tx store.Tx) error { controls.Count(tx, some[0].GetPolicy(), some); return nil }))
	}
}
