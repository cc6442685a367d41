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
	if c, err := s.byNumber(ctx, line); err != nil || c.makes(debit) {
		return c, err
	}
	known, err := s.remembered(ctx, line)
	if err != nil {
		return nil, err
	}
	due, err := s.achDue(ctx, line.Date)
	if err != nil {
		return nil, err
	}
	candidates, elsewhere := slices.Clone(due), map[process.Reference]bool{}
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
// It reads no other payment of the day, which may have a million.
func (s *Sums) byNumber(ctx context.Context, line statement.Line) (cover, error) {
	blocks, err := s.achBlocks(ctx, line.Date)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(blocks, func(b sentBlock) bool { return strconv.FormatInt(b.number, 10) == line.Batch }); at >= 0 {
		if c, err := s.byID(ctx, blocks[at].id); err != nil || c != nil {
			return c, err
		}
	}
	reference, err := ByTrace(ctx, s.db, s.partner, line.Trace)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	block, err := blockOf(ctx, s.db, reference)
	if err != nil || !slices.ContainsFunc(blocks, func(b sentBlock) bool { return b.id == block }) {
		return nil, err
	}
	return s.coverFor(ctx, []process.Reference{reference})
}

// achBlocks are the ACH batches that are effective on a day.
func (s *Sums) achBlocks(ctx context.Context, date time.Time) (ach []sentBlock, err error) {
	day := date.Format(time.DateOnly)
	if known, asked := s.blocks[day]; asked {
		return known, nil
	}
	blocks, err := blocksDue(ctx, s.db, s.partner, day)
	if err != nil {
		return nil, err
	}
	for _, block := range blocks {
		if record, err := s.db.RecordByReference(ctx, block.member); err != nil {
			return nil, err
		} else if record.GetPayment().GetScheme() == pb.Scheme_SCHEME_ACH {
			ach = append(ach, block)
		}
	}
	s.blocks[day] = ach
	return ach, nil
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

// achDue gives the sums that a bank may make of a day's ACH payments: each batch, each file's share of the day, and all.
func (s *Sums) achDue(ctx context.Context, date time.Time) (totals []cover, err error) {
	day := date.Format(time.DateOnly)
	if known, asked := s.days[day]; asked {
		return known, nil
	}
	blocks, err := s.achBlocks(ctx, date)
	if err != nil {
		return nil, err
	}
	var all cover
	files := map[string]cover{}
	for _, block := range blocks {
		c, err := s.byID(ctx, block.id)
		if err != nil {
			return nil, err
		}
		totals, all, files[block.file] = append(totals, c), append(all, c...), append(files[block.file], c...)
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		totals = append(totals, files[file].sorted())
	}
	s.days[day] = append(totals, all.sorted())
	return s.days[day], nil
}
