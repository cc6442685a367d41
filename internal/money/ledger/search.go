package ledger

import (
	"context"
	"errors"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Period begins at From, and ends just before Until.
type Period struct{ From, Until time.Time }

// Always has every entry.
var Always = Period{Until: time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)}

// Search picks those of an account's entries that were made in a period.
type Search struct {
	Account Key
	Period
	// Their numbers are above the one, and up to the other.
	Above, Through int64
	// OnlyBooked leaves out holds and releases.
	OnlyBooked  bool
	NewestFirst bool
}

// Found is an entry that a Search has found.
type Found struct {
	Entry
	// Returns is the payment whose money came back, for the entry of a return.
	Returns process.Reference
}

// Find lists the entries in the order of their numbers. It reads only the spans that may have some.
func (s Search) Find(ctx context.Context, q store.Querier, limit int) (all []Found, err error) {
	covered, err := summed(ctx, q, s.Account, s.Through)
	for err == nil && s.Above < s.Through && len(all) < limit {
		var part Search
		if part, err = s.next(ctx, q, covered); err != nil {
			break
		}
		var found []Found
		found, err = part.read(ctx, q, limit-len(all))
		if all = append(all, found...); s.NewestFirst {
			s.Through = part.Above
		} else {
			s.Above = part.Through
		}
	}
	return all, err
}

// next narrows a search to the first span that it has to read, or to the entries that no span covers.
func (s Search) next(ctx context.Context, q store.Querier, covered int64) (Search, error) {
	uncovered := s
	uncovered.Above = max(s.Above, covered)
	if s.NewestFirst && s.Through > covered {
		return uncovered, nil
	}
	query := `SELECT upto FROM entry_spans WHERE org = $1 AND account = $2 AND upto > $3 AND upto <= $4 AND latest >= $5 AND earliest < $6`
	if s.OnlyBooked {
		query += ` AND bookings > 0`
	}
	upto, err := store.One(ctx, q, store.Value[int64], query+` ORDER BY upto`+s.direction()+` LIMIT 1`,
		s.Account.Org, s.Account.ID, s.Above, min(covered, s.Through+spanEntries-1), s.From.UnixMicro(), s.Until.UnixMicro())
	switch none := errors.Is(err, store.ErrNotFound); {
	case none && s.NewestFirst:
		s.Through = s.Above
		return s, nil
	case none:
		return uncovered, nil
	}
	s.Above, s.Through = max(s.Above, upto-spanEntries), min(s.Through, upto)
	return s, err
}

func (s Search) read(ctx context.Context, q store.Querier, limit int) ([]Found, error) {
	query := `SELECT ` + entryColumns + `, known_as FROM entries
		WHERE org = $1 AND account = $2 AND number > $3 AND number <= $4 AND made_at >= $5 AND made_at < $6`
	if s.OnlyBooked {
		query += ` AND available_change + held_change <> 0`
	}
	return store.All(ctx, q, scanFound, query+` ORDER BY number`+s.direction()+` LIMIT $7`,
		s.Account.Org, s.Account.ID, s.Above, s.Through, s.From.UnixMicro(), s.Until.UnixMicro(), limit)
}

func (s Search) direction() string {
	if s.NewestFirst {
		return " DESC"
	}
	return ""
}

func scanFound(row store.Row) (Found, error) {
	var knownAs process.Reference
	e, err := scanEntryAnd(row, &knownAs)
	if e.Kind != pb.EntryKind_ENTRY_KIND_RETURN {
		knownAs = ""
	}
	return Found{e, knownAs}, err
}
