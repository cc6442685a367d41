package server

import (
	"context"
	"io"
	"math"
	"net/http"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/batch"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/process"
)

// ListItems lists a batch's rows. They hold nothing that only staff may see.
func (s *Server) ListItems(ctx context.Context, req *pb.ListItemsRequest) (*pb.ListItemsResponse, error) {
	record, err := s.visibleRecord(ctx, req.GetOrg(), req.GetId())
	if err != nil {
		return nil, err
	}
	if traits := process.TraitsOf(record.Status); !traits.HasItems {
		return nil, process.Invalid("id", "is a %s, and only a batch has items", traits.Word)
	}
	// The workflow knows that the file is read a moment before its record does.
	if record.GetBatch().GetTotal() == nil {
		if record.Status, err = s.current(ctx, record); err != nil {
			return nil, err
		}
	}
	items, next, err := pageByNumber(req, 0, func(item *pb.Item) int64 { return int64(item.GetRow()) }, func(after int64, limit int) ([]*pb.Item, error) {
		if after < 0 || after > math.MaxInt32 {
			return nil, errPageToken
		}
		return batch.Items(ctx, s.db, record.Status, batch.Filter{State: req.GetState(), Flagged: req.GetFlagged(), AfterRow: int32(after)}, limit)
	})
	return &pb.ListItemsResponse{Items: items, NextPageToken: next}, err
}

func serveItems(api pb.BatchServiceClient) http.HandlerFunc {
	return download("items.csv", func(ctx context.Context, out io.Writer, r *http.Request) error {
		return export.Items(ctx, out, api, &pb.ListItemsRequest{Org: r.PathValue("org"), Id: r.PathValue("id")})
	})
}
