package reconcile

import (
	"context"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// item is a movement across a rail, as the ledger has it.
type item struct {
	movement string
	book     process.AccountID
	// amount is negative for money that left.
	amount    money.Amount
	knownAs   string
	reference process.Reference
	madeAt    int64
	matched   bool

	seenBy  process.Reference
	seenDay int64
	seenAs  string
}

const (
	itemColumns = `movement, book, currency, minor, known_as, reference, made_at, matched`
	selectItems = `SELECT ` + itemColumns + `, seen_by, seen_day, seen_as FROM rail_items `
)

func scanItem(row store.Row) (i item, err error) {
	err = row.Scan(&i.movement, &i.book, &i.amount.Currency, &i.amount.Minor, &i.knownAs, &i.reference, &i.madeAt, &i.matched, &i.seenBy, &i.seenDay, &i.seenAs)
	return i, err
}

// collect copies the rails' new entries. Doing it here keeps the cost off each payment.
func (r Run) collect(ctx context.Context) error {
	rails, err := ledger.Rails(ctx, r.DB)
	for i := 0; err == nil && i < len(rails); i++ {
		rail, prefix := rails[i], ""
		if rail.ID != ledger.FirstRailBook(rail.Available.Currency) {
			// A correction between two banks is an item at each.
			prefix = string(rail.ID) + " "
		}
		err = r.inBatches(ctx, func(ctx context.Context, tx store.Tx) (bool, error) {
			copied, err := store.One(ctx, tx, store.Value[int64], `INSERT INTO rail_cursors (book, copied) VALUES ($1, 0)
				ON CONFLICT (book) DO UPDATE SET book = $1 RETURNING copied`, rail.ID)
			upTo := min(rail.Entries, copied+4*batch)
			if err != nil || upTo <= copied {
				return false, err
			}
			if _, err := tx.ExecContext(ctx, `INSERT INTO rail_items (`+itemColumns+`, reported)
				SELECT CASE WHEN movement LIKE '%/correct' THEN $5 || movement ELSE movement END,
					account, currency, minor, known_as, reference, made_at, FALSE, FALSE FROM `+ledger.Crossings+`
				WHERE TRUE ON CONFLICT DO NOTHING`, rail.Org, rail.ID, copied, upTo, prefix); err != nil {
				return false, err
			}
			_, err = tx.ExecContext(ctx, `UPDATE rail_cursors SET copied = $1 WHERE book = $2`, upTo, rail.ID)
			return upTo < rail.Entries, err
		})
	}
	return err
}

// setAside makes leftovers of a book's unmatched items of a period, which puts them into the indexes that only Finish needs.
func (r Run) setAside(ctx context.Context, book process.AccountID, p Period) error {
	return r.eachItem(ctx, book, p, `NOT leftover AND NOT matched ORDER BY made_at`, func(ctx context.Context, tx store.Tx, i item) error {
		_, err := tx.ExecContext(ctx, `UPDATE rail_items SET leftover = TRUE, spelling = $1 WHERE movement = $2`, []byte(i.knownAs), i.movement)
		return err
	})
}

// eachItem changes the items of a period that meet a condition, a batch at a time, until none meets it.
func (r Run) eachItem(ctx context.Context, book process.AccountID, p Period, which string, change func(context.Context, store.Tx, item) error) error {
	return r.inBatches(ctx, func(ctx context.Context, tx store.Tx) (bool, error) {
		items, err := store.All(ctx, tx, scanItem, selectItems+`WHERE book = $1 AND made_at >= $2 AND made_at < $3 AND `+which+` LIMIT $4`,
			book, p.From.UnixMicro(), p.Until.UnixMicro(), batch)
		for i := 0; err == nil && i < len(items); i++ {
			err = change(ctx, tx, items[i])
		}
		return len(items) == batch, err
	})
}
