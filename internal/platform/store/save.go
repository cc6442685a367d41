package store

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	_ "github.com/sluice-gateway/sluice/internal/kinds" // a record's key and events depend on its kind
	"github.com/sluice-gateway/sluice/internal/kinds/cases"
	"github.com/sluice-gateway/sluice/internal/process"
)

// HistoryLength is the length of a workflow's history. It orders writes better than the version, which a
// workflow task that failed and ran again may use twice.
type HistoryLength int64

// Save writes a workflow's status, and those decisions that the status carries. A write that has
// been overtaken changes nothing, and nothing changes how a process ended.
func (tx Tx) Save(ctx context.Context, length HistoryLength, s *pb.Status) error {
	written, err := tx.write(ctx, length, []*pb.Status{s})
	if err != nil {
		return err
	}
	if len(written) == 0 {
		return tx.saveOvertaken(ctx, s)
	}
	if err := tx.PutDecisions(decisionsOf(s)); err != nil || !process.Ended(s) {
		return err
	}
	// The status may carry only some of the decisions.
	whole := []Entry{{Record: Record{Status: proto.CloneOf(s)}}}
	whole[0].Decisions = nil
	record, err := first(sound(whole, complete(ctx, tx, whole)))
	if err != nil {
		return err
	}
	return tx.ClaimCases(ctx, record.Status)
}

// saveOvertaken is for a payment whose record a return has amended before its very last write. Its decisions still count.
func (tx Tx) saveOvertaken(ctx context.Context, s *pb.Status) error {
	if s.GetState() != pb.State_STATE_COMPLETED {
		return nil
	}
	returned, err := One(ctx, tx, Value[bool], `SELECT state = $1 AND recoveries = $2 FROM processes WHERE reference = $3`,
		int32(pb.State_STATE_RETURNED), s.GetRecoveries(), s.GetReference())
	if err != nil || !returned {
		return err
	}
	if err := tx.PutDecisions(decisionsOf(s)); err != nil {
		return err
	}
	record, err := oneRecord(ctx, tx, selectByReference, s.GetReference())
	if err != nil {
		return err
	}
	return tx.ClaimCases(ctx, record.Status)
}

// write returns those that it has written.
func (tx Tx) write(ctx context.Context, length HistoryLength, statuses []*pb.Status) ([]*pb.Status, error) {
	errLock := tx.lockItems(ctx, statuses)
	set, err := withBlobs(statuses, "wanted, recoveries, state, wait, version, ended, deadline, since, carried", func(s *pb.Status) []any {
		return []any{
			s.GetReference(), s.GetRecoveries(), s.GetState(), s.GetWait().GetKind(), s.GetVersion(), process.Ended(s),
			s.GetWait().GetDeadline().AsTime().UnixMicro(), s.GetWait().GetSince().AsTime().UnixMicro(), process.Carrier(s) != "",
		}
	})
	if err = cmp.Or(errLock, err); err != nil {
		return nil, err
	}
	written, err := touched(ctx, tx, statuses, set, `
		UPDATE processes AS p SET state = g.state, wait = g.wait, version = g.version, turn = $1, ended = g.ended, status = g.status,
			deadline = g.deadline, since = g.since, carried = g.carried, started = g.carried OR NOT p.carried
		FROM given AS g WHERE p.reference = g.wanted AND p.recoveries = g.recoveries
			AND (p.ended, p.turn, p.version) <= (g.ended, $1, g.version) AND (NOT p.ended OR p.state = g.state)
		RETURNING reference`, int64(length))
	if err != nil {
		return nil, err
	}
	return written, tx.follow(ctx, written)
}

// Ending hears of records in the transaction that ends them. It may hear of one again.
type Ending func(ctx context.Context, tx Tx, ended []*pb.Status) error

var endings []Ending

// OnEnd is for an init function, as Subscribe is.
func OnEnd(hear Ending) { endings = append(endings, hear) }

// follow does what follows from a write of some records of one org.
func (tx Tx) follow(ctx context.Context, written []*pb.Status) error {
	tx.tally(written)
	if err := tx.announce(ctx, written...); err != nil {
		return err
	}
	if ended := slices.DeleteFunc(slices.Clone(written), func(s *pb.Status) bool { return !process.Ended(s) }); len(ended) > 0 {
		for _, hear := range endings {
			if err := hear(ctx, tx, ended); err != nil {
				return err
			}
		}
	}
	return nil
}

// ClaimCases claims a case for each word of a partner that contradicts an ended process. It belongs
// in the transaction that stores the word or the ending, whichever is the later.
func (tx Tx) ClaimCases(ctx context.Context, s *pb.Status) error {
	for _, c := range cases.About(s) {
		if _, err := tx.Claim(ctx, c); err != nil {
			return err
		}
	}
	return nil
}
