package store

import (
	"context"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/search"
)

const (
	// searchRounds bounds the work for a page, when most of what is read turns out not to match.
	searchRounds = 6
	// leastRound is how many records a round after the first reads.
	leastRound = 120
)

// Search is List with a query, and finds carried items too. It returns where to go on, or nothing at the end.
// It may stop with fewer than limit.
//
// The index knows what never changes, and the lists know states and waits. Either one offers records, and each record is
// then held against the whole search. When one offers little that matches, the other has a turn.
func (db *DB) Search(ctx context.Context, f Filter, q *search.Query, limit int) (matches []Entry, _ process.Position, err error) {
	filling, err := One(ctx, db, Value[bool], `SELECT EXISTS (SELECT 1 FROM backfills WHERE name = $1)`, searchBackfill)
	if err != nil {
		return nil, "", err
	}
	f, clauses := f.during(q), q.Within(f.Org, f.WithHidden, f.Kinds)
	takeTurns := !filling && f.Reference == "" && (len(f.Waits) > 0 || f.State != pb.State_STATE_UNSPECIFIED)
	// Most records are completed, so any other state is likely to be the narrower filter.
	walking := filling || f.Reference != "" || takeTurns && f.State != pb.State_STATE_COMPLETED
	for round, size := 0, limit; round < searchRounds; round, size = round+1, max(limit, leastRound) {
		found := &search.Newest{From: f.From, Before: f.Before, Limit: size}
		if walking {
			err = db.walk(ctx, f, found)
		} else {
			err = db.lookUp(ctx, clauses, found)
		}
		if err != nil {
			return nil, "", err
		}
		passed, err := db.matching(ctx, found.Hits, func(s *pb.Status) bool {
			return f.passes(s) && q.Spans(s.GetStartedAt().AsTime()) && clauses.MetBy(search.Describe(s, nil))
		})
		if matches = append(matches, passed...); len(matches) >= limit {
			return matches[:limit], matches[limit-1].Position, err
		}
		if err != nil || len(found.Hits) < size {
			return matches, "", err
		}
		f.Before = found.Hits[size-1].Position
		if takeTurns && 2*len(passed) < size {
			walking = !walking
		}
	}
	return matches, f.Before, nil
}

// during narrows the positions to a query's dates, with room to spare: a position is made a moment before the start is noted.
func (f Filter) during(q *search.Query) Filter {
	if !q.After.IsZero() {
		f.From = max(f.From, process.FirstPositionAt(q.After.Add(-10*time.Millisecond)))
	}
	if end := process.FirstPositionAt(q.Before.Add(time.Millisecond - 1)); !q.Before.IsZero() && (f.Before == "" || end < f.Before) {
		f.Before = end
	}
	return f
}

func (f Filter) passes(s *pb.Status) bool {
	key := process.KeyOf(s)
	return (f.Org == "" || key.Org == f.Org) && (f.WithHidden || !key.Hidden) && allows(f.Kinds, s.GetKind()) &&
		(f.State == pb.State_STATE_UNSPECIFIED || s.GetState() == f.State) && allows(f.Waits, s.GetWait().GetKind())
}

// matching reads the hits' records, and returns in their order those that match or are damaged.
func (db *DB) matching(ctx context.Context, hits []search.Hit, matches func(*pb.Status) bool) (passed []Entry, err error) {
	references := make([]process.Reference, len(hits))
	for i, hit := range hits {
		references[i] = hit.Reference
	}
	entries, err := db.Entries(ctx, references)
	if err != nil {
		return nil, err
	}
	byReference, statuses := map[process.Reference]Entry{}, make([]*pb.Status, len(entries))
	for i, e := range entries {
		byReference[process.ReferenceOf(e.Status)], statuses[i] = e, e.Status
	}
	if err := db.Inherit(ctx, statuses...); err != nil {
		return nil, err
	}
	for _, hit := range hits {
		// The index still has a claim that was freed, and perhaps made again at another position.
		if e, exists := byReference[hit.Reference]; exists && (e.Damage != nil || process.PositionOf(e.Status) == hit.Position && matches(e.Status)) {
			e.Position = hit.Position
			passed = append(passed, e)
		}
	}
	return passed, nil
}
