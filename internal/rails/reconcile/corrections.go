package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// These are spelt as in their indexes, or those would not be used.
const (
	isOpenCorrection = `NOT matched AND movement LIKE '%/correct'`
	// unbooked finds the breaks in which the bank has moved an amount, $2 of $1, that the ledger has not.
	unbooked = `result IN (3, 4, 6) AND NOT booked AND currency = $1 AND (CASE WHEN result = 3 THEN minor - ledger_minor ELSE minor END) = $2`
)

// placeCorrections pairs each correction that crosses a rail with the difference that it mends.
// The bank moved that money before the correction was made, if ever, so no later statement will have it.
func (r Run) placeCorrections(ctx context.Context) error {
	var after string
	return r.inBatches(ctx, func(ctx context.Context, tx store.Tx) (bool, error) {
		corrections, err := store.All(ctx, tx, scanItem, selectItems+`WHERE `+isOpenCorrection+` AND movement > $1 ORDER BY movement LIMIT $2`, after, batch)
		for i := 0; err == nil && i < len(corrections); i++ {
			after = corrections[i].movement
			if err = r.bookLine(ctx, tx, corrections[i]); errors.Is(err, store.ErrNotFound) {
				err = unlessAbsent(undoItem(ctx, tx, corrections[i]))
			}
		}
		return len(corrections) == batch, err
	})
}

// bookLine finds the latest line of the bank's that a correction books, or returns ErrNotFound.
// A line of this file then matches. An earlier report keeps its break, for an operator to close.
func (r Run) bookLine(ctx context.Context, tx store.Tx, c item) error {
	args := []any{c.amount.Currency, c.amount.Minor, time.UnixMicro(c.madeAt).Add(nearby).UnixMicro(), c.knownAs}
	fitting := ` FROM report_lines WHERE ` + unbooked + ` AND day <= $3 AND ($4 = '' OR process IN ('', $4))`
	accounts, err := store.All(ctx, tx, store.Value[Account], `SELECT DISTINCT account`+fitting, args...)
	if accounts = slices.DeleteFunc(accounts, func(a Account) bool { return !r.shelf.reaches(a, c.book) }); len(accounts) == 0 {
		return cmp.Or(err, store.ErrNotFound)
	}
	fitting += ` AND account IN ` + list(&args, accounts)
	var run string
	var number int64
	if _, err := store.One(ctx, tx, func(row store.Row) (bool, error) { return true, row.Scan(&run, &number) },
		`SELECT run, number`+fitting+` ORDER BY day DESC, number LIMIT 1`, args...); err != nil {
		return err
	}
	change := `booked = TRUE, why = $3, process = CASE WHEN process = '' THEN $4 ELSE process END`
	if run == string(r.Reference) {
		change += `, result = 1, ledger_currency = currency, ledger_minor = minor`
	}
	if _, err := tx.ExecContext(ctx, `UPDATE report_lines SET `+change+` WHERE run = $1 AND number = $2`,
		run, number, "booked by the correction "+string(c.reference), c.reference); err != nil {
		return err
	}
	return useUp(ctx, tx, c)
}

// undoItem finds an entry that was missed at the bank and that a correction takes back, or returns ErrNotFound.
// Neither side may be a guess, so the entry is the correction's own payment, or the only one of its amount.
func undoItem(ctx context.Context, tx store.Tx, c item) error {
	missed, err := store.All(ctx, tx, scanItem, selectItems+`WHERE leftover AND NOT matched AND reported
		AND book = $1 AND minor = $2 AND made_at <= $3 AND ($4 = '' OR known_as = $4) LIMIT 2`, c.book, -c.amount.Minor, c.madeAt, c.knownAs)
	if err != nil {
		return err
	}
	if len(missed) != 1 {
		return store.ErrNotFound
	}
	return errors.Join(useUp(ctx, tx, missed[0]), useUp(ctx, tx, c))
}

func useUp(ctx context.Context, tx store.Tx, i item) error {
	_, err := tx.ExecContext(ctx, `UPDATE rail_items SET matched = TRUE WHERE movement = $1`, i.movement)
	return err
}

// caughtUp notes that the ledger now has a line that was a break in an earlier file.
func caughtUp(ctx context.Context, tx store.Tx, l *line) error {
	_, err := tx.ExecContext(ctx, `UPDATE report_lines SET booked = TRUE WHERE `+unbooked+` AND day = $3 AND fingerprint = $4`,
		l.amount.Currency, l.amount.Minor, l.day.UnixMicro(), l.fingerprint)
	return err
}
