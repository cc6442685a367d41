package filerail

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// expect tells of a line ahead of its turn. Two equal totals are ambiguous, unless the file debits both.
func (s *Sums) expect(line statement.Line) {
	if whole := line.Whole(); len(line.Parts) == 0 && !whole.Fee && !whole.Reversal && whole.Order == "" && len(idsIn(line, whole)) == 0 {
		s.expected[daySum{line.Day(), line.Amount}]++
	}
}

// byTotal is for a debit that names nothing of Sluice's. It may be an entry that a notification has given
// in detail, or the total of ACH payments that are due on its day.
func (s *Sums) byTotal(ctx context.Context, of statement.Statement, line statement.Line, debit money.Amount) (cover, error) {
	key := daySum{line.Day(), line.Amount}
	s.had[key]++
	known, err := s.remembered(ctx, line)
	if err != nil {
		return nil, err
	}
	due, err := s.achDue(ctx, line.Date)
	if err != nil {
		return nil, err
	}
	if c, err := s.byNumber(ctx, line, due); err != nil || c.makes(debit) {
		return c, err
	}
	candidates, elsewhere := slices.Clone(due.totals), map[process.Reference]bool{}
	for entry, c := range known {
		switch {
		case entry.name == s.entryName(line) && c.makes(debit):
			return c, nil
		case entry.format == of.Message && entry.name[0] != '#' && line.BankReference != "":
			// Another reference of the same sort is another debit.
			c.mark(elsewhere)
		default:
			candidates = append(candidates, c)
		}
	}
	var fitting []cover
	for _, c := range candidates {
		if c.makes(debit) && !c.meets(s.used) && !c.meets(elsewhere) && !slices.ContainsFunc(fitting, func(o cover) bool { return slices.Equal(c, o) }) {
			fitting = append(fitting, c)
		}
	}
	if debits := max(1, s.expected[key]-s.had[key]+1); len(fitting) == 0 || len(fitting) > debits || overlap(fitting) {
		return nil, nil
	}
	return fitting[0], nil
}

// byNumber gives the day's ACH batch or entry whose number a line has. The number may be the bank's own, so the sum must agree.
func (s *Sums) byNumber(ctx context.Context, line statement.Line, due achDay) (cover, error) {
	if c := due.batches[line.Batch]; c != nil || line.Trace == "" {
		return c, nil
	}
	reference, err := ByTrace(ctx, s.db, s.partner, line.Trace)
	if at := slices.IndexFunc(due.all, func(p covered) bool { return p.reference == reference }); at >= 0 {
		return due.all[at : at+1], nil
	} else if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	return nil, err
}

func (c cover) mark(set map[process.Reference]bool) {
	for _, p := range c {
		set[p.reference] = true
	}
}

func (c cover) meets(set map[process.Reference]bool) bool {
	return slices.ContainsFunc(c, func(p covered) bool { return set[p.reference] })
}

func overlap(covers []cover) bool {
	seen := map[process.Reference]bool{}
	return slices.ContainsFunc(covers, func(c cover) bool {
		defer c.mark(seen)
		return c.meets(seen)
	})
}

// achDay is the ACH payments that are effective on one day.
type achDay struct {
	all cover
	// batches go by their numbers.
	batches map[string]cover
	// totals are each batch, each file's share of the day, and all.
	totals []cover
}

func (s *Sums) achDue(ctx context.Context, date time.Time) (achDay, error) {
	day := date.Format(time.DateOnly)
	if due, known := s.days[day]; known {
		return due, nil
	}
	blocks, err := blocksDue(ctx, s.db, s.partner, day)
	if err != nil {
		return achDay{}, err
	}
	due, files := achDay{batches: map[string]cover{}}, map[string]cover{}
	for _, block := range blocks {
		if record, err := s.db.RecordByReference(ctx, block.member); err != nil {
			return due, err
		} else if record.GetPayment().GetScheme() != pb.Scheme_SCHEME_ACH {
			continue
		}
		c, err := s.byID(ctx, block.id)
		if err != nil {
			return due, err
		}
		due.batches[strconv.FormatInt(block.number, 10)], files[block.file] = c, append(files[block.file], c...)
		due.totals, due.all = append(due.totals, c), append(due.all, c...)
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		due.totals = append(due.totals, files[file].sorted())
	}
	due.totals = append(due.totals, due.all.sorted())
	s.days[day] = due
	return due, nil
}
