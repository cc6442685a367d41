package server

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/search"
)

const (
	// A page ends early past this, to stay under the 4 MB that gRPC clients take by default.
	maxPageBytes = 2 << 20
	// maxRounds bounds the search for a page when most records are filtered out after reading.
	maxRounds = 20
)

// List reads records, never the engine.
func (s *Server) List(ctx context.Context, req *pb.ListRequest) (*pb.ListResponse, error) {
	res, err := s.listPage(ctx, req)
	if err != nil {
		return nil, err
	}
	return res, ledger.CompleteEntries(ctx, s.db, res.GetStatuses()...)
}

func (s *Server) listPage(ctx context.Context, req *pb.ListRequest) (*pb.ListResponse, error) {
	caller, now := callerOf(ctx), time.Now()
	size, err := pageSize(req.GetPageSize())
	if err != nil {
		return nil, err
	}
	query, errQuery := search.Parse(req)
	filter, err := listFilter(req, caller, now)
	if query != nil && filter.OldestFirst {
		errQuery = process.Invalid("oldestFirst", "cannot go with a search, whose results come newest first")
	}
	res := &pb.ListResponse{}
	if err = cmp.Or(err, errQuery); err != nil || req.GetDecidable() && len(filter.Waits) == 0 {
		return res, err
	}

	var bytes int
	var last process.Position
	for range maxRounds {
		records, next, err := s.find(ctx, filter, query, size+1)
		if err != nil {
			return nil, err
		}
		for _, record := range records {
			if len(res.GetStatuses()) == size || bytes > maxPageBytes {
				res.NextPageToken = string(last)
				return res, nil
			}
			if last = record.Position; record.Damage != nil {
				s.log.ErrorContext(ctx, "a list passes over a process", "error", record.Damage)
			} else if !req.GetDecidable() || caller.MayDecide(record.Status) {
				res.Statuses = append(res.Statuses, process.Show(record.Status, caller, now))
				bytes += proto.Size(record.Status)
			}
		}
		if len(records) <= size {
			res.NextPageToken = string(next)
			return res, nil
		}
		filter = filter.Past(last)
	}
	res.NextPageToken = string(last)
	return res, nil
}

// find lists, or searches if there is a query. A search that stops short of limit may say where to go on.
func (s *Server) find(ctx context.Context, f store.Filter, query *search.Query, limit int) ([]store.Entry, process.Position, error) {
	if query != nil {
		return s.db.Search(ctx, f, query, limit)
	}
	records, err := s.db.List(ctx, f, limit)
	if err != nil {
		return nil, "", err
	}
	statuses := make([]*pb.Status, len(records))
	for i, record := range records {
		statuses[i] = record.Status
	}
	return records, "", s.db.Inherit(ctx, statuses...)
}

// CountWaits reads records, as List does.
func (s *Server) CountWaits(ctx context.Context, req *pb.CountWaitsRequest) (*pb.CountWaitsResponse, error) {
	filter, err := listFilter(&pb.ListRequest{Org: req.GetOrg()}, callerOf(ctx), time.Now())
	if err != nil {
		return nil, err
	}
	counts, err := s.db.Census(ctx, filter, time.Now())
	running := func(c *pb.WaitCount) bool { return c.GetWait() == pb.Wait_WAIT_UNSPECIFIED }
	return &pb.CountWaitsResponse{Counts: slices.DeleteFunc(counts, running)}, err
}

var pageTokenPattern = regexp.MustCompile("^" + process.ReferencePattern + "$")

func listFilter(req *pb.ListRequest, caller process.Caller, now time.Time) (store.Filter, error) {
	f := store.Filter{
		State:       req.GetState(),
		WithHidden:  caller.IsStaff(),
		Reference:   process.Reference(strings.ToUpper(process.Tidy(req.GetReference(), process.MaxName))),
		OldestFirst: req.GetOldestFirst(),
	}
	if org := process.Org(req.GetOrg()); org != process.AllOrgs {
		f.Org = org
	}
	if req.GetKind() != pb.Kind_KIND_UNSPECIFIED {
		f.Kinds = []pb.Kind{req.GetKind()}
	}
	if req.GetDecidable() && caller.IsStaff() {
		f.ApprovalOf = process.StaffApproved()
	}
	switch wait := req.GetWait(); {
	case wait == pb.Wait_WAIT_UNSPECIFIED && req.GetDecidable():
		f.Waits = caller.Waits()
	case wait != pb.Wait_WAIT_UNSPECIFIED && (!req.GetDecidable() || slices.Contains(caller.Waits(), wait)):
		f.Waits = []pb.Wait{wait}
	}

	token := req.GetPageToken()
	switch older, newer := req.GetOlderThan().AsDuration(), req.GetNewerThan().AsDuration(); {
	case token != "" && !pageTokenPattern.MatchString(token):
		return f, errPageToken
	case older < 0:
		return f, process.Invalid("olderThan", "must not be negative")
	case newer < 0:
		return f, process.Invalid("newerThan", "must not be negative")
	default:
		if older > 0 {
			f.Before = process.FirstPositionAt(now.Add(-older))
		}
		if newer > 0 {
			f.From = process.FirstPositionAt(now.Add(-newer))
		}
		if token != "" {
			f = f.Past(process.Position(token))
		}
		return f, nil
	}
}
