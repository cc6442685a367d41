// Package reconcile checks what the ledger says has crossed a rail against what the bank says.
// All its work is in the database, in short transactions, so any part can run again after a crash.
package reconcile

import (
	"context"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/reconciliations"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// batch is the rows of one transaction. It holds SQLite's one write lock for some tens of milliseconds.
const batch = 500

const (
	unchecked = pb.Result_RESULT_UNSPECIFIED
	// unplaced is a line whose reference is none of the ledger's, and that may yet match by amount.
	unplaced pb.Result = -1
)

// Run is one reconciliation.
type Run struct {
	DB        *store.DB
	Banks     Banks
	Reference process.Reference
	// Alive is called after each batch.
	Alive func()

	shelf *shelf
	// doubted is set for a file that does not add up, and that no person has vouched for by uploading it.
	doubted bool
}

// prepared is a Run that can judge lines.
func (r Run) prepared(ctx context.Context) (Run, error) {
	r.shelf = &shelf{banks: r.Banks}
	record, err := r.DB.RecordByReference(ctx, r.Reference)
	if reconciliations.IsFromInbox(record.Status) {
		// A row that is of no entry tells of a statement's totals.
		r.doubted, err = store.One(ctx, r.DB, store.Value[bool], `SELECT EXISTS (SELECT 1 FROM report_lines WHERE run = $1 AND entry = 0 AND result IN ($2, $3, $4))`,
			r.Reference, int32(unchecked), int32(pb.Result_RESULT_OUT_OF_BALANCE), int32(pb.Result_RESULT_SEEN_BEFORE))
	}
	return r, unlessAbsent(err)
}

// inTurn runs one batch. Reconciliations take turns, so that no two match the same item.
func (r Run) inTurn(ctx context.Context, work func(context.Context, store.Tx) error) error {
	defer r.Alive()
	return r.DB.Write(ctx, func(tx store.Tx) error {
		// The transaction ends with ctx. Watching it for each statement too would cost a goroutine each.
		ctx := context.WithoutCancel(ctx)
		if _, err := tx.ExecContext(ctx, `UPDATE rail_cursors SET copied = copied WHERE book = ''`); err != nil {
			return err
		}
		if r.shelf != nil {
			if err := r.shelf.read(ctx, tx); err != nil {
				return err
			}
		}
		return work(ctx, tx)
	})
}

// inBatches runs batches until one says that no more is left.
func (r Run) inBatches(ctx context.Context, work func(context.Context, store.Tx) (more bool, err error)) error {
	for {
		var more bool
		if err := r.inTurn(ctx, func(ctx context.Context, tx store.Tx) (err error) {
			more, err = work(ctx, tx)
			return err
		}); err != nil || !more {
			return err
		}
		// The gap lets another process have SQLite's write lock.
		time.Sleep(time.Millisecond)
	}
}

// line is a row of a report.
type line struct {
	number, entry      int64
	result             pb.Result
	fingerprint, place string
	account            Account
	day                time.Time
	amount             money.Amount
	reference, text    string
	// quoted is a reference that is only in the text, which a customer may have written.
	bankReference, quoted string

	item             item
	why              string
	resolvedBy, note string
}

const selectLines = `SELECT number, result, fingerprint, place, day, currency, minor, reference, text, bank_reference, quoted,
	ledger_currency, ledger_minor, process, why, resolved_by, note, account, entry FROM report_lines WHERE run = $1 `

func scanLine(row store.Row) (l line, err error) {
	var day int64
	err = row.Scan(&l.number, (*int32)(&l.result), &l.fingerprint, &l.place, &day, &l.amount.Currency, &l.amount.Minor, &l.reference, &l.text,
		&l.bankReference, &l.quoted, &l.item.amount.Currency, &l.item.amount.Minor, &l.item.reference, &l.why, &l.resolvedBy, &l.note, &l.account, &l.entry)
	l.day = time.UnixMicro(day).UTC()
	return l, err
}

func (r Run) insert(ctx context.Context, tx store.Tx, l line) error {
	_, err := tx.ExecContext(ctx, `
		INSERT INTO report_lines (run, number, result, fingerprint, place, day, currency, minor, reference, text,
			ledger_currency, ledger_minor, process, why, bank_reference, quoted, account, entry)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18) ON CONFLICT DO NOTHING`,
		r.Reference, l.number, int32(l.result), l.fingerprint, l.place, l.day.UnixMicro(), l.amount.Currency, l.amount.Minor, l.reference, l.text,
		l.item.amount.Currency, l.item.amount.Minor, l.item.reference, l.why, l.bankReference, l.quoted, l.account, l.entry)
	return err
}

// append adds a line after the last.
func (r Run) append(ctx context.Context, tx store.Tx, l line) error {
	last, err := r.lastNumber(ctx, tx)
	if err != nil {
		return err
	}
	l.number = last + 1
	return r.insert(ctx, tx, l)
}

// conclude stores a line's result, and uses up its item unless it is a duplicate.
func (r Run) conclude(ctx context.Context, tx store.Tx, l line) error {
	if l.item.movement != "" && l.result != pb.Result_RESULT_DUPLICATE {
		if _, err := tx.ExecContext(ctx, `UPDATE rail_items SET matched = TRUE, seen_by = $1, seen_day = $2, seen_as = $3 WHERE movement = $4`,
			r.Reference, l.day.UnixMicro(), l.bankReference, l.item.movement); err != nil {
			return err
		}
	}
	_, err := tx.ExecContext(ctx, `UPDATE report_lines SET result = $1, ledger_currency = $2, ledger_minor = $3, ledger_at = $4, process = $5, why = $6, book = $9
		WHERE run = $7 AND number = $8`,
		int32(l.result), l.item.amount.Currency, l.item.amount.Minor, l.item.madeAt, l.item.reference, l.why, r.Reference, l.number, l.item.book)
	return err
}

// eachLine judges the lines in a range that have a result, a batch at a time.
func (r Run) eachLine(ctx context.Context, after, last int64, with pb.Result, judge func(context.Context, store.Tx, *line) error) error {
	for {
		// Reading outside the transaction leaves other writers a gap.
		lines, err := store.All(ctx, r.DB, scanLine, selectLines+`AND number > $2 AND number <= $3 AND result = $4 ORDER BY number LIMIT $5`,
			r.Reference, after, last, int32(with), batch)
		if err != nil || len(lines) == 0 {
			return err
		}
		first := lines[0].number
		after = lines[len(lines)-1].number
		if err := r.inTurn(ctx, func(ctx context.Context, tx store.Tx) error {
			// A straggling attempt may have done this batch meanwhile.
			todo, err := store.One(ctx, tx, store.Value[bool], `SELECT result = $1 FROM report_lines WHERE run = $2 AND number = $3`, int32(with), r.Reference, first)
			if err == nil && todo {
				err = lockUnposted(ctx, tx, lines)
			}
			for i := 0; err == nil && todo && i < len(lines); i++ {
				if err = judge(ctx, tx, &lines[i]); err == nil {
					err = r.conclude(ctx, tx, lines[i])
				}
			}
			return err
		}); err != nil {
			return err
		}
	}
}
