package server

import (
	"cmp"
	"context"
	"errors"
	"time"

	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Decide hands a decision to the workflow, and reads back what became of it.
func (s *Server) Decide(ctx context.Context, req *pb.DecideRequest) (*pb.DecideResponse, error) {
	caller := callerOf(ctx)
	d, err := process.DecisionFrom(req, caller)
	if err != nil {
		return nil, err
	}
	record, err := s.visibleRecord(ctx, req.GetOrg(), req.GetId())
	if err != nil {
		return nil, err
	}
	if !caller.MaySend(record.Status, d.GetWait(), d.GetVerdict()) {
		return nil, fail(codes.PermissionDenied, roleRequired, "the token's roles do not allow this decision")
	}
	if err := cmp.Or(process.CheckOperatorDecision(record.Status, d), s.admitDecision(ctx, record, d)); err != nil {
		return nil, err
	}
	if record, err = s.accept(ctx, process.ReferenceOf(record.Status), d); err != nil {
		return nil, err
	}

	// The decision is safe now. If its outcome cannot be read, the answer is that it is pending.
	status, err := s.onceJudged(ctx, record, d)
	if err == nil && status != record.Status {
		err = s.keepOutcome(ctx, status, d)
	}
	if err != nil {
		status, record.Stale = record.Status, true
	}
	judged := process.Find(status, d)
	if judged == nil {
		judged = process.Find(record.Status, d)
	}
	if judged.GetOutcome() == process.Refused {
		return nil, refused(judged.GetRefusal())
	}
	return &pb.DecideResponse{Outcome: judged.GetOutcome(), Status: status}, s.show(ctx, status)
}

// keepOutcome fails unless the final outcome that a status has for a decision, if any, is in the record too.
func (s *Server) keepOutcome(ctx context.Context, status *pb.Status, d *pb.Decision) error {
	judged := process.Find(status, d)
	if judged == nil || !process.IsFinal(judged) {
		return nil
	}
	stands, err := s.db.KeepOutcome(ctx, status, judged)
	if err == nil && stands.GetOutcome() != judged.GetOutcome() {
		err = store.ErrTerminated
	}
	return err
}

// admitDecision holds a new decision against the world. A repeat gets its first answer, whatever has changed since.
func (s *Server) admitDecision(ctx context.Context, record store.Record, d *pb.Decision) error {
	if process.Find(record.Status, d) != nil {
		return nil
	}
	return cmp.Or(s.checkBreaks(ctx, record, d), process.KindOf(record.Status).AdmitDecision(ctx, record.Status, d, s.world))
}

// onceJudged returns the current status, and waits a little for one that has the decision. A payment
// leaves its decisions unread while its express activity runs.
func (s *Server) onceJudged(ctx context.Context, record store.Record, d *pb.Decision) (*pb.Status, error) {
	ctx, cancel := context.WithTimeout(ctx, process.EngineTimeout+700*time.Millisecond)
	defer cancel()
	for giveUp := time.Now().Add(process.EngineTimeout); ; {
		status, err := s.current(ctx, record)
		// The record of an item has its pending decisions too.
		found := process.Find(status, d)
		if err != nil || found != nil && (found.GetOutcome() != process.Pending || process.Carrier(status) == "") || process.Ended(status) ||
			!s.changes.await(ctx, process.ReferenceOf(status), status.GetVersion(), time.Until(giveUp)) {
			return status, err
		}
	}
}

// accept stamps and stores a decision, and signals it. One that was accepted before keeps its first
// stamp. The record that comes back has the decision in it.
func (s *Server) accept(ctx context.Context, reference process.Reference, d *pb.Decision) (record store.Record, err error) {
	err = s.db.Write(ctx, func(tx store.Tx) error {
		record, d, err = tx.Accept(ctx, reference, d)
		return err
	})
	switch {
	case errors.Is(err, store.ErrIDReused):
		return record, fail(codes.AlreadyExists, idReused, "the decision id %s was already used with other content", d.GetDecisionId())
	case errors.Is(err, store.ErrNoRoom):
		return record, fail(codes.ResourceExhausted, tooManyDecisions,
			"a process takes %d decisions from one actor and %d in all; past that, only one that ends its open wait",
			process.MaxDecisionsPerActor, process.MaxDecisions)
	case err != nil || d.GetOutcome() != process.Pending:
		return record, err
	}
	return s.deliver(ctx, record, d)
}

// deliver signals a pending decision, and deals with a workflow that has closed since the record was read.
func (s *Server) deliver(ctx context.Context, record store.Record, d *pb.Decision) (store.Record, error) {
	if process.Carrier(record.Status) != "" {
		nudge(s.itemDecided)
		return record, nil
	}
	err := s.temporal.Signal(ctx, record.Status, d)
	if !errors.Is(err, temporalclient.ErrGone) {
		return record, err
	}
	if record, err = s.afterClose(ctx, record); err != nil {
		return record, err
	}
	if !process.Ended(record.Status) {
		return record, s.temporal.Signal(ctx, record.Status, d)
	}
	err = s.db.Write(ctx, func(tx store.Tx) error {
		if record, err = tx.Lock(ctx, process.ReferenceOf(record.Status)); err != nil {
			return err
		}
		if late := process.Find(record.Status, d); late.GetOutcome() == process.Pending {
			return tx.Keep(ctx, record, late)
		}
		return nil
	})
	return record, err
}
