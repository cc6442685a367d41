package bench

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/load"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

var (
	fullWaiting = flag.Int("full.waiting", 20_000, "how many payments wait in a full system")
	fullEnded   = flag.Int("full.ended", 1_000_000, "how many records have ended in a full system")
	fullDir     = flag.String("full.dir", "", "a folder in which BenchmarkSurveys keeps its full system, to fill it only once")
)

// copyRecords stores copies of real records and their decisions, older than any of them.
// which is an SQL expression for the id to copy, given the copy's number i.
func copyRecords(w *testbed.World, count int, which string) {
	w.T.Helper()
	const reference = `printf('SL%026d', i)`
	originals := fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		SELECT %s AS copy, i, processes.* FROM n CROSS JOIN processes ON org = 'demo' AND id = %s`, count, reference, which)
	w.Exec("sluice.db", `
		INSERT INTO processes (reference, org, id, hidden, kind, state, wait, since, deadline, version, recoveries, turn, started, ended, position, status)
		SELECT copy, org, 'copy-' || i, hidden, kind, state, wait, since, deadline, version, recoveries, turn, started, ended, copy,
			-- The id is field 2, and a field's last value counts.
			CAST(replace(status, reference, copy) || char(18, length('copy-' || i)) || 'copy-' || i AS BLOB) FROM (`+originals+`);
		INSERT INTO decisions (reference, actor, id, stamped_at, pending, undelivered, decision) SELECT copy, actor, d.id, stamped_at, pending, undelivered, decision
			FROM (`+originals+`) CROSS JOIN decisions d USING (reference)`)
}

// fill makes ended records by copying, and real payments that wait for approval. It returns those, oldest first.
func fill(b *testing.B, w *testbed.World) (waiting []*pb.Status) {
	b.Helper()
	w.Maker.Pay("paid")
	w.Maker.AwaitEnd("paid", process.Completed)
	copyRecords(w, *fullEnded, "'paid'")

	var mu sync.Mutex
	payer := payer(w, w.Maker.API(), testbed.NeedsApproval)
	follow(b, load.Plan{Callers: callers, Count: *fullWaiting}, func(ctx context.Context, id string) error {
		s, err := payer.Start(ctx, id)
		for err == nil && s.GetWait() == nil {
			s, err = payer.Next(ctx, s)
		}
		mu.Lock()
		defer mu.Unlock()
		waiting = append(waiting, s)
		return err
	})
	return waiting
}

// percentOfACore is what the stack uses while nothing is asked of it.
func percentOfACore(b *testing.B, w *testbed.World) float64 {
	b.Helper()
	const window = 30 * time.Second
	before := cpuMS(b, w.Up.Process.Pid)
	time.Sleep(window)
	return 100 * (cpuMS(b, w.Up.Process.Pid) - before) / testbed.Millis(window)
}

// engineCalls counts the server's calls to the engine, but for the sweep's search for terminated workflows and its marks.
func engineCalls(w *testbed.World) (calls float64) {
	w.T.Helper()
	sweeps := regexp.MustCompile(`^(List|Describe|Start|Terminate)WorkflowExecutions?$`)
	_, _, metrics := testbed.Fetch(w.T, http.MethodGet, w.MetricsURL, nil, "")
	for _, found := range regexp.MustCompile(`(?m)^temporal_request_total\{.*operation="(\w+)".*\} (\S+)$`).FindAllStringSubmatch(metrics, -1) {
		count, err := strconv.ParseFloat(found[2], 64)
		require.NoError(w.T, err)
		if !sweeps.MatchString(found[1]) {
			calls += count
		}
	}
	require.Positive(w.T, calls)
	return calls
}

// holdLongPolls has each of these watched until stop is called.
func holdLongPolls(w *testbed.World, watched []*pb.Status) (stop func()) {
	ctx, cancel := context.WithCancel(w.Maker.Ctx())
	var polls sync.WaitGroup
	for _, s := range watched {
		polls.Go(func() {
			_, err := w.Maker.API().GetStatus(ctx, &pb.GetStatusRequest{
				Org: "demo", Id: s.GetId(), AfterVersion: new(s.GetVersion()), Timeout: durationpb.New(2 * time.Minute),
			})
			assert.Equal(w.T, codes.Canceled, status.Code(err))
		})
	}
	return func() { cancel(); polls.Wait() }
}

// slowestList lists by each mix of filters, and returns the worst median.
func slowestList(b *testing.B, w *testbed.World) (worst float64) {
	b.Helper()
	for _, u := range []*testbed.User{w.Maker, w.Operator.In("-"), w.Operator.In("platform")} {
		for _, kind := range []pb.Kind{pb.Kind_KIND_UNSPECIFIED, pb.Kind_KIND_PAYMENT, pb.Kind_KIND_RETURN} {
			for _, state := range append(process.States(), pb.State_STATE_UNSPECIFIED) {
				for _, wait := range []pb.Wait{pb.Wait_WAIT_UNSPECIFIED, pb.Wait_WAIT_APPROVAL, pb.Wait_WAIT_COMPLIANCE} {
					took := alone(b, 3, func(context.Context, string) error {
						u.List(&pb.ListRequest{Kind: kind, State: state, Wait: wait})
						return nil
					})
					worst = max(worst, took)
				}
			}
		}
	}
	return worst
}

// BenchmarkSurveys times only the commands that look at all of a full system. With -v it logs the time of each part.
func BenchmarkSurveys(b *testing.B) {
	w := &testbed.World{T: b, Dir: testbed.Dir(cmp.Or(*fullDir, b.TempDir()))}
	_, unfilled := os.Stat(w.File("sluice.db"))
	w.Boot(testbed.SluicePath(b))
	if w.MeetUsers(); unfilled != nil {
		fill(b, w)
	}
	letTimeOutsPass()
	require.Contains(b, w.MustSluice("doctor"), fmt.Sprintf("(%d checked)", *fullWaiting), "the folder was filled otherwise")
	w.Env = []string{"SLUICE_PROGRESS=timed"}
	watch := stopwatch{}
	for _, command := range []string{"doctor", "doctor --all-records", "watch", "replay"} {
		watch.time("sluice-"+strings.ReplaceAll(command, " -", ""), func() { b.Log(w.MustSluice(strings.Fields(command)...)) })
	}
	watch.report(b, "full", nil, "")
}

// letTimeOutsPass waits for those of the last steps, which cost the engine a look each.
func letTimeOutsPass() { time.Sleep(15 * time.Second) }

// BenchmarkFullSystem holds a system with 20,000 waiting payments and a million ended records against an empty one.
func BenchmarkFullSystem(b *testing.B) {
	full := testbed.NewWorld(b)
	waiting := fill(b, full)
	letTimeOutsPass()
	idle := percentOfACore(b, full)

	callsBefore, stop := engineCalls(full), holdLongPolls(full, waiting[len(waiting)-1000:])
	time.Sleep(5 * time.Second)
	watched, calls := percentOfACore(b, full), engineCalls(full)-callsBefore
	stop()

	// Both need a page to list.
	empty := testbed.NewWorld(b)
	follow(b, load.Plan{Callers: 1, Count: 50}, func(ctx context.Context, id string) error {
		_, err := payer(empty, empty.Maker.API(), testbed.NeedsApproval).Start(ctx, id)
		return err
	})
	follow(b, load.Plan{Callers: 1, Count: 50}, payer(empty, empty.Maker.API()).Pay)
	whenEmpty, whenFull, ofOld := stopwatch{}, stopwatch{}, stopwatch{}
	for i := range callRounds {
		for w, watch := range map[*testbed.World]stopwatch{empty: whenEmpty, full: whenFull} {
			timeCalls(w, watch, w.Maker.API(), "")
			watch.time("List", func() { require.Len(b, w.Maker.List(&pb.ListRequest{}), 50) })
			watch.time("List-completed", func() { require.Len(b, w.Maker.List(&pb.ListRequest{State: pb.State_STATE_COMPLETED}), 50) })
			watch.time("List-decidable", func() { require.Len(b, w.Approver.List(&pb.ListRequest{Decidable: true}), 50) })
		}
		timeCalls(full, ofOld, full.Maker.API(), waiting[i].GetId())
	}
	for w, watch := range map[*testbed.World]stopwatch{empty: whenEmpty, full: whenFull} {
		watch["List-slowest-filter"] = []float64{slowestList(b, w)}
		for range 7 {
			timeCommands(w, watch, commands)
		}
		timeCommands(w, watch, surveys)
	}
	whenEmpty.report(b, "empty", whenFull, "full")
	stopwatch{"GetStatus-oldest": ofOld["GetStatus-live"], "Decide-oldest": ofOld["Decide"]}.report(b, "full", nil, "")
	b.Run("resources", func(b *testing.B) {
		b.ReportMetric(peakMB(b, full.WorkerPID), "worker-MB")
		b.ReportMetric(peakMB(b, full.EnginePID), "engine-MB")
		b.ReportMetric(peakMB(b, full.Up.Process.Pid), "server-MB")
		b.ReportMetric(idle, "idle-%core")
		b.ReportMetric(watched, "1000-polls-%core")
		b.ReportMetric(calls, "1000-polls-engine-calls")
		b.ReportMetric(0, "ns/op")
	})
}
