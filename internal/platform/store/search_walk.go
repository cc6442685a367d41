package store

import (
	"cmp"
	"context"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/search"
)

func scanHit(row Row) (hit search.Hit, err error) {
	err = row.Scan(&hit.Position, &hit.Reference)
	return hit, err
}

// walk finds the newest records that pass a filter, carried items among them, without the search index.
func (db *DB) walk(ctx context.Context, f Filter, found *search.Newest) error {
	var args arguments
	hits, err := All(ctx, db, scanHit, f.page(&args, found.Limit), args...)
	found.Add(slices.DeleteFunc(hits, func(hit search.Hit) bool { return hit.Position == "" })...)
	// A carried item is a payment, and waits for nobody but the bank.
	if err != nil || f.Reference != "" || !allows(f.Kinds, pb.Kind_KIND_PAYMENT) || !allows(f.Waits, pb.Wait_WAIT_SETTLEMENT) {
		return err
	}
	if len(f.Waits) > 0 {
		f.State = cmp.Or(f.State, pb.State_STATE_WAITING)
	}
	return db.walkItems(ctx, f, found)
}

func allows[T comparable](wanted []T, value T) bool {
	return len(wanted) == 0 || slices.Contains(wanted, value)
}

// walkItems reads each batch's items in each state from the last row, which is the order of their positions.
func (db *DB) walkItems(ctx context.Context, f Filter, found *search.Newest) error {
	type tally struct {
		batch  process.Reference
		state  int32
		newest process.Position
	}
	tallies, err := All(ctx, db, func(row Row) (t tally, err error) {
		err = row.Scan(&t.batch, &t.state, &t.newest)
		return t, err
	}, `SELECT batch, state, COALESCE((SELECT position FROM processes p WHERE p.batch = t.batch AND p.batch <> '' AND p.state = t.state
			ORDER BY batch_row DESC LIMIT 1), '') AS newest
		FROM item_tallies t WHERE items > 0 AND $1 IN (0, state) AND $2 IN ('', (SELECT org FROM processes WHERE reference = t.batch))
		ORDER BY newest DESC`, int32(f.State), string(f.Org))
	for _, t := range tallies {
		last := process.LastRowBefore(t.newest, found.Before)
		if last == 0 || t.newest < found.From {
			continue
		}
		// The last row may be the bound itself.
		hits, err := All(ctx, db, scanHit, `SELECT position, reference FROM processes WHERE batch = $1 AND batch <> '' AND state = $2 AND batch_row <= $3
			ORDER BY batch_row DESC LIMIT $4`, t.batch, t.state, last, found.Limit+1)
		if err != nil {
			return err
		}
		found.Add(hits...)
	}
	return err
}
