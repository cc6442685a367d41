package server

import (
	"context"
	"errors"
	"time"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/store"
)

const (
	sweepEvery   = 2 * time.Second
	sweepBatch   = 200
	sweepTimeout = 30 * time.Second
	// Temporal's list of workflows lags behind them.
	visibilityLag = time.Minute
)

// sweep finishes what a crash or an outage interrupted, and notices terminated workflows.
// Every part is idempotent, so all servers sweep.
func (s *Server) sweep(ctx context.Context) {
	abortedSince := time.Unix(0, 0)
	for ticker := time.Tick(sweepEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker:
		}
		now := time.Now()
		// Anything younger may still be in the hands of the call that stored it.
		settled := now.Add(-process.EngineTimeout)
		round, cancel := context.WithTimeout(ctx, sweepTimeout)
		err := errors.Join(s.finishStarts(round, settled), s.finishDecisions(round, settled), s.recoverAborted(round, abortedSince))
		cancel()
		if err == nil {
			abortedSince = now.Add(-visibilityLag)
		} else if ctx.Err() == nil {
			s.log.WarnContext(ctx, "sweep failed, and will run again", "error", err)
		}
	}
}

func (s *Server) finishStarts(ctx context.Context, before time.Time) error {
	records, err := s.db.Unstarted(ctx, before, sweepBatch)
	for _, record := range records {
		if err := s.launch(ctx, record); err != nil {
			return err
		}
		if err := s.db.MarkStarted(ctx, record.Status); err != nil {
			return err
		}
	}
	return err
}

func (s *Server) finishDecisions(ctx context.Context, before time.Time) error {
	undelivered, err := s.db.Undelivered(ctx, before, sweepBatch)
	for _, u := range undelivered {
		record, err := s.db.RecordByReference(ctx, u.Reference)
		if err != nil {
			return err
		}
		if record, err = s.deliver(ctx, record, u.Decision); err != nil {
			return err
		}
		if err := s.db.MarkDelivered(ctx, record.Status, u.Decision); err != nil {
			return err
		}
	}
	return err
}

func (s *Server) recoverAborted(ctx context.Context, since time.Time) error {
	aborted, err := s.engine.Aborted(ctx, since)
	for _, workflowID := range aborted {
		record, err := s.db.Record(ctx, process.ParseWorkflowID(workflowID))
		switch {
		case errors.Is(err, store.ErrNotFound):
			// Someone else's workflow in the same namespace.
		case err != nil:
			return err
		case workflowID == process.WorkflowID(record.Status):
			// A reset terminates one run and begins another, so ask whether any is open.
			if _, err := s.current(ctx, record); err != nil {
				return err
			}
		}
	}
	return err
}
