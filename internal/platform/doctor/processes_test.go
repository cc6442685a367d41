package doctor_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/failure/v1"
	"go.temporal.io/api/taskqueue/v1"
	api "go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/platform/doctor"
	"github.com/sluice-gateway/sluice/internal/platform/progress"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestWhichRecordsAreQuiet(t *testing.T) {
	now := time.Now()
	isQuiet := func(change func(*store.Record)) bool {
		r := store.Record{Started: true, Status: &pb.Status{Kind: pb.Kind_KIND_PAYMENT, Process: &pb.Status_Payment{Payment: &pb.Payment{}}}}
		process.OpenWait(r.Status, &pb.OpenWait{Kind: pb.Wait_WAIT_APPROVAL, Deadline: timestamppb.New(now.Add(time.Hour))}, 0, now)
		change(&r)
		return doctor.Quiet(r, now)
	}
	assert.True(t, isQuiet(func(*store.Record) {}))
	assert.True(t, isQuiet(func(r *store.Record) { r.Wait.Deadline = nil }))
	assert.True(t, isQuiet(func(r *store.Record) { r.Decisions = []*pb.Decision{{Outcome: process.Applied}} }))
	for name, change := range map[string]func(*store.Record){
		"at a step":          func(r *store.Record) { process.CloseCurrent(r.Status, now) },
		"past its deadline":  func(r *store.Record) { r.Wait.Deadline = timestamppb.New(now) },
		"a pending decision": func(r *store.Record) { r.Decisions = []*pb.Decision{{Outcome: process.Pending}} },
		"trying for funds":   func(r *store.Record) { process.AwaitFunds(r.Status, now) },
		"a batch":            func(r *store.Record) { r.Kind, r.Process = pb.Kind_KIND_BATCH, &pb.Status_Batch{Batch: &pb.Batch{}} },
		"set apart":          func(r *store.Record) { r.InBatch = &pb.InBatch{Apart: true} },
		"recovered":          func(r *store.Record) { r.Recoveries = 1 },
		"not started":        func(r *store.Record) { r.Started = false },
	} {
		assert.False(t, isQuiet(change), name)
	}
}

// clinic is a stack whose payments all wait for approval.
type clinic struct {
	*testbed.World
	db       *store.DB
	temporal *temporalclient.Client
	waiting  map[string]*pb.Status
}

func newClinic(t *testing.T, ids ...string) *clinic {
	t.Helper()
	w := testbed.NewWorld(t)
	db, err := store.OpenSQLite(w.File("sluice.db"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	c := &clinic{w, db, w.Engine(), map[string]*pb.Status{}}
	for _, id := range ids {
		w.Maker.Pay(id, testbed.NeedsApproval)
		c.waiting[id] = w.Maker.AwaitWait(id, pb.Wait_WAIT_APPROVAL)
	}
	testbed.Eventually(t, "the records and the list have them", func() bool {
		listed, err := c.temporal.Untroubled(t.Context())
		require.NoError(t, err)
		return len(w.Maker.List(&pb.ListRequest{Wait: pb.Wait_WAIT_APPROVAL})) == len(ids) &&
			!slices.ContainsFunc(ids, func(id string) bool { return !listed["demo/"+id] })
	})
	return c
}

// examine returns the findings about processes, and the progress that was shown.
func (c *clinic) examine(o doctor.Options) (found []string, shown string) {
	c.T.Helper()
	var screen strings.Builder
	ctx, stop := context.WithCancel(c.T.Context())
	defer stop()
	ctx, _ = progress.Show(ctx, &screen, progress.Timed)
	report, err := doctor.Examine(ctx, c.db, c.temporal, o)
	require.NoError(c.T, err)
	for _, f := range report.Findings {
		if f.Reference != "" {
			found = append(found, string(f.Check)+": "+f.Subject)
		}
	}
	return found, screen.String()
}

// failTasks stands in for a worker with bad code. Something other than a stored decision has given the workflow a task.
func (c *clinic) failTasks(id string, times int) {
	c.T.Helper()
	ctx, cancel := context.WithTimeout(c.T.Context(), testbed.Patience)
	defer cancel()
	service := c.temporal.SDK.WorkflowService()
	require.NoError(c.T, c.temporal.SDK.CancelWorkflow(ctx, "demo/"+id, ""))
	for times > 0 {
		task, err := service.PollWorkflowTaskQueue(ctx, &api.PollWorkflowTaskQueueRequest{
			Namespace: client.DefaultNamespace, TaskQueue: &taskqueue.TaskQueue{Name: process.TaskQueue},
		})
		require.NoError(c.T, err)
		if task.GetWorkflowExecution().GetWorkflowId() != "demo/"+id {
			continue
		}
		_, err = service.RespondWorkflowTaskFailed(ctx, &api.RespondWorkflowTaskFailedRequest{
			Namespace: client.DefaultNamespace, TaskToken: task.GetTaskToken(),
			Cause: enums.WORKFLOW_TASK_FAILED_CAUSE_NON_DETERMINISTIC_ERROR, Failure: &failure.Failure{Message: "TMPRL1100"},
		})
		require.NoError(c.T, err)
		times--
	}
}

func TestOnlyTheOddOnesOutAreAskedAbout(t *testing.T) {
	doctor.TrustEveryWait(t)
	c := newClinic(t, "healthy", "deleted", "reset")
	_, shown := c.examine(doctor.Options{})
	assert.Contains(t, shown, "Asking about processes (took")
	_, shown = c.examine(doctor.Options{AskEach: true})
	assert.Contains(t, shown, "Asking about processes: 3 of 3 (took")

	c.Forget(c.waiting["deleted"])
	const firstTaskCompleted = 4
	_, err := c.temporal.SDK.ResetWorkflowExecution(t.Context(), &api.ResetWorkflowExecutionRequest{
		Namespace: client.DefaultNamespace, WorkflowExecution: &common.WorkflowExecution{WorkflowId: "demo/reset"},
		WorkflowTaskFinishEventId: firstTaskCompleted,
	})
	require.NoError(t, err)
	testbed.Eventually(t, "the list has the new run", func() bool {
		runs, err := c.temporal.SDK.ListWorkflow(t.Context(), &api.ListWorkflowExecutionsRequest{Query: `WorkflowId = 'demo/reset'`})
		return err == nil && len(runs.GetExecutions()) == 2
	})
	testbed.Eventually(t, "both are asked about", func() bool {
		found, shown := c.examine(doctor.Options{})
		return slices.Equal(found, []string{"no workflow: demo/deleted"}) && strings.Contains(shown, "Asking about processes: 2 of 2 (took")
	})
}

func TestATaskThatFailsBehindAQuietRecordIsFound(t *testing.T) {
	c := newClinic(t, "healthy", "once", "often")
	defer c.WithoutWorker()()
	c.failTasks("often", 5)
	c.failTasks("once", 1)
	found, _ := c.examine(doctor.Options{})
	assert.Equal(t, []string{"stuck: demo/often", "stuck: demo/once"}, found, "the latest waits are asked about")

	doctor.TrustEveryWait(t)
	testbed.Eventually(t, "the list tells of it", func() bool {
		found, _ = c.examine(doctor.Options{})
		return slices.Contains(found, "stuck: demo/often")
	})
}

func TestDamageIsFoundOnceAndInEndedRecordsToo(t *testing.T) {
	c := newClinic(t, "open")
	for _, id := range []string{"amount", "decision", "garbage", "healthy", "renamed"} {
		c.Maker.Pay(id, testbed.Memo(id))
		c.Maker.AwaitEnd(id, process.Completed)
		c.History(c.Maker.Status(id))
	}
	c.Exec("sluice.db", `UPDATE processes SET status = x'ffffff' WHERE id IN ('open', 'garbage');
		UPDATE processes SET status = CAST(replace(status, '100.00', '1x0.00') AS BLOB) WHERE id = 'amount';
		UPDATE processes SET id = 'other' WHERE id = 'renamed';
		INSERT INTO decisions (reference, actor, id, stamped_at, pending, undelivered, decision)
			SELECT reference, 'a', 'd', 1, FALSE, FALSE, x'' FROM processes WHERE id IN ('decision', 'garbage')`)

	found, _ := c.examine(doctor.Options{})
	assert.Equal(t, []string{
		"damaged record: demo/amount", "damaged record: demo/decision", "damaged record: demo/garbage",
		"damaged record: demo/open", "damaged record: demo/other",
	}, found)
	all, _ := c.examine(doctor.Options{AllRecords: true})
	assert.Equal(t, found, all)
}
