package server

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Start claims the id for ever, and then starts the workflow.
func (s *Server) Start(ctx context.Context, req *pb.StartRequest) (*pb.StartResponse, error) {
	caller := callerOf(ctx)
	asked, err := process.Asked(req, caller)
	if err != nil {
		return nil, err
	}
	if !caller.MayStart(asked) {
		return nil, fail(codes.PermissionDenied, roleRequired, "starting this %s takes the role %s", process.TraitsOf(asked).Word, process.KindOf(asked).Starter(asked))
	}
	if err := process.Check(asked); err != nil {
		return nil, err
	}
	record, created, err := s.start(ctx, asked)
	if err != nil {
		return nil, err
	}
	return &pb.StartResponse{Created: created, Status: record.Status}, s.show(ctx, record.Status)
}

func (s *Server) start(ctx context.Context, asked *pb.Status) (store.Record, bool, error) {
	done := func() {}
	defer func() { done() }()
	record, created, err := s.temporal.Begin(ctx, s.db, asked, func() error {
		// Staff must be able to freeze an account under any load, and money that has arrived must be booked.
		if err := process.KindOf(asked).Admit(ctx, asked, s.world); err != nil || process.Origin(asked) != "" || callerOf(ctx).IsStaff() {
			return err
		}
		leave, err := s.admission.admit(ctx, process.Org(asked.GetOrg()))
		if err == nil {
			done = leave
		}
		return err
	})
	if errors.Is(err, temporalclient.ErrIDReused) {
		err = fail(codes.AlreadyExists, idReused, "%s", err)
	}
	return record, created, err
}
