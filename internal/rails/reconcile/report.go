package reconcile

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
)

const (
	// isBreak is spelt as in the index of breaks, or that would not be used.
	isBreak     = `result > 2`
	isOpen      = isBreak + ` AND resolved_by = ''`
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
		Number: l.number, Entry: l.entry, Result: max(l.result, unchecked), Place: l.place, Date: l.day.Format(time.DateOnly),
		BankAmount: amount(l.amount), LedgerAmount: amount(l.item.amount), Reference: l.reference, Process: string(l.item.reference),
		Text: l.text, Why: l.why, ResolvedBy: l.resolvedBy, Note: l.note,
	}
}

func (r Run) lines(ctx context.Context, where string, after int64, limit int) ([]*pb.ReportLine, error) {
	lines, err := store.All(ctx, r.DB, scanLine, selectLines+`AND number > $2 AND `+where+` ORDER BY number LIMIT $3`, r.Reference, after, limit)
	shown := make([]*pb.ReportLine, len(lines))
	for i := 0; err == nil && i < len(lines); i++ {
		shown[i] = lines[i].proto()
		err = r.name(ctx, lines[i], shown[i])
	}
	return shown, err
}

// Lines lists the report after a line number.
func (r Run) Lines(ctx context.Context, breaksOnly bool, after int64, limit int) ([]*pb.ReportLine, error) {
	if breaksOnly {
		return r.lines(ctx, isBreak, after, limit)
	}
	return r.lines(ctx, "TRUE", after, limit)
}

// keepCounts goes through the whole report once, so that no resolution has to.
func (r Run) keepCounts(ctx context.Context) error {
	t := &pb.Tally{}
	if err := r.DB.QueryRowContext(ctx, `SELECT
		COUNT(*) FILTER (WHERE result = 1), COUNT(*) FILTER (WHERE result = 2), COUNT(*) FILTER (WHERE result = 3), COUNT(*) FILTER (WHERE result = 4),
		COUNT(*) FILTER (WHERE result = 5), COUNT(*) FILTER (WHERE result = 6), COUNT(*) FILTER (WHERE result = 7), COUNT(*) FILTER (WHERE result = 8)
		FROM report_lines WHERE run = $1`, r.Reference,
	).Scan(&t.Matched, &t.SeenBefore, &t.OtherAmount, &t.BankOnly, &t.LedgerOnly, &t.Duplicate, &t.OutOfBalance, &t.OtherAccount); err != nil {
		return err
	}
	blob, err := proto.Marshal(t)
	if err != nil {
		return err
	}
	return r.DB.Exec(ctx, `INSERT INTO report_counts (run, tally) VALUES ($1, $2) ON CONFLICT (run) DO UPDATE SET tally = $2`, r.Reference, blob)
}

// Tally sums up a finished report.
func (r Run) Tally(ctx context.Context) (*pb.Tally, error) {
	t, err := store.One(ctx, r.DB, store.Proto[pb.Tally], `SELECT tally FROM report_counts WHERE run = $1`, r.Reference)
	if err != nil {
		return nil, err
	}
	t.OpenBreaks, err = store.One(ctx, r.DB, store.Value[int64], `SELECT COUNT(*) FROM report_lines WHERE run = $1 AND `+isOpen, r.Reference)
	if err == nil && t.GetOpenBreaks() > 0 {
		t.Breaks, err = r.lines(ctx, isOpen, 0, shownBreaks)
	}
	if err != nil {
		return nil, err
	}
	return t, r.countElsewhere(ctx, t)
}

// countElsewhere adds the breaks that other reconciliations wait on. A line that was seen before may be one of them.
func (r Run) countElsewhere(ctx context.Context, t *pb.Tally) error {
	runs, err := r.DB.OpenOfKind(ctx, pb.Kind_KIND_RECONCILIATION)
	for _, run := range runs {
		if run.Reference == r.Reference {
			continue
		}
		open, err := store.One(ctx, r.DB, store.Value[int64], `SELECT COUNT(*) FROM report_lines WHERE run = $1 AND `+isOpen, run.Reference)
		if err != nil {
			return err
		}
		if t.OpenElsewhere += open; open > 0 && len(t.GetOpenIn()) < shownBreaks {
			t.OpenIn = append(t.OpenIn, string(run.ID))
		}
	}
	return err
}

// Resolve puts a decision's comment on the open breaks that it names, or on all if it names none.
func (r Run) Resolve(ctx context.Context, d *pb.Decision) error {
	resolve := func(ctx context.Context, tx store.Tx, first, last int64) error {
		_, err := tx.ExecContext(ctx, `UPDATE report_lines SET resolved_by = $1, note = $2
			WHERE run = $3 AND number BETWEEN $4 AND $5 AND `+isOpen, d.GetActor().GetSubject(), d.GetComment(), r.Reference, first, last)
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
	return r.inRanges(ctx, resolve)
}

// inRanges runs a cheap change on the whole report, a range of numbers at a time.
func (r Run) inRanges(ctx context.Context, change func(ctx context.Context, tx store.Tx, first, last int64) error) error {
	const span = 10 * batch
	last, err := r.lastNumber(ctx, r.DB)
	if err != nil {
		return err
	}
	var done int64
	return r.inBatches(ctx, func(ctx context.Context, tx store.Tx) (bool, error) {
		done += span
		return done < last, change(ctx, tx, done-span+1, done)
	})
}

func (r Run) lastNumber(ctx context.Context, q store.Querier) (int64, error) {
	return store.One(ctx, q, store.Value[int64], `SELECT COALESCE(MAX(number), 0) FROM report_lines WHERE run = $1`, r.Reference)
}

// FirstNotOpen returns the first of the numbers that is not an open break, or 0.
func (r Run) FirstNotOpen(ctx context.Context, numbers []int64) (int64, error) {
	for _, number := range numbers {
		open, err := store.One(ctx, r.DB, store.Value[bool], `SELECT EXISTS (SELECT 1 FROM report_lines
			WHERE run = $1 AND number = $2 AND `+isOpen+`)`, r.Reference, number)
		if err != nil || !open {
			return number, err
		}
	}
	return 0, nil
}
