package server

import (
	"context"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
)

// ListOrgs lists the orgs that the caller sees.
func (s *Server) ListOrgs(ctx context.Context, req *pb.ListOrgsRequest) (*pb.ListOrgsResponse, error) {
	caller := callerOf(ctx)
	orgs, next, err := pageByID(req, func(org string) string { return org }, func(after string, limit int) ([]string, error) {
		switch {
		case caller.IsStaff():
			return ledger.Orgs(ctx, s.db, process.Org(after), limit)
		case after == "":
			return []string{string(caller.Org)}, nil
		default:
			return nil, nil
		}
	})
	return &pb.ListOrgsResponse{Orgs: orgs, NextPageToken: next}, err
}
