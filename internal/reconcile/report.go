package reconcile

import (
	"cmp"
	"context"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/store"
)

const (
	isBreak     = `result > 2`
	shownBreaks = 20
)

func (l line) proto() *pb.ReportLine {
	amount := func(a money.Amount) *pb.Money {
		if a.Currency == "" {
			return nil
		}
		return a.Proto()
	}
	return &pb.ReportLine{
		Number: l.number, Result: max(l.result, unchecked), Place: l.place, Date: l.day.Format(time.DateOnly),
		BankAmount: amount(l.amount), LedgerAmount: amount(l.item.amount), Reference: l.reference, Process: string(l.item.reference),
		Text: l.text, Why: l.why, ResolvedBy: l.resolvedBy, Note: l.note,
	}
}

func (r Run) lines(ctx context.Context, where string, after int64, limit int) ([]*pb.ReportLine, error) {
	return store.All(ctx, r.DB, func(row store.Row) (*pb.ReportLine, error) {
		l, err := scanLine(row)
		return l.proto(), err
	}, selectLines+`AND number > $2 AND `+where+` ORDER BY number LIMIT $3`, r.Reference, after, limit)
}

// Lines lists the report after a line number.
func (r Run) Lines(ctx context.Context, breaksOnly bool, after int64, limit int) ([]*pb.ReportLine, error) {
	if breaksOnly {
		return r.lines(ctx, isBreak, after, limit)
	}
	return r.lines(ctx, "TRUE", after, limit)
}

// Tally sums the report up.
func (r Run) Tally(ctx context.Context) (*pb.Tally, error) {
	t := &pb.Tally{}
	err := r.DB.QueryRowContext(ctx, `SELECT
		COUNT(*) FILTER (WHERE result = 1), COUNT(*) FILTER (WHERE result = 2), COUNT(*) FILTER (WHERE result = 3), COUNT(*) FILTER (WHERE result = 4),
		COUNT(*) FILTER (WHERE result = 5), COUNT(*) FILTER (WHERE result = 6), COUNT(*) FILTER (WHERE result = 7),
		COUNT(*) FILTER (WHERE `+isBreak+` AND resolved_by = '') FROM report_lines WHERE run = $1`, r.Reference,
	).Scan(&t.Matched, &t.SeenBefore, &t.OtherAmount, &t.BankOnly, &t.LedgerOnly, &t.Duplicate, &t.OutOfBalance, &t.OpenBreaks)
	if err == nil && t.GetOpenBreaks() > 0 {
		t.Breaks, err = r.lines(ctx, isBreak+` AND resolved_by = ''`, 0, shownBreaks)
	}
	return t, err
}

// Resolve puts a decision's comment on the open breaks that it names, or on all if it names none.
func (r Run) Resolve(ctx context.Context, d *pb.Decision) error {
	resolve := func(ctx context.Context, tx store.Tx, first, last int64) error {
		_, err := tx.ExecContext(ctx, `UPDATE report_lines SET resolved_by = $1, note = $2
			WHERE run = $3 AND number BETWEEN $4 AND $5 AND `+isBreak+` AND resolved_by = ''`, d.GetActor().GetSubject(), d.GetComment(), r.Reference, first, last)
		return err
	}
	if len(d.GetBreaks()) > 0 {
		return r.inTurn(ctx, func(ctx context.Context, tx store.Tx) (err error) {
			for _, number := range d.GetBreaks() {
				err = cmp.Or(err, resolve(ctx, tx, number, number))
			}
			return err
		})
	}
	last, err := r.lastNumber(ctx, r.DB)
	for first := int64(1); err == nil && first <= last; first += 10 * batch {
		err = r.inTurn(ctx, func(ctx context.Context, tx store.Tx) error { return resolve(ctx, tx, first, first+10*batch-1) })
		leaveAGap()
	}
	return err
}

func (r Run) lastNumber(ctx context.Context, q store.Querier) (int64, error) {
	return store.One(ctx, q, store.Value[int64], `SELECT COALESCE(MAX(number), 0) FROM report_lines WHERE run = $1`, r.Reference)
}

// FirstNotOpen returns the first of the numbers that is not an open break, or 0.
func (r Run) FirstNotOpen(ctx context.Context, numbers []int64) (int64, error) {
	for _, number := range numbers {
		open, err := store.One(ctx, r.DB, store.Value[bool], `SELECT EXISTS (SELECT 1 FROM report_lines
			WHERE run = $1 AND number = $2 AND `+isBreak+` AND resolved_by = '')`, r.Reference, number)
		if err != nil || !open {
			return number, err
		}
	}
	return 0, nil
}
