package server

import (
	"context"
	"errors"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// ListAuditRecords lists what people did outside processes.
func (s *Server) ListAuditRecords(ctx context.Context, req *pb.ListAuditRecordsRequest) (*pb.ListAuditRecordsResponse, error) {
	filter := store.AuditFilter{Org: process.Org(req.GetOrg()), ForStaff: callerOf(ctx).IsStaff(), From: req.GetFrom(), To: req.GetTo()}
	switch {
	case filter.From != nil && !filter.From.IsValid():
		return nil, process.Invalid("from", "is not a time")
	case filter.To != nil && !filter.To.IsValid():
		return nil, process.Invalid("to", "is not a time")
	case filter.From != nil && filter.To != nil && filter.To.AsTime().Before(filter.From.AsTime()):
		return nil, process.Invalid("to", "is before from")
	}
	page, next, err := pageByID(req, func(r store.Audited) string { return r.Place }, func(before string, limit int) ([]store.Audited, error) {
		filter.Before = before
		return s.db.AuditTrail(ctx, filter, limit)
	})
	if errors.Is(err, store.ErrAuditPlace) {
		return nil, errPageToken
	}
	res := &pb.ListAuditRecordsResponse{NextPageToken: next}
	for _, r := range page {
		res.Records = append(res.Records, r.AuditRecord)
	}
	return res, err
}
