package reconcile

import (
	"context"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Finish matches what is left of the file, and then adds the gaps between statements and what only the ledger has.
func (r Run) Finish(ctx context.Context, loaded Loaded) error {
	r, err := r.prepared(ctx)
	if err != nil {
		return err
	}
	leftovers := func(ctx context.Context) error { return r.eachLine(ctx, 0, loaded.Rows, unplaced, r.leftover) }
	for _, step := range []func(context.Context) error{r.learnAccounts, r.collect, r.setCandidatesAside, leftovers, r.placeCorrections, r.checkBalances} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	for _, period := range loaded.Periods {
		if err := r.missing(ctx, period); err != nil {
			return err
		}
	}
	return r.keepCounts(ctx)
}

// leftover goes by a reference in the line's text, but only with the very amount, and only now that
// every line with a reference of its own has had its turn.
func (r Run) leftover(ctx context.Context, tx store.Tx, l *line) error {
	named, err := r.namedBy(ctx, tx, l, l.quoted)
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

// missing reports, once each, the items that a statement should have had.
func (r Run) missing(ctx context.Context, p Period) error {
	// The bank has booked all that is older than the newest item it shows, whatever dates it gives. That does not hold
	// for a statement from an inbox, whose run has an origin: the ledger has its items only since it came.
	fromInbox, err := r.DB.HasOrigin(ctx, r.Reference)
	if err == nil && !fromInbox {
		var newest int64
		newest, err = store.One(ctx, r.DB, store.Value[int64], `SELECT COALESCE(MAX(ledger_at), 0) FROM report_lines
			WHERE run = $1 AND ledger_currency = $2 AND account = $3`, r.Reference, p.Currency, p.Account)
		p.Until = later(p.Until, time.UnixMicro(newest))
	}
	for _, book := range r.shelf.own(p.Account, p.Currency) {
		if err == nil {
			err = r.missingIn(ctx, book, p)
		}
	}
	return err
}

func (r Run) missingIn(ctx context.Context, book process.AccountID, p Period) error {
	// Reaching back to the first statement covers the days between two.
	if err := r.inTurn(ctx, func(ctx context.Context, tx store.Tx) error {
		since, err := store.One(ctx, tx, store.Value[int64], `INSERT INTO rail_cursors (book, copied, since) VALUES ($1, 0, $2)
			ON CONFLICT (book) DO UPDATE SET since = CASE WHEN rail_cursors.since < $2 THEN rail_cursors.since ELSE $2 END RETURNING since`,
			book, p.From.UnixMicro())
		p.From = time.UnixMicro(since)
		return err
	}); err != nil {
		return err
	}
	if err := r.setAside(ctx, book, p); err != nil {
		return err
	}
	return r.eachItem(ctx, book, p, `leftover AND NOT matched AND NOT reported ORDER BY made_at, movement`, r.reportMissing)
}

func (r Run) reportMissing(ctx context.Context, tx store.Tx, i item) error {
	if _, err := tx.ExecContext(ctx, `UPDATE rail_items SET reported = TRUE WHERE movement = $1`, i.movement); err != nil {
		return err
	}
	return r.append(ctx, tx, line{result: pb.Result_RESULT_LEDGER_ONLY, day: time.UnixMicro(i.madeAt), reference: i.knownAs, item: i})
}
