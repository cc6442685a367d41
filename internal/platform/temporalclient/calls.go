package temporalclient

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/google/uuid"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/query/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/taskqueue/v1"
	api "go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

var (
	// ErrUnavailable means that the engine did not answer. The call may still have taken effect.
	ErrUnavailable = errors.New("the engine is unavailable")
	// ErrGone means that the workflow has closed, or does not exist.
	ErrGone = errors.New("the workflow is not running")
	// ErrClosed is the ErrGone of a workflow that is known to have existed.
	ErrClosed = fmt.Errorf("%w: it has closed", ErrGone)
	// ErrNoWorker means that no worker answered a query.
	ErrNoWorker = errors.New("no worker answered")
)

// call makes one request within process.EngineTimeout. These go to the service itself: the SDK's
// client retries an unreachable engine until the deadline, and gives each signal a new request id.
func call[Req, Res any](ctx context.Context, rpc func(context.Context, Req, ...grpc.CallOption) (Res, error), req Req) (Res, error) {
	ctx, cancel := context.WithTimeout(ctx, process.EngineTimeout)
	defer cancel()
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 5 * time.Millisecond
	return backoff.Retry(ctx, func() (Res, error) {
		res, err := rpc(ctx, req)
		if _, busy := errors.AsType[*serviceerror.ResourceExhausted](err); busy || err == nil {
			return res, err
		}
		return res, backoff.Permanent(err)
	}, backoff.WithBackOff(pauses))
}

func translate(err error) error {
	if err == nil {
		return nil
	}
	if _, gone := errors.AsType[*serviceerror.NotFound](err); gone {
		return ErrGone
	}
	return fmt.Errorf("%w: %s", ErrUnavailable, err.Error())
}

func execution(s *pb.Status) *common.WorkflowExecution {
	return &common.WorkflowExecution{WorkflowId: process.WorkflowID(s)}
}

// Start makes sure that the workflow of a status has been started.
func (e *Client) Start(ctx context.Context, s *pb.Status) error {
	_, err := e.start(ctx, s)
	return err
}

func (e *Client) start(ctx context.Context, s *pb.Status) (existed bool, err error) {
	input, err := e.converters.Data.ToPayloads(s)
	if err != nil {
		return false, err
	}
	defer e.worked.Store(true)
	_, err = call(ctx, e.SDK.WorkflowService().StartWorkflowExecution, &api.StartWorkflowExecutionRequest{
		Namespace:             e.namespace,
		WorkflowId:            process.WorkflowID(s),
		WorkflowType:          &common.WorkflowType{Name: process.TraitsOf(s).Workflow},
		TaskQueue:             &taskqueue.TaskQueue{Name: process.TaskQueueOf(s), Kind: enums.TASK_QUEUE_KIND_NORMAL},
		Input:                 input,
		Header:                traced(ctx),
		RequestId:             uuid.NewString(),
		WorkflowIdReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
	})
	if _, exists := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err); exists {
		return true, nil
	}
	return false, translate(err)
}

// Signal hands a decision to the workflow. Sent again, it adds nothing to the history.
func (e *Client) Signal(ctx context.Context, s *pb.Status, d *pb.Decision) error {
	input, err := e.converters.Data.ToPayloads(d)
	if err != nil {
		return err
	}
	return e.signal(ctx, s, process.DecideSignal, process.ActorKey(d.GetActor())+"\n"+d.GetDecisionId(), input)
}

// Wake tells a batch that decisions are stored for its items. Sent again for one version, it adds nothing to the history.
func (e *Client) Wake(ctx context.Context, s *pb.Status) error {
	return e.signal(ctx, s, process.WakeSignal, fmt.Sprint(s.GetVersion()), nil)
}

func (e *Client) signal(ctx context.Context, s *pb.Status, name, id string, input *common.Payloads) error {
	defer e.worked.Store(true)
	_, err := call(ctx, e.SDK.WorkflowService().SignalWorkflowExecution, &api.SignalWorkflowExecutionRequest{
		Namespace:         e.namespace,
		WorkflowExecution: execution(s),
		SignalName:        name,
		Input:             input,
		Header:            traced(ctx),
		RequestId:         uuid.NewSHA1(uuid.Nil, []byte(id)).String(),
	})
	return translate(err)
}

// Query asks a worker for the status. The answer reflects every signal that was accepted before.
func (e *Client) Query(ctx context.Context, s *pb.Status) (*pb.Status, error) {
	// A terminated workflow would answer, and look healthy.
	return e.query(ctx, s, enums.QUERY_REJECT_CONDITION_NOT_OPEN)
}

// LastStatus is Query for a workflow that may have closed.
func (e *Client) LastStatus(ctx context.Context, s *pb.Status) (*pb.Status, error) {
	return e.query(ctx, s, enums.QUERY_REJECT_CONDITION_NONE)
}

func (e *Client) query(ctx context.Context, s *pb.Status, reject enums.QueryRejectCondition) (*pb.Status, error) {
	res, err := call(ctx, e.SDK.WorkflowService().QueryWorkflow, &api.QueryWorkflowRequest{
		Namespace:            e.namespace,
		Execution:            execution(s),
		Query:                &query.WorkflowQuery{QueryType: process.StatusQuery},
		QueryRejectCondition: reject,
	})
	if failed, ok := errors.AsType[*serviceerror.QueryFailed](err); ok {
		cause := failed.Message
		if failed.Failure != nil {
			cause = e.message(failed.Failure)
		}
		return nil, QueryFailure{Diagnose(cause)}
	}
	switch code := serviceerror.ToStatus(err).Code(); {
	case code == codes.Unavailable || code == codes.NotFound:
		return nil, translate(err)
	case err != nil:
		return nil, ErrNoWorker
	case goesOn(res.GetQueryRejected().GetStatus()):
		return e.query(ctx, s, reject)
	case res.GetQueryRejected() != nil:
		return nil, ErrClosed
	}
	live := &pb.Status{}
	if err := e.converters.Data.FromPayloads(res.GetQueryResult(), live); err != nil {
		return nil, QueryFailure{"this server cannot read the worker's answer: " + err.Error()}
	}
	return live, nil
}

// Ping reports whether the engine serves the namespace.
func (e *Client) Ping(ctx context.Context) error {
	_, err := call(ctx, e.SDK.WorkflowService().DescribeNamespace, &api.DescribeNamespaceRequest{Namespace: e.namespace})
	return translate(err)
}
