package reconcile

import (
	"context"
	"time"
	"unicode/utf8"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/store"
)

const (
	// nearby is how far apart the bank's date and the ledger's may be for a match by amount: a long weekend.
	nearby = 4 * 24 * time.Hour
	// shortestStump is the least of a reference that a format with a short field keeps.
	shortestStump = 10
)

// Finish matches by amount what is left of the file, and then adds what only the ledger has.
func (r Run) Finish(ctx context.Context, loaded Loaded) error {
	if err := r.collect(ctx); err != nil {
		return err
	}
	if err := r.eachLine(ctx, 0, loaded.Rows, unplaced, r.leftover); err != nil {
		return err
	}
	for _, period := range loaded.Periods {
		if err := r.missing(ctx, period); err != nil {
			return err
		}
	}
	return nil
}

// leftover goes by a reference in the line's text, but only with the very amount, and only now that
// every line with a reference of its own has had its turn.
func (r Run) leftover(ctx context.Context, tx store.Tx, l *line) error {
	named, err := namedBy(ctx, tx, l, l.quoted)
	if fresh, ok := l.exact(named, false); ok {
		l.result, l.item, l.why = pb.Result_RESULT_MATCHED, fresh, "by its amount, and the reference in its text"
	} else if err == nil && len(named) == 0 && l.quoted != "" {
		err = r.unrecorded(ctx, tx, l, process.Reference(l.quoted))
	}
	if err != nil || l.result != unplaced {
		return err
	}
	return r.byAmount(ctx, tx, l)
}

// byAmount matches a line only if it and one item are each other's only candidates. A line with a
// reference of its own is something else, unless that is the stump of the item's.
func (r Run) byAmount(ctx context.Context, tx store.Tx, l *line) error {
	l.result = pb.Result_RESULT_BANK_ONLY
	if l.reference != "" && len(l.reference) < shortestStump || l.quoted != "" {
		return nil
	}
	candidates, err := store.All(ctx, tx, scanItem, selectItems+`WHERE NOT matched AND currency = $1 AND minor = $2 AND made_at BETWEEN $3 AND $4
		AND SUBSTR(known_as, 1, $5) = $6 LIMIT 2`,
		l.amount.Currency, l.amount.Minor, l.day.Add(-nearby).UnixMicro(), l.day.Add(nearby).UnixMicro(), utf8.RuneCountInString(l.reference), l.reference)
	if err != nil || len(candidates) == 0 {
		return err
	}
	only := candidates[0]
	rivals, err := store.One(ctx, tx, store.Value[int], `SELECT COUNT(*) FROM (SELECT 1 FROM report_lines
		WHERE result = -1 AND run = $1 AND currency = $2 AND minor = $3 AND day BETWEEN $4 AND $5 AND reference IN ('', $6) LIMIT 2) AS lines`,
		r.Reference, l.amount.Currency, l.amount.Minor, only.madeAt-nearby.Microseconds(), only.madeAt+nearby.Microseconds(), l.reference)
	if err != nil {
		return err
	}
	if len(candidates) == 1 && rivals == 1 && !only.contested {
		l.result, l.item, l.why = pb.Result_RESULT_MATCHED, only, "by amount and date: neither has another candidate"
		return nil
	}
	l.why = "its amount and date fit more than one pair, and its reference does not say which"
	// Otherwise the last of the rivals would find itself alone.
	_, err = tx.ExecContext(ctx, `UPDATE rail_items SET contested = TRUE WHERE movement = $1`, only.movement)
	return err
}

// missing reports, once each, the items that a statement should have had.
func (r Run) missing(ctx context.Context, p Period) error {
	// The bank has booked all that is older than the newest item it shows, whatever dates it gives.
	newest, err := store.One(ctx, r.DB, store.Value[int64], `SELECT COALESCE(MAX(ledger_at), 0) FROM report_lines WHERE run = $1 AND ledger_currency = $2`,
		r.Reference, p.Currency)
	if err != nil {
		return err
	}
	for after, more := "", true; more && err == nil; leaveAGap() {
		err = r.inTurn(ctx, func(ctx context.Context, tx store.Tx) error {
			// Reaching back to the first statement covers the days between two.
			since, err := store.One(ctx, tx, store.Value[int64], `INSERT INTO rail_cursors (currency, copied, since) VALUES ($1, 0, $2)
				ON CONFLICT (currency) DO UPDATE SET since = CASE WHEN rail_cursors.since < $2 THEN rail_cursors.since ELSE $2 END RETURNING since`,
				p.Currency, p.From.UnixMicro())
			if err != nil {
				return err
			}
			items, err := store.All(ctx, tx, scanItem, selectItems+`WHERE NOT matched AND NOT reported AND movement > $1 ORDER BY movement LIMIT $2`, after, batch)
			more = len(items) == batch
			for _, i := range items {
				after = i.movement
				if err == nil && i.amount.Currency == p.Currency && i.madeAt >= since && i.madeAt < max(newest, p.Until.UnixMicro()) {
					err = r.reportMissing(ctx, tx, i)
				}
			}
			return err
		})
	}
	return err
}

func (r Run) reportMissing(ctx context.Context, tx store.Tx, i item) error {
	last, err := r.lastNumber(ctx, tx)
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `UPDATE rail_items SET reported = TRUE WHERE movement = $1`, i.movement); err != nil {
		return err
	}
	return r.insert(ctx, tx, line{number: last + 1, result: pb.Result_RESULT_LEDGER_ONLY, day: time.UnixMicro(i.madeAt), reference: i.knownAs, item: i})
}
