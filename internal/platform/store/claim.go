package store

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Claim takes a process's id for ever. It reports false if the id was already taken.
func (tx Tx) Claim(ctx context.Context, s *pb.Status) (bool, error) {
	claimed, err := tx.ClaimAll(ctx, []*pb.Status{s})
	return len(claimed) > 0, err
}

// ClaimAll is Claim for many, and returns those that are new. An item that its batch carries needs no start.
func (tx Tx) ClaimAll(ctx context.Context, statuses []*pb.Status) ([]*pb.Status, error) {
	set, err := withBlobs(statuses, "reference, org, id, kind, state, version, hidden, origin, position, batch, batch_row, carried", func(s *pb.Status) []any {
		return []any{
			s.GetReference(), s.GetOrg(), s.GetId(), s.GetKind(), s.GetState(), s.GetVersion(), process.KeyOf(s).Hidden, process.Origin(s),
			process.PositionOf(s), s.GetInBatch().GetReference(), s.GetInBatch().GetRow(), process.Carrier(s) != "",
		}
	})
	if err != nil {
		return nil, err
	}
	claimed, err := touched(ctx, tx, statuses, set, `
		INSERT INTO processes (reference, org, id, kind, state, wait, version, recoveries, turn, started, ended, status, hidden, origin, position, batch, batch_row, carried)
		SELECT reference, org, id, kind, state, 0, version, 0, 0, carried, FALSE, status, hidden, NULLIF(origin, ''), position, batch, batch_row, carried
		FROM given WHERE TRUE ON CONFLICT DO NOTHING RETURNING reference`)
	if err != nil {
		return nil, err
	}
	if err := index(ctx, tx, claimed); err != nil {
		return nil, err
	}
	tx.tally(claimed)
	return claimed, nil
}

// withBlobs makes a set whose last column, status, has each status without its decisions.
func withBlobs(statuses []*pb.Status, columns string, values func(*pb.Status) []any) (set Set, err error) {
	set = Given(statuses, columns+", status", func(s *pb.Status) []any {
		decisions := s.GetDecisions()
		s.Decisions = nil
		blob, failure := proto.Marshal(s)
		if s.Decisions = decisions; failure != nil {
			err = failure
		}
		return append(values(s), blob)
	})
	return set, err
}

// touched returns the statuses whose references a statement answers with.
func touched(ctx context.Context, tx Tx, statuses []*pb.Status, set Set, statement string, args ...any) ([]*pb.Status, error) {
	among, err := Among[string](ctx, tx, set, statement, args...)
	return slices.DeleteFunc(slices.Clone(statuses), func(s *pb.Status) bool { return !among[s.GetReference()] }), err
}
