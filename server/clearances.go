package server

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/screening/compliance"
)

// ListClearances lists an org's cleared false positives.
func (s *Server) ListClearances(ctx context.Context, req *pb.ListClearancesRequest) (*pb.ListClearancesResponse, error) {
	if !callerOf(ctx).IsStaff() {
		return nil, fail(codes.PermissionDenied, roleRequired, "only staff read clearances")
	}
	clearances, next, err := pageByID(req, (*pb.Clearance).GetId, func(after string, limit int) ([]*pb.Clearance, error) {
		return compliance.Clearances(ctx, s.db, process.Org(req.GetOrg()), req.GetAll(), after, limit)
	})
	return &pb.ListClearancesResponse{Clearances: clearances, NextPageToken: next}, err
}

// withClearances tells staff who read a status what has become of its clearances.
func (s *Server) withClearances(ctx context.Context, req any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	res, err := next(ctx, req)
	if err != nil || !callerOf(ctx).IsStaff() {
		return res, err
	}
	switch res := res.(type) {
	case *pb.GetStatusResponse:
		err = compliance.AddClearances(ctx, s.db, res.GetStatus())
	case *pb.ListResponse:
		err = compliance.AddClearances(ctx, s.db, res.GetStatuses()...)
	}
	return res, err
}

// RevokeClearance makes a name wait for compliance again.
func (s *Server) RevokeClearance(ctx context.Context, req *pb.RevokeClearanceRequest) (*pb.RevokeClearanceResponse, error) {
	caller := callerOf(ctx)
	if !caller.Is(process.Compliance) {
		return nil, fail(codes.PermissionDenied, roleRequired, "only the role compliance revokes a clearance")
	}
	if process.CheckName(req.GetId()) != nil {
		return nil, store.ErrNotFound
	}
	return &pb.RevokeClearanceResponse{}, compliance.Revoke(ctx, s.db, process.Org(req.GetOrg()), req.GetId(), caller.Person())
}
