package store

import (
	"context"
	"fmt"
	"maps"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

// SaveItems writes locked records that a batch carries, with all their decisions. One that is set apart becomes a claim, which the sweep starts.
func (tx Tx) SaveItems(ctx context.Context, items []*pb.Status) error {
	if _, err := tx.write(ctx, 0, items); err != nil {
		return err
	}
	for _, s := range items {
		if err := tx.ClaimCases(ctx, s); err != nil {
			return err
		}
	}
	return tx.PutDecisions(decisionsOf(items...))
}

// Items reads a batch's items in a state, after a row and in the rows' order.
func (db *DB) Items(ctx context.Context, batch process.Reference, state pb.State, afterRow int32, limit int) ([]Record, error) {
	return allRecords(ctx, db, `SELECT `+recordColumns+` FROM processes WHERE batch = $1 AND batch <> '' AND state = $2 AND batch_row > $3
		ORDER BY batch_row LIMIT $4`, batch, int32(state), afterRow, limit)
}

// Carries reports whether a batch carries an item in a state.
func (db *DB) Carries(ctx context.Context, batch process.Reference, state pb.State) (bool, error) {
	return One(ctx, db, Value[bool], `SELECT EXISTS (SELECT 1 FROM processes WHERE batch = $1 AND batch <> '' AND state = $2 AND carried)`, batch, int32(state))
}

// LastItem is the last of a batch's rows that has a record, or 0.
func (db *DB) LastItem(ctx context.Context, batch process.Reference) (int32, error) {
	return One(ctx, db, Value[int32], `SELECT COALESCE(MAX(batch_row), 0) FROM processes WHERE batch = $1 AND batch <> ''`, batch)
}

// UnheardItems lists, in order and after a reference, an item for each decision that its batch has yet to judge.
func (db *DB) UnheardItems(ctx context.Context, batch, after process.Reference, limit int) ([]process.Reference, error) {
	return All(ctx, db, Value[process.Reference], `SELECT reference FROM decisions WHERE batch = $1 AND batch <> '' AND reference > $2
		ORDER BY reference LIMIT $3`, batch, after, limit)
}

// BatchesToWake reads the waiting batches that have such items.
func (db *DB) BatchesToWake(ctx context.Context) ([]Entry, error) {
	return allEntries(ctx, db, `SELECT `+recordColumns+` FROM processes WHERE kind = $1 AND state = $2 AND NOT carried
		AND (SELECT MIN(d.reference) FROM decisions d WHERE d.batch = processes.reference AND d.batch <> '') IS NOT NULL`,
		int32(pb.Kind_KIND_BATCH), int32(pb.State_STATE_WAITING))
}

// Tally counts a batch's items, and sums them, by their state.
func Tally(ctx context.Context, q Querier, batch process.Reference, currency money.Currency) ([]*pb.ItemTally, error) {
	return All(ctx, q, func(row Row) (*pb.ItemTally, error) {
		t, total := &pb.ItemTally{}, money.Amount{Currency: currency}
		err := row.Scan((*int32)(&t.State), &t.Count, &total.Minor)
		t.Total = total.Proto()
		return t, err
	}, `SELECT state, items, minor FROM item_tallies WHERE batch = $1 AND items > 0 ORDER BY state`, batch)
}

// lockItems locks the records of those that are items, since tally needs their stored states.
func (tx Tx) lockItems(ctx context.Context, statuses []*pb.Status) error {
	unlocked := slices.DeleteFunc(slices.Clone(statuses), func(s *pb.Status) bool {
		_, locked := tx.states[s.GetReference()]
		return locked || s.GetInBatch() == nil
	})
	states, err := Lookup[string, pb.State](ctx, tx, referencesOf(unlocked), `SELECT reference, state FROM given CROSS JOIN processes WHERE reference = wanted`+tx.Locking())
	maps.Copy(tx.states, states)
	return err
}

// tally moves the items among some written records, which are of one batch, from their earlier states to their new ones.
func (tx Tx) tally(written []*pb.Status) {
	var batch string
	items, minor := map[pb.State]int{}, map[pb.State]int64{}
	for _, s := range written {
		if from, to := tx.states[s.GetReference()], s.GetState(); s.GetInBatch() != nil && from != to {
			amount := money.Of(s.GetPayment().GetAmount()).Minor
			items[from], items[to], minor[from], minor[to] = items[from]-1, items[to]+1, minor[from]-amount, minor[to]+amount
			batch, tx.states[s.GetReference()] = s.GetInBatch().GetReference(), to
		}
	}
	delete(items, pb.State_STATE_UNSPECIFIED)
	for state := range items {
		tx.AtCommit(fmt.Sprint("tally ", batch, " ", state), Do(`INSERT INTO item_tallies (batch, state, items, minor) VALUES ($1, $2, $3, $4)
			ON CONFLICT (batch, state) DO UPDATE SET items = item_tallies.items + $3, minor = item_tallies.minor + $4`, batch, int32(state), items[state], minor[state]))
	}
}
