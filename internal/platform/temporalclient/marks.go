package temporalclient

import (
	"context"
	"errors"
	"fmt"
	"time"

	retry "github.com/cenkalti/backoff/v5"
	"github.com/google/uuid"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/taskqueue/v1"
	api "go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/sluice-gateway/sluice/internal/platform/progress"
	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// OlderEngine begins the cause of a stop for which Temporal is the one that was restored.
const OlderEngine = "Temporal is older"

// A mark ties the database and Temporal to one moment. In Temporal it is a workflow that no worker runs, and in
// the database its number. The next is opened, then stored, and only then is the last closed. So whatever crashes
// or races, the stored mark is open: a closed one shows an older database, and a missing one an older Temporal.
const (
	markName = "sluice-mark"
	// Workflows with this attribute are left out of every list that does not ask for it.
	division = "TemporalNamespaceDivision"
)

func markID(number int64) string { return fmt.Sprint(markName, "-", number) }

func (e *Client) openMark(ctx context.Context, number int64) error {
	hidden, err := converter.GetDefaultDataConverter().ToPayload(markName)
	if err != nil {
		return err
	}
	_, err = call(ctx, e.SDK.WorkflowService().StartWorkflowExecution, &api.StartWorkflowExecutionRequest{
		Namespace:             e.namespace,
		WorkflowId:            markID(number),
		WorkflowType:          &common.WorkflowType{Name: markName},
		TaskQueue:             &taskqueue.TaskQueue{Name: markName, Kind: enums.TASK_QUEUE_KIND_NORMAL},
		SearchAttributes:      &common.SearchAttributes{IndexedFields: map[string]*common.Payload{division: hidden}},
		RequestId:             uuid.NewString(),
		WorkflowIdReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		// It is closed by then, and so leaves no task in a queue that nobody reads.
		WorkflowStartDelay: durationpb.New(10 * idleMarkEvery),
	})
	if _, exists := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err); exists {
		return nil
	}
	return translate(err)
}

func (e *Client) closeMark(ctx context.Context, number int64) error {
	return e.Terminate(ctx, markID(number), "the next mark is set")
}

// checkMark stores a stop if Temporal does not hold the database's mark open.
func (e *Client) checkMark(ctx context.Context, db *store.DB) (store.Mark, error) {
	mark, err := db.Mark(ctx)
	if err != nil {
		return mark, err
	}
	since := "its last mark, of " + mark.SetAt.UTC().Format(time.RFC3339)
	if mark.Number == 0 {
		since = "its beginning"
	}
	switch found, err := e.Describe(ctx, markID(mark.Number)); {
	case errors.Is(err, ErrGone) && mark.Number == 0:
		return mark, nil
	case errors.Is(err, ErrGone):
		return mark, db.StopAtMark(ctx, mark, OlderEngine+", or has forgotten what the database holds: "+since)
	case err == nil && !found.Running:
		return mark, db.StopAtMark(ctx, mark, "the database is older, and Temporal has gone on from "+since)
	default:
		return mark, err
	}
}

func (e *Client) nextMark(ctx context.Context, db *store.DB, last store.Mark) (err error) {
	if last.Number == 0 {
		// Once closed, it shows up a backup from before the first mark.
		err = e.openMark(ctx, 0)
	} else {
		// A crash may have left it open.
		err = e.closeMark(ctx, last.Number-1)
	}
	if err != nil {
		return err
	}
	next := store.Mark{Number: last.Number + 1, SetAt: time.Now()}
	if err := e.openMark(ctx, next.Number); err != nil {
		return err
	}
	if err := db.Write(ctx, func(tx store.Tx) error { return tx.SetMark(ctx, next) }); err != nil {
		return err
	}
	return e.closeMark(ctx, last.Number)
}

// Resume ends a stop. It closes every mark, and goes on from a number that no backup of either store has used.
func (e *Client) Resume(ctx context.Context, db *store.DB, by, report string) error {
	open, err := e.list(ctx, fmt.Sprintf(`%s = '%s' AND ExecutionStatus = 'Running'`, division, markName), 0)
	if err != nil {
		return err
	}
	for _, mark := range open {
		if err := e.Terminate(ctx, mark.ID, "the stores were mended"); err != nil {
			return err
		}
	}
	last, err := db.Mark(ctx)
	if err != nil {
		return err
	}
	now := time.Now()
	next := store.Mark{Number: max(now.UnixMicro(), last.Number+1), SetAt: now}
	if err := e.openMark(ctx, next.Number); err != nil {
		return err
	}
	return db.LiftStop(ctx, next, by, report)
}

// AwaitList returns once the engine's list, which lags, shows what has happened so far. It waits for a mark to appear
// there, and then for a second: a workflow that ends meanwhile may be listed only with its end.
func (e *Client) AwaitList(ctx context.Context) error {
	defer progress.Begin(ctx, "Waiting for Temporal's list of workflows").End()
	for range 2 {
		// No database holds a number below zero.
		number := -time.Now().UnixMicro()
		if err := e.openMark(ctx, number); err != nil {
			return err
		}
		if err := e.closeMark(ctx, number); err != nil {
			return err
		}
		if _, err := retry.Retry(ctx, func() (struct{}, error) {
			listed, err := e.list(ctx, fmt.Sprintf(`%s = '%s' AND WorkflowId = '%s'`, division, markName, markID(number)), 1)
			if err == nil && len(listed) == 0 {
				err = errors.New("the list of workflows in Temporal is over a minute behind")
			}
			return struct{}{}, err
		}, retry.WithBackOff(retry.NewConstantBackOff(100*time.Millisecond)), retry.WithMaxElapsedTime(time.Minute)); err != nil {
			return err
		}
	}
	return nil
}
