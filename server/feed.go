package server

import (
	"context"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// ListEvents reads an org's feed.
func (s *Server) ListEvents(ctx context.Context, req *pb.ListEventsRequest) (*pb.ListEventsResponse, error) {
	size, err := pageSize(req.GetPageSize())
	if err != nil {
		return nil, err
	}
	events, err := s.db.Events(ctx, process.Org(req.GetOrg()), req.GetCursor(), size)
	res := &pb.ListEventsResponse{Cursor: req.GetCursor()}
	for i, bytes := 0, 0; i < len(events) && bytes < maxPageBytes; i++ {
		res.Events, res.Cursor, bytes = events[:i+1], events[i].GetNumber(), bytes+proto.Size(events[i])
	}
	return res, err
}
