package bench

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

// opening covers a payroll of a million rows.
var opening = money.Amount{Minor: 10_000_000_00, Currency: "EUR"}

// batchFigures are those of one batch, from its upload to its end.
type batchFigures struct {
	Name string `json:"name"`
	Rows int    `json:"rows"`
	// Posted leaves out the rows that wait for an analyst. Only it counts for PerSecond.
	Posted    int     `json:"posted"`
	Seconds   float64 `json:"seconds"`
	PerSecond float64 `json:"perSecond"`
	// CPUMS is by program, for each row.
	CPUMS          map[string]float64 `json:"cpuMsEach"`
	WorkerMB       float64            `json:"workerMb"`
	ServerMB       float64            `json:"serverMb"`
	LongestHistory int                `json:"longestHistory"`
	Others         otherFigures       `json:"others"`
}

func measureBatch(b *testing.B, c *testbed.Cluster, r route, rows int) batchFigures {
	b.Helper()
	c.Business = r.business(c)
	c.WriteConfig()
	server, worker := c.FirstServer(), c.NewNode("worker")
	c.Start(testbed.SluicePath(b), server, worker)
	programs := map[string]int{
		"server": server.Process.Pid, "worker": worker.Process.Pid, "engine": c.Engine.Process.Pid, "postgres": c.Postgres.PID(), "partner": os.Getpid(),
	}
	f, file, other := batchFigures{Rows: rows, CPUMS: map[string]float64{}}, testbed.Payroll(1, rows), newOtherOrg(b, c.World)
	for name, pid := range programs {
		f.CPUMS[name] = cpuMS(b, pid)
	}

	var s *pb.Status
	f.Others = other.paysDuring(b, func() {
		began := time.Now()
		s = payBatch(b, c.World, file)
		f.Seconds = time.Since(began).Seconds()
	})

	for name, pid := range programs {
		f.CPUMS[name] = (cpuMS(b, pid) - f.CPUMS[name]) / float64(rows)
	}
	f.WorkerMB, f.ServerMB = peakMB(b, worker.Process.Pid), peakMB(b, server.Process.Pid)
	f.Posted, f.LongestHistory = countPosted(b, c.World, s, rows), longestHistory(b, c.World.Temporal(), process.WorkflowID(s))
	f.PerSecond = float64(f.Posted) / f.Seconds
	return f
}

// payBatch uploads a file, starts it, approves it, and follows it by long polls until it has completed.
func payBatch(b *testing.B, w *testbed.World, file []byte) *pb.Status {
	b.Helper()
	ctx, stop := context.WithTimeout(b.Context(), testbed.Patience+time.Duration(len(file))*200*time.Microsecond)
	defer stop()
	payer := payer(w, w.Maker.API())
	s := w.Maker.StartBatch("payroll", file, func(batch *pb.Batch) { batch.RequireApproval = true })
	for !process.Ended(s) {
		var err error
		require.NotEqual(b, pb.State_STATE_FAILED, s.GetState(), "%v", s)
		if s.GetWait().GetKind() == pb.Wait_WAIT_APPROVAL {
			s, err = payer.Approve(ctx, s.GetId())
		} else {
			s, err = payer.Next(ctx, s)
		}
		require.NoError(b, err)
	}
	require.Equal(b, pb.State_STATE_COMPLETED, s.GetState(), "%v", s)
	return s
}

// countPosted makes sure that each row is in the ledger, or else waits for an analyst, since a batch must not win by leaving work out.
func countPosted(b *testing.B, w *testbed.World, s *pb.Status, rows int) (posted int) {
	b.Helper()
	left, held := opening, money.Amount{Currency: opening.Currency}
	for _, item := range w.Maker.Items(s.GetId(), pb.State_STATE_UNSPECIFIED) {
		rows--
		left.Minor -= money.Of(item.GetAmount()).Minor
		if item.GetState() == pb.State_STATE_COMPLETED {
			posted++
			continue
		}
		require.NotEmpty(b, item.GetPayment(), "%v", item)
		w.Analyst.AwaitWait(item.GetPayment(), pb.Wait_WAIT_COMPLIANCE)
		held.Minor += money.Of(item.GetAmount()).Minor
	}
	require.Zero(b, rows, "rows that have no item")
	w.Maker.AssertBalance("eur", left.Value(), held.Value())
	return posted
}

// longestHistory is the most events that any run of a workflow has had.
func longestHistory(b *testing.B, temporal client.Client, id string) (longest int) {
	b.Helper()
	require.NoError(b, temporal.GetWorkflow(b.Context(), id, "").Get(b.Context(), nil))
	for run := ""; ; {
		described, err := temporal.DescribeWorkflow(b.Context(), id, run)
		require.NoError(b, err)
		longest = max(longest, described.HistoryLength)
		first, err := temporal.GetWorkflowHistory(b.Context(), id, run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT).Next()
		require.NoError(b, err)
		if run = first.GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId(); run == "" {
			return longest
		}
	}
}

func (f batchFigures) report(b *testing.B) {
	b.Helper()
	for unit, value := range map[string]float64{
		"rows": float64(f.Rows), "posted": float64(f.Posted), "s": f.Seconds, "posted/s": f.PerSecond,
		"worker-MB": f.WorkerMB, "server-MB": f.ServerMB, "longest-history": float64(f.LongestHistory),
		"others-quiet-ms": f.Others.QuietMS, "others-meanwhile-ms": f.Others.MeanwhileMS, "others-slowest-ms": f.Others.SlowestMS, "ns/op": 0,
	} {
		b.ReportMetric(value, unit)
	}
	for program, ms := range f.CPUMS {
		b.ReportMetric(ms, "cpu-"+program+"-ms/row")
	}
}
