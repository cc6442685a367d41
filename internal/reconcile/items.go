package reconcile

import (
	"context"
	"time"

	"github.com/sluice-gateway/sluice/internal/ledger"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/store"
)

// item is a movement across a rail, as the ledger has it.
type item struct {
	movement string
	// amount is negative for money that left.
	amount    money.Amount
	knownAs   string
	reference process.Reference
	madeAt    int64
	matched   bool
	// contested is set once a match by amount has been in doubt.
	contested bool

	seenBy  process.Reference
	seenDay int64
	seenAs  string
}

const (
	itemColumns = `movement, currency, minor, known_as, reference, made_at, matched`
	selectItems = `SELECT ` + itemColumns + `, contested, seen_by, seen_day, seen_as FROM rail_items `
)

func scanItem(row store.Row) (i item, err error) {
	err = row.Scan(&i.movement, &i.amount.Currency, &i.amount.Minor, &i.knownAs, &i.reference, &i.madeAt, &i.matched, &i.contested, &i.seenBy, &i.seenDay, &i.seenAs)
	return i, err
}

// collect copies the rails' new entries. Doing it here keeps the cost off each payment.
func (r Run) collect(ctx context.Context) error {
	rails, err := ledger.Rails(ctx, r.DB)
	for _, rail := range rails {
		currency := rail.Available.Currency
		for more := true; more && err == nil; {
			err = r.inTurn(ctx, func(ctx context.Context, tx store.Tx) error {
				copied, err := store.One(ctx, tx, store.Value[int64], `INSERT INTO rail_cursors (currency, copied) VALUES ($1, 0)
					ON CONFLICT (currency) DO UPDATE SET currency = $1 RETURNING copied`, currency)
				upTo := min(rail.Entries, copied+4*batch)
				if more = upTo < rail.Entries; err != nil || upTo <= copied {
					return err
				}
				if _, err := tx.ExecContext(ctx, `INSERT INTO rail_items (`+itemColumns+`, reported)
					SELECT movement, currency, -available_change, known_as, reference, made_at, FALSE, FALSE FROM entries
					WHERE org = $1 AND account = $2 AND number > $3 AND number <= $4 ON CONFLICT DO NOTHING`, rail.Org, rail.ID, copied, upTo); err != nil {
					return err
				}
				_, err = tx.ExecContext(ctx, `UPDATE rail_cursors SET copied = $1 WHERE currency = $2`, upTo, currency)
				return err
			})
			leaveAGap()
		}
	}
	return err
}

// leaveAGap lets another process have SQLite's write lock between two batches.
func leaveAGap() { time.Sleep(time.Millisecond) }
