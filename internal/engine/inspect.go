package engine

import (
	"context"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	api "go.temporal.io/api/workflowservice/v1"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Retry describes a step that has failed at least once.
type Retry struct {
	Attempt   int32
	LastError string
}

// Retrying reports on the workflow's current step, which the workflow itself cannot see between attempts.
func (e *Engine) Retrying(ctx context.Context, s *pb.Status) (Retry, error) {
	res, err := call(ctx, e.SDK.WorkflowService().DescribeWorkflowExecution,
		&api.DescribeWorkflowExecutionRequest{Namespace: e.namespace, Execution: execution(s)})
	for _, step := range res.GetPendingActivities() {
		failure := step.GetLastFailure()
		switch {
		case failure == nil || step.GetState() == enums.PENDING_ACTIVITY_STATE_CANCEL_REQUESTED:
		case failure.GetTimeoutFailureInfo() != nil:
			return Retry{step.GetAttempt(), "the attempt timed out"}, nil
		default:
			return Retry{step.GetAttempt(), failure.GetMessage()}, nil
		}
	}
	return Retry{}, translate(err)
}

// Aborted lists the ids of workflows that have closed since a time without running to their end.
func (e *Engine) Aborted(ctx context.Context, since time.Time) (ids []string, err error) {
	req := &api.ListWorkflowExecutionsRequest{
		Namespace: e.namespace,
		Query: fmt.Sprintf(`ExecutionStatus IN ('Terminated', 'Failed', 'TimedOut', 'Canceled') AND CloseTime > '%s'`,
			since.UTC().Format(time.RFC3339)),
	}
	for {
		res, err := call(ctx, e.SDK.WorkflowService().ListWorkflowExecutions, req)
		if err != nil {
			return nil, translate(err)
		}
		for _, info := range res.GetExecutions() {
			ids = append(ids, info.GetExecution().GetWorkflowId())
		}
		if req.NextPageToken = res.GetNextPageToken(); len(req.GetNextPageToken()) == 0 {
			return ids, nil
		}
	}
}
