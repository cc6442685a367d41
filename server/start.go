package server

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/store"
)

// Start claims the id for ever, and then starts the workflow.
func (s *Server) Start(ctx context.Context, req *pb.StartRequest) (*pb.StartResponse, error) {
	caller, kind := callerOf(ctx), process.KindOf(req)
	if kind == pb.Kind_KIND_UNSPECIFIED {
		return nil, process.Invalid("payment", "is required, or else another kind such as onboarding: the request names no kind of process")
	}
	if role := process.Starter(req); !caller.Is(role) {
		return nil, fail(codes.PermissionDenied, roleRequired, "starting this %s takes the role %s", process.Word(kind), role)
	}
	asked, err := process.FromRequest(req, caller)
	if err != nil {
		return nil, err
	}
	record, created, err := s.start(ctx, asked)
	if err != nil {
		return nil, err
	}
	return &pb.StartResponse{Created: created, Status: process.Show(record.Status, caller, time.Now())}, nil
}

func (s *Server) start(ctx context.Context, asked *pb.Status) (record store.Record, created bool, err error) {
	if err := s.engine.Stopped(ctx, s.db); err != nil {
		return record, false, err
	}
	// Looking first gives a repeated request its process, whatever has changed in the world since.
	record, err = s.db.Claimant(ctx, asked)
	if errors.Is(err, store.ErrNotFound) {
		return s.startNew(ctx, asked)
	} else if err != nil {
		return record, false, err
	}
	return record, false, s.repeat(ctx, record, asked)
}

func (s *Server) repeat(ctx context.Context, record store.Record, asked *pb.Status) error {
	if !process.SameRequest(record.Status, asked) {
		return fail(codes.AlreadyExists, idReused, "the id %s belongs to a process with other content", asked.GetId())
	}
	return s.launch(ctx, record)
}

func (s *Server) startNew(ctx context.Context, asked *pb.Status) (record store.Record, created bool, err error) {
	if err := process.Admit(ctx, asked, s.desk); err != nil {
		return record, false, err
	}
	// Staff must be able to freeze an account under any load, and money that has arrived must be booked.
	if process.Origin(asked) == "" && !callerOf(ctx).IsStaff() {
		done, err := s.admission.admit(ctx)
		if err != nil {
			return record, false, err
		}
		defer done()
	}
	if err := s.db.Write(ctx, func(tx store.Tx) (err error) {
		created, err = tx.Claim(ctx, asked)
		return err
	}); err != nil {
		return record, false, err
	}
	if record.Status = asked; created {
		return record, true, s.engine.StartNew(ctx, s.db, asked)
	}
	if record, err = s.db.Claimant(ctx, asked); err != nil {
		return record, false, err
	}
	return record, false, s.repeat(ctx, record, asked)
}

// launch starts the workflow of a claim. Once that is known to have existed it is never started
// again, though Temporal forgets it.
func (s *Server) launch(ctx context.Context, record store.Record) error {
	if record.Started {
		return nil
	}
	return s.engine.Start(ctx, record.Input())
}
