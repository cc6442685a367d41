package temporalclient

import (
	"context"
	"errors"
	"fmt"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	// idleMarkEvery covers what workers do by themselves, such as at a deadline.
	idleMarkEvery = time.Minute
	// surveyed is how many of the latest open workflows, and of the latest ended ones, Survey looks at.
	surveyed = 100
)

// Stopped returns store.ErrStopped while a stop that this client has seen is in force. Otherwise it costs nothing.
func (e *Client) Stopped(ctx context.Context, db *store.DB) error {
	if !e.stopped.Load() {
		return nil
	}
	return e.readStop(ctx, db)
}

func (e *Client) readStop(ctx context.Context, db *store.DB) error {
	err := store.Stopped(ctx, db)
	if err == nil || errors.Is(err, store.ErrStopped) {
		e.stopped.Store(err != nil)
	}
	return err
}

// KeepInStep checks that the database and Temporal are from one moment, and sets a new mark if there has been work.
// If they are not, it stores a stop, and returns store.ErrStopped.
func (e *Client) KeepInStep(ctx context.Context, db *store.DB) error {
	mark, err := e.agree(ctx, db)
	if err != nil || !e.worked.Swap(false) && time.Since(mark.SetAt) < idleMarkEvery {
		return err
	}
	if err = e.nextMark(ctx, db, mark); err != nil {
		e.worked.Store(true)
	}
	return err
}

func (e *Client) agree(ctx context.Context, db *store.DB) (store.Mark, error) {
	mark, err := e.checkMark(ctx, db)
	if err != nil {
		return mark, err
	}
	return mark, e.readStop(ctx, db)
}

// Survey checks the mark, and then that the database knows of the latest workflows, which finds a backup that was
// taken since the last mark. It answers as KeepInStep does.
func (e *Client) Survey(ctx context.Context, db *store.DB) error {
	if _, err := e.agree(ctx, db); err != nil {
		return err
	}
	for _, status := range []string{"Running", "Completed"} {
		latest, err := e.list(ctx, fmt.Sprintf(`ExecutionStatus = '%s'`, status), surveyed)
		if err != nil {
			return err
		}
		for _, w := range latest {
			if err := witness(ctx, db, w); err != nil {
				return err
			}
		}
	}
	return e.readStop(ctx, db)
}

// ConfirmLoss returns nil if an open process's workflow is not running for another reason than a restore.
func (e *Client) ConfirmLoss(ctx context.Context, db *store.DB, s *pb.Status) error {
	w, err := e.Describe(ctx, process.WorkflowID(s))
	if err == nil {
		err = witness(ctx, db, w)
	}
	if err == nil || errors.Is(err, ErrGone) {
		_, err = e.agree(ctx, db)
	}
	return err
}

// witness stores a stop if a workflow shows that the database has lost something. A claim is stored before its
// workflow starts, and the final record before that completes.
func witness(ctx context.Context, db *store.DB, w Workflow) error {
	if !w.IsProcess {
		return nil
	}
	record, err := db.Record(ctx, process.ParseWorkflowID(w.ID))
	_, damaged := errors.AsType[*store.DamageError](err)
	switch {
	case damaged:
		return nil
	case errors.Is(err, store.ErrNotFound):
		return db.StopFor(ctx, w.Changed, "the database is older, and has no claim for the workflow "+w.ID)
	case err == nil && w.Completed && w.ID == process.WorkflowID(record.Status) && !process.Ended(record.Status):
		return db.StopFor(ctx, w.Changed, "the database is older, and does not know that the workflow "+w.ID+" has ended")
	default:
		return err
	}
}

// StartNew is Start for a claim that has just been made. If an earlier claim has started the workflow, the
// database has lost that one: the new claim is dropped, and sends stop.
func (e *Client) StartNew(ctx context.Context, db *store.DB, s *pb.Status) error {
	existed, err := e.start(ctx, s)
	if err != nil || !existed {
		return err
	}
	story, err := e.Story(ctx, process.WorkflowID(s))
	if err != nil || story.Input.GetStartedAt().AsTime().Equal(s.GetStartedAt().AsTime()) {
		return err
	}
	if err := db.StopFor(ctx, time.Now(), "the database is older, and had no claim for the workflow "+process.WorkflowID(s)); err != nil {
		return err
	}
	if err := db.Unclaim(ctx, s); err != nil {
		return err
	}
	return e.readStop(ctx, db)
}
