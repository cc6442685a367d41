package temporalclient

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/failure/v1"
	"go.temporal.io/api/history/v1"
	api "go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Health is what the engine knows of a running workflow, and the workflow itself cannot see.
type Health struct {
	// Attempt and LastError describe the current step, once it has failed.
	Attempt   int32
	LastError string
	// Stuck says why its workflow tasks fail, if they do. Temporal retries those for ever.
	Stuck string
}

// Inspect reports on a workflow without the help of a worker. It returns ErrGone for one that is not running.
func (e *Client) Inspect(ctx context.Context, s *pb.Status) (health Health, err error) {
	res, err := call(ctx, e.SDK.WorkflowService().DescribeWorkflowExecution,
		&api.DescribeWorkflowExecutionRequest{Namespace: e.namespace, Execution: execution(s)})
	if err != nil {
		return health, translate(err)
	}
	if !goesOn(res.GetWorkflowExecutionInfo().GetStatus()) {
		return health, ErrClosed
	}
	for _, step := range res.GetPendingActivities() {
		if step.GetLastFailure() != nil && step.GetState() != enums.PENDING_ACTIVITY_STATE_CANCEL_REQUESTED {
			health.Attempt, health.LastError = step.GetAttempt(), e.message(step.GetLastFailure())
		}
	}
	// A task that is tried again may only have lost its worker. The history tells.
	if res.GetPendingWorkflowTask() != nil {
		health.Stuck, err = e.lastTaskFailure(ctx, s)
	}
	return health, err
}

func (e *Client) message(f *failure.Failure) string {
	if f.GetTimeoutFailureInfo() != nil {
		return "the attempt timed out"
	}
	err := e.converters.Failure.FailureToError(f)
	if application, ok := err.(*temporal.ApplicationError); ok { //nolint:errorlint // its cause's message would say less
		return application.Message()
	}
	return err.Error()
}

// lastTaskFailure reads the history backwards to the last workflow task that worked.
func (e *Client) lastTaskFailure(ctx context.Context, s *pb.Status) (string, error) {
	req := &api.GetWorkflowExecutionHistoryReverseRequest{Namespace: e.namespace, Execution: execution(s), MaximumPageSize: 50}
	for {
		res, err := call(ctx, e.SDK.WorkflowService().GetWorkflowExecutionHistoryReverse, req)
		if err != nil {
			return "", translate(err)
		}
		for _, event := range res.GetHistory().GetEvents() {
			if event.GetEventType() == enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED {
				return "", nil
			}
			failed := event.GetWorkflowTaskFailedEventAttributes()
			if failed.GetFailure() != nil && failed.GetCause() != enums.WORKFLOW_TASK_FAILED_CAUSE_UNHANDLED_COMMAND {
				return Diagnose(e.message(failed.GetFailure())), nil
			}
		}
		if req.NextPageToken = res.GetNextPageToken(); len(req.GetNextPageToken()) == 0 {
			return "", nil
		}
	}
}

// Diagnose puts a name to the message of a failed workflow task.
func Diagnose(message string) string {
	name := "the workflow task fails"
	switch {
	case strings.Contains(message, "TMPRL1100"):
		name = "non-determinism"
	case strings.Contains(message, "TMPRL1101"):
		name = "deadlock"
	}
	// The SDK goes on to print whole events.
	return name + ": " + process.Tidy(message, 300)
}

// History returns a workflow's events so far, encrypted as they are stored.
func (e *Client) History(ctx context.Context, s *pb.Status) (*history.History, error) {
	return e.history(ctx, process.WorkflowID(s))
}

func (e *Client) history(ctx context.Context, workflowID string) (*history.History, error) {
	all := &history.History{}
	req := &api.GetWorkflowExecutionHistoryRequest{Namespace: e.namespace, Execution: &common.WorkflowExecution{WorkflowId: workflowID}}
	for {
		res, err := call(ctx, e.SDK.WorkflowService().GetWorkflowExecutionHistory, req)
		if err != nil {
			return nil, translate(err)
		}
		all.Events = append(all.Events, res.GetHistory().GetEvents()...)
		if req.NextPageToken = res.GetNextPageToken(); len(req.GetNextPageToken()) == 0 {
			return all, nil
		}
	}
}

// PingWorker runs a workflow that does nothing. Temporal's list of pollers keeps a dead worker for minutes.
func (e *Client) PingWorker(ctx context.Context, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	run, err := e.SDK.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: process.PingWorkflow + "-" + uuid.NewString(), TaskQueue: process.TaskQueue,
		WorkflowExecutionTimeout: timeout, WorkflowTaskTimeout: time.Second,
	}, process.PingWorkflow)
	if err != nil {
		return translate(err)
	}
	if err := run.Get(ctx, nil); err != nil {
		return ErrNoWorker
	}
	return nil
}

// QueryFailure is the ErrNoWorker of a worker that tried to answer, and could not replay the history.
type QueryFailure struct{ Cause string }

func (f QueryFailure) Error() string { return f.Cause }

// Is makes it an ErrNoWorker.
func (QueryFailure) Is(target error) bool { return errors.Is(target, ErrNoWorker) }
