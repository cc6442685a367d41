package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"text/tabwriter"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/load"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/process"
)

// payer pays 1 EUR at a time, as the world's maker and approver. It fails if the controls stop a payment.
func payer(w *testbed.World, api pb.WorkflowServiceClient, changes ...func(*pb.Payment)) *load.Payer {
	return &load.Payer{API: api, Org: "demo", Payment: testbed.Payment(append(changes, testbed.Amount("1"))...), As: func(ctx context.Context, role process.Role) context.Context {
		by := map[process.Role]*testbed.User{process.Maker: w.Maker, process.Approver: w.Approver}[role]
		return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+by.Token)
	}}
}

func contenders(w *testbed.World, pids ...int) []*contender {
	with := func(name string, payer *load.Payer) *contender {
		return &contender{name: name, pids: pids, temporal: w.Temporal(), run: func(ctx context.Context, id string) (string, error) {
			return "demo/" + id, payer.Pay(ctx, id)
		}}
	}
	return []*contender{
		with("sluice", payer(w, w.Maker.API())),
		with("sluice-json", payer(w, load.OverJSON(w.HTTPURL))),
		with("sluice-approved", payer(w, w.Maker.API(), testbed.NeedsApproval)),
	}
}

// heat is what one stack measured, in one go.
type heat struct {
	Rows   []figures          `json:"rows"`
	Ratios map[string]float64 `json:"ratios"`
}

// newHeat holds the first row against the others. A ratio above 1 is in its favour.
func newHeat(rows []figures) heat {
	h, ours := heat{rows, map[string]float64{}}, rows[0]
	rates := map[string]float64{}
	for _, theirs := range rows {
		rates[theirs.Name] = theirs.PerSecond
		if name := map[string]string{"tuned": "Tuned", "plain": "Plain", "floor": "Floor", "plain-on-stock": "Stock", "dbos": "Dbos"}[theirs.Name]; name != "" {
			h.Ratios["throughputVs"+name], h.Ratios["latencyVs"+name] = ours.PerSecond/theirs.PerSecond, theirs.AloneMS/ours.AloneMS
		}
	}
	if rates["sluice-approved"] > 0 && rates["tuned-approved"] > 0 {
		h.Ratios["approvedVsTuned"] = rates["sluice-approved"] / rates["tuned-approved"]
	}
	return h
}

func (h heat) print(b *testing.B) {
	b.Helper()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "\n%s\ta second\tone alone, ms\tprocessor, ms\thistory events\t\n", filepath.Base(b.Name()))
	for _, f := range h.Rows {
		fmt.Fprintf(table, "%s\t%.1f\t%.1f\t%.1f\t%.1f\t\n", f.Name, f.PerSecond, f.AloneMS, f.CPUMS, f.Events)
	}
	require.NoError(b, table.Flush())
	for name, ratio := range h.Ratios {
		b.ReportMetric(ratio, name)
	}
	b.ReportMetric(0, "ns/op")
}

func raceEmbedded(b *testing.B) []figures {
	b.Helper()
	w := testbed.NewWorld(b)
	ours := newPeerEngine(b, func(dir, port string) []string {
		return testbed.EngineCommand(b, filepath.Join(dir, "engine.db"), port)
	})
	contenders := append(contenders(w, w.Up.Process.Pid),
		ours.tuned(b, filepath.Join(b.TempDir(), "tuned.db")), ours.tunedApproved(b, filepath.Join(b.TempDir(), "tuned.db")),
		ours.plain(b, "plain", filepath.Join(b.TempDir(), "plain.db")), ours.floor(b))
	if _, err := exec.LookPath("temporal"); err != nil {
		fmt.Println("The stock server is left out:", err)
	} else if wanted("plain-on-stock") {
		contenders = append(contenders, newPeerEngine(b, testbed.StockTemporal(b)).plain(b, "plain-on-stock", filepath.Join(b.TempDir(), "plain.db")))
	}
	return race(b, contenders...)
}

// racePostgres has the engine's data in PostgreSQL, as well as the ledger.
func racePostgres(b *testing.B) []figures {
	b.Helper()
	c := testbed.NewCluster(b, testbed.ClusterOptions{EngineOnPostgres: true})
	server, worker := c.FirstServer(), c.NewNode("worker")
	c.Start(testbed.SluicePath(b), server, worker)
	ours := newPeerEngine(b, func(_, port string) []string { return testbed.EngineCommand(b, c.NewDatabase(), port) }, c.Postgres.PID())
	contenders := append(contenders(c.World, server.Process.Pid, worker.Process.Pid, c.Engine.Process.Pid, c.Postgres.PID()),
		ours.tuned(b, c.NewDatabase()), ours.tunedApproved(b, c.NewDatabase()), ours.plain(b, "plain", c.NewDatabase()), ours.floor(b))
	if wanted("dbos") {
		contenders = append(contenders, dbos(b, c))
	}
	return race(b, contenders...)
}

// BenchmarkSideBySide measures Sluice and its peers, and writes bench/out/results.json.
func BenchmarkSideBySide(b *testing.B) {
	heats, ratios := map[string]heat{}, map[string]float64{}
	for _, stack := range []struct {
		name string
		race func(*testing.B) []figures
	}{{"embedded", raceEmbedded}, {"postgres", racePostgres}} {
		b.Run(stack.name, func(b *testing.B) {
			heats[stack.name] = newHeat(stack.race(b))
			heats[stack.name].print(b)
		})
		// The headline ratios are the embedded stack's. Only PostgreSQL has DBOS.
		for name, ratio := range heats[stack.name].Ratios {
			if stack.name == "embedded" || slices.Contains([]string{"throughputVsDbos", "latencyVsDbos"}, name) {
				ratios[name] = ratio
			}
		}
	}
	var batches batchHeat
	if wanted("dbos") {
		b.Run("batches", func(b *testing.B) { batches = raceBatches(b) })
		maps.Copy(ratios, batches.Ratios)
	}
	content, err := json.MarshalIndent(map[string]any{"ratios": ratios, "stacks": heats, "batches": batches}, "", "  ")
	require.NoError(b, err)
	out := filepath.Join(testenv.Root(b), "bench", "out")
	require.NoError(b, os.MkdirAll(out, 0o750))
	require.NoError(b, os.WriteFile(filepath.Join(out, "results.json"), append(content, '\n'), 0o600))
}
