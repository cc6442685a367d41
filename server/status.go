package server

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

const (
	defaultLongPoll = 30 * time.Second
	maxLongPoll     = 2 * time.Minute
	// A younger step has hardly had a second attempt, and is not worth another call to the engine.
	slowStep = 200 * time.Millisecond
)

// GetStatus reads a process, at once or when it next changes.
func (s *Server) GetStatus(ctx context.Context, req *pb.GetStatusRequest) (*pb.GetStatusResponse, error) {
	timeout := longPoll(req)
	if timeout < 0 || timeout > maxLongPoll {
		return nil, process.Invalid("timeout", "must be from 0s to %.0fs", maxLongPoll.Seconds())
	}
	record, err := s.visibleRecord(ctx, req.GetOrg(), req.GetId())
	if errors.Is(err, store.ErrNotFound) {
		// A restore may have lost it.
		err = cmp.Or(s.temporal.Stopped(ctx, s.db), err)
	}
	if err != nil {
		return nil, err
	}

	var status *pb.Status
	if req.AfterVersion != nil && !process.Ended(record.Status) && record.GetVersion() <= req.GetAfterVersion() {
		status, err = s.next(ctx, record, req.GetAfterVersion(), timeout)
	} else {
		status, err = s.current(ctx, record)
	}
	if err == nil {
		err = cmp.Or(s.recount(ctx, status), s.db.Inherit(ctx, status))
	}
	if err != nil {
		return nil, err
	}
	return &pb.GetStatusResponse{Status: status}, s.show(ctx, status)
}

// show changes a status into what the caller may see of it now.
func (s *Server) show(ctx context.Context, status *pb.Status) error {
	return ledger.CompleteEntries(ctx, s.db, process.Show(status, callerOf(ctx), time.Now()))
}

func longPoll(req *pb.GetStatusRequest) time.Duration {
	if req.GetTimeout() == nil {
		return defaultLongPoll
	}
	return req.GetTimeout().AsDuration()
}

// next waits for a record to pass a version. If it does not, either nothing has happened or no worker is there
// to write it down. One query tells which, for all the polls that time out while it is under way.
func (s *Server) next(ctx context.Context, seen store.Record, after int64, timeout time.Duration) (*pb.Status, error) {
	if s.changes.await(ctx, process.ReferenceOf(seen.Status), after, timeout) {
		record, err := s.db.Record(ctx, process.KeyOf(seen.Status))
		return record.Status, err
	}
	var own *pb.Status
	_, err, _ := s.changes.timeouts.Do("", func() (any, error) {
		// The others depend on it, whether or not this caller stays.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
		defer cancel()
		record, err := s.db.Record(ctx, process.KeyOf(seen.Status))
		if err != nil {
			return nil, err
		}
		if own, err = s.current(ctx, record); own.GetStale() {
			err = temporalclient.ErrNoWorker
		}
		return nil, err
	})
	if own != nil {
		return own, nil
	}
	unjudged := slices.ContainsFunc(seen.GetDecisions(), func(d *pb.Decision) bool { return d.GetOutcome() == process.Pending })
	seen.Stale = err != nil || unjudged || !seen.Started
	return seen.Status, nil //nolint:nilerr // the record is the answer, and says that it is stale
}

// current returns the freshest status there is: the workflow's own, or else its record.
func (s *Server) current(ctx context.Context, record store.Record) (*pb.Status, error) {
	if process.Ended(record.Status) {
		return record.Status, nil
	}
	if process.Carrier(record.Status) != "" {
		record, err := s.db.Record(ctx, process.KeyOf(record.Status))
		return record.Status, err
	}
	// Until the stores are mended, nobody knows which of them is right.
	if err := s.temporal.Stopped(ctx, s.db); err != nil {
		record.Stale = true
		return record.Status, ignore(err, store.ErrStopped)
	}
	live, err := s.temporal.Query(ctx, record.Status)
	// The SDK answers a query without checking its replay, so after a bad deploy the answer can be fiction.
	if err == nil && !process.Continues(live, record.Status) {
		err = temporalclient.QueryFailure{Cause: "non-determinism: the worker's replay disagrees with the record; run `sluice replay`"}
	}
	switch {
	case err == nil:
		s.showSlowStep(ctx, live)
		return live, nil
	case errors.Is(err, temporalclient.ErrGone):
		record.Started = record.Started || errors.Is(err, temporalclient.ErrClosed)
		if record, err = s.afterClose(ctx, record); err != nil {
			return nil, err
		}
		return record.Status, nil
	case errors.Is(err, temporalclient.ErrNoWorker):
		failure, _ := errors.AsType[temporalclient.QueryFailure](err)
		if record, err = s.db.Record(ctx, process.KeyOf(record.Status)); err != nil {
			return nil, err
		}
		if record.Stale = !process.Ended(record.Status); record.Stale && callerOf(ctx).IsStaff() {
			record.Stuck = cmp.Or(s.inspect(ctx, record.Status).Stuck, failure.Cause)
		}
		return record.Status, nil
	default:
		return nil, err
	}
}

func (s *Server) showSlowStep(ctx context.Context, live *pb.Status) {
	step := process.Current(live)
	if step.GetStep() == pb.Step_STEP_UNSPECIFIED || time.Since(step.GetStartedAt().AsTime()) < slowStep {
		return
	}
	// The workflow hears what its express activity has done only once a slow rail has answered.
	if live.GetCancellable() && live.GetPayment() != nil {
		if goAhead, err := transfer.GoAheadOf(ctx, s.db, process.ReferenceOf(live)); err == nil && goAhead.Given {
			payments.CatchUp(live, goAhead.At, goAhead.At)
			step = process.Current(live)
		}
	}
	health := s.inspect(ctx, live)
	step.Attempt, step.LastError = health.Attempt, health.LastError
}

// inspect gets detail that a status is true without, so it does not wait long for it.
func (s *Server) inspect(ctx context.Context, status *pb.Status) temporalclient.Health {
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	health, _ := s.temporal.Inspect(ctx, status)
	return health
}

// afterClose is for a process whose workflow the engine says is not running. Mostly it has just ended.
// If it has not, the workflow was terminated, and a new one is started that waits for an operator.
func (s *Server) afterClose(ctx context.Context, seen store.Record) (store.Record, error) {
	record, err := s.db.Record(ctx, process.KeyOf(seen.Status))
	if err != nil || process.Ended(record.Status) {
		return record, err
	}
	if err := s.temporal.Stopped(ctx, s.db); err != nil {
		return record, err
	}
	// Only a workflow that existed before the engine was asked can have been lost. This one is yet to start.
	if !seen.Started {
		return record, s.temporal.Launch(ctx, record)
	}
	if err := s.temporal.ConfirmLoss(ctx, s.db, seen.Status); err != nil {
		return record, err
	}
	if record, err = s.db.Recover(ctx, seen.Status, transfer.Submitted); err != nil {
		return record, err
	}
	s.log.WarnContext(ctx, "workflow was terminated; the process waits for an operator", "workflow", process.WorkflowID(seen.Status))
	return record, s.temporal.Launch(ctx, record)
}
