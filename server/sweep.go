package server

import (
	"context"
	"errors"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	sweepEvery = 2 * time.Second
	// sweepBatch counts only what was finished, so that items which keep failing cannot fill it.
	sweepBatch = 200
	// Temporal's list of workflows lags behind them.
	visibilityLag = time.Minute
	// An item that keeps failing is logged this often.
	warnOfItemGap = time.Minute
)

// sweeper finishes what a crash or an outage interrupted, and notices terminated workflows.
// Every part is idempotent, so all servers sweep.
type sweeper struct {
	*Server
	abortedSince time.Time
	surveyed     bool
	// warned holds the items that have been logged since warnedSince.
	warned      map[string]bool
	warnedSince time.Time
}

func (s *Server) sweep(ctx context.Context) {
	w := &sweeper{Server: s, abortedSince: time.Unix(0, 0)}
	for ticker := time.Tick(sweepEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker:
		}
		if err := w.round(ctx, time.Now()); err != nil && ctx.Err() == nil {
			s.log.WarnContext(ctx, "sweep failed, and will run again", "error", err)
		}
	}
}

func (w *sweeper) round(ctx context.Context, now time.Time) error {
	if now.Sub(w.warnedSince) > warnOfItemGap {
		w.warned, w.warnedSince = map[string]bool{}, now
	}
	if err := w.keepInStep(ctx); errors.Is(err, store.ErrStopped) {
		w.warn(ctx, "", "the sweep waits for an operator", err)
		return nil
	} else if err != nil {
		return err
	}
	// Anything younger may still be in the hands of the call that stored it.
	settled := now.Add(-process.EngineTimeout)
	listing, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	unstarted, errUnstarted := w.db.Unstarted(listing, settled)
	owed, errOwed := w.db.OwedDecisions(listing, settled)
	errPositions := w.db.FillPositions(listing)

	_, errStarts := sweepEach(ctx, w, unstarted, sweepBatch, w.finishStart)
	_, errDecisions := sweepEach(ctx, w, owed, sweepBatch, w.finishDecisions)
	return errors.Join(errUnstarted, errOwed, errPositions, errStarts, errDecisions, w.recoverAborted(ctx, now))
}

// keepInStep surveys once more than the start did, when an engine that had crashed has caught up with its list.
func (w *sweeper) keepInStep(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*callTimeout)
	defer cancel()
	if !w.surveyed {
		if err := w.temporal.Survey(ctx, w.db); err != nil {
			return err
		}
		w.surveyed = true
	}
	return w.temporal.KeepInStep(ctx, w.db)
}

// sweepEach passes over an item that fails, unless the database or the engine is down for all. It reports
// whether nothing is left that another try could finish.
func sweepEach[Item ~string](ctx context.Context, w *sweeper, items []Item, limit int, finish func(context.Context, Item) error) (bool, error) {
	all := true
	for _, item := range items {
		if limit == 0 {
			return false, nil
		}
		bounded, cancel := context.WithTimeout(ctx, 2*callTimeout)
		err := finish(bounded, item)
		cancel()
		if err == nil {
			limit--
			continue
		}
		if _, damaged := errors.AsType[*store.DamageError](err); !damaged {
			if all = false; w.Ready(ctx) != nil {
				return false, err
			}
		}
		w.warn(ctx, string(item), "the sweep passes over "+string(item), err)
	}
	return all, nil
}

func (w *sweeper) warn(ctx context.Context, item, message string, err error) {
	if !w.warned[item] {
		w.warned[item] = true
		w.log.ErrorContext(ctx, message, "error", err)
	}
}

func (s *Server) finishStart(ctx context.Context, reference process.Reference) error {
	record, err := s.db.RecordByReference(ctx, reference)
	if err != nil {
		return err
	}
	if err := s.temporal.Launch(ctx, record); err != nil {
		return err
	}
	return s.db.MarkStarted(ctx, record.Status)
}

// finishDecisions sends all that are pending, in their order. The engine drops those that it has.
func (s *Server) finishDecisions(ctx context.Context, reference process.Reference) error {
	record, err := s.db.RecordByReference(ctx, reference)
	if err != nil {
		return err
	}
	for _, d := range record.GetDecisions() {
		if d.GetOutcome() != process.Pending {
			continue
		}
		if record, err = s.deliver(ctx, record, d); err != nil {
			return err
		}
		if err := s.db.MarkDelivered(ctx, record.Status, d); err != nil {
			return err
		}
	}
	return nil
}

func (w *sweeper) recoverAborted(ctx context.Context, now time.Time) error {
	aborted, err := w.temporal.Aborted(ctx, w.abortedSince)
	if err != nil {
		return err
	}
	all, err := sweepEach(ctx, w, aborted, len(aborted), func(ctx context.Context, workflowID string) error {
		record, err := w.db.Record(ctx, process.ParseWorkflowID(workflowID))
		if errors.Is(err, store.ErrNotFound) {
			// Someone else's workflow in the same namespace.
			return nil
		}
		if err == nil && workflowID == process.WorkflowID(record.Status) {
			// A reset terminates one run and begins another, so ask whether any is open.
			_, err = w.current(ctx, record)
		}
		return err
	})
	if all {
		w.abortedSince = now.Add(-visibilityLag)
	}
	return err
}
