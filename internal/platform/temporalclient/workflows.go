package temporalclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflow/v1"
	api "go.temporal.io/api/workflowservice/v1"

	"github.com/sluice-gateway/sluice/internal/platform/progress"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Workflow is what the engine tells of a workflow without its history.
type Workflow struct {
	ID                            string
	IsProcess, Running, Completed bool
	// Changed is when it closed, or else when it started.
	Changed time.Time
}

func workflowOf(info *workflow.WorkflowExecutionInfo) Workflow {
	return Workflow{
		ID: info.GetExecution().GetWorkflowId(),
		IsProcess: info.GetTaskQueue() == process.TaskQueue && strings.HasPrefix(info.GetType().GetName(), process.CustomWorkflows) ||
			slices.ContainsFunc(process.Kinds(), func(k process.Kind) bool {
				return info.GetType().GetName() == k.Traits().Workflow && info.GetTaskQueue() == cmp.Or(k.Traits().TaskQueue, process.TaskQueue)
			}),
		Running:   goesOn(info.GetStatus()),
		Completed: info.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_COMPLETED,
		Changed:   cmp.Or(info.GetCloseTime(), info.GetStartTime()).AsTime(),
	}
}

// goesOn counts a run that has just handed over to the next, which a call can meet.
func goesOn(status enums.WorkflowExecutionStatus) bool {
	return status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING || status == enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW
}

// Describe returns ErrGone for a workflow that does not exist.
func (e *Client) Describe(ctx context.Context, id string) (Workflow, error) {
	res, err := call(ctx, e.SDK.WorkflowService().DescribeWorkflowExecution,
		&api.DescribeWorkflowExecutionRequest{Namespace: e.namespace, Execution: &common.WorkflowExecution{WorkflowId: id}})
	return workflowOf(res.GetWorkflowExecutionInfo()), translate(err)
}

// list returns the latest workflows that fit a query, or all of them for a limit of 0.
func (e *Client) list(ctx context.Context, query string, limit int32) (all []Workflow, err error) {
	req := &api.ListWorkflowExecutionsRequest{Namespace: e.namespace, Query: query, PageSize: limit}
	for {
		res, err := call(ctx, e.SDK.WorkflowService().ListWorkflowExecutions, req)
		if err != nil {
			return nil, translate(err)
		}
		for _, info := range res.GetExecutions() {
			all = append(all, workflowOf(info))
		}
		if req.NextPageToken = res.GetNextPageToken(); len(req.GetNextPageToken()) == 0 || limit > 0 {
			return all, nil
		}
	}
}

func closedSince(t time.Time) string {
	return fmt.Sprintf(`CloseTime > '%s'`, t.UTC().Format(time.RFC3339))
}

// Aborted lists the ids of workflows that have closed since a time without running to their end.
func (e *Client) Aborted(ctx context.Context, since time.Time) (ids []string, err error) {
	aborted, err := e.list(ctx, `ExecutionStatus IN ('Terminated', 'Failed', 'TimedOut', 'Canceled') AND `+closedSince(since), 0)
	for _, w := range aborted {
		ids = append(ids, w.ID)
	}
	return ids, err
}

// Untroubled is the set of running workflows in which the engine's list shows nothing odd. The list lags, and tells of
// failing tasks only after several in a row. One that was reset is left out, as it may be at steps that its record is past.
func (e *Client) Untroubled(ctx context.Context) (map[string]bool, error) {
	defer progress.Begin(ctx, "Listing workflows").End()
	running, err := e.list(ctx, `ExecutionStatus = 'Running' AND TemporalReportedProblems IS NULL`, 0)
	if err != nil {
		return nil, err
	}
	aborted, err := e.Aborted(ctx, time.Unix(0, 0))
	if err != nil {
		return nil, err
	}
	ids := make(map[string]bool, len(running))
	for _, w := range running {
		ids[w.ID] = true
	}
	for _, id := range aborted {
		delete(ids, id)
	}
	return ids, nil
}

// ActiveSince lists the processes' workflows that are running, or have closed since a time.
func (e *Client) ActiveSince(ctx context.Context, since time.Time) ([]Workflow, error) {
	all, err := e.list(ctx, `ExecutionStatus = 'Running' OR `+closedSince(since), 0)
	return slices.DeleteFunc(all, func(w Workflow) bool { return !w.IsProcess }), err
}

// Retention is how long the engine keeps a closed workflow.
func (e *Client) Retention(ctx context.Context) (time.Duration, error) {
	res, err := call(ctx, e.SDK.WorkflowService().DescribeNamespace, &api.DescribeNamespaceRequest{Namespace: e.namespace})
	return res.GetConfig().GetWorkflowExecutionRetentionTtl().AsDuration(), translate(err)
}

// Terminate makes sure that a workflow is not running.
func (e *Client) Terminate(ctx context.Context, id, reason string) error {
	_, err := call(ctx, e.SDK.WorkflowService().TerminateWorkflowExecution, &api.TerminateWorkflowExecutionRequest{
		Namespace: e.namespace, WorkflowExecution: &common.WorkflowExecution{WorkflowId: id}, Reason: reason,
	})
	if err = translate(err); errors.Is(err, ErrGone) {
		return nil
	}
	return err
}
