package filerail

import (
	"cmp"
	"context"
	"errors"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// cover is some payments that a bank may debit in one sum, in the order of their references.
type cover []covered

type covered struct {
	reference process.Reference
	amount    money.Amount
}

// debit is the payment's share of a sum.
func (p covered) debit(sum statement.Detail) statement.Part {
	return statement.Part{
		Amount: money.Amount{Minor: -p.amount.Minor, Currency: p.amount.Currency},
		Detail: statement.Detail{Reference: string(p.reference), BankReference: sum.BankReference},
	}
}

// makes reports whether the payments add up to a debit.
func (c cover) makes(debit money.Amount) bool {
	for _, p := range c {
		if debit.Minor += p.amount.Minor; p.amount.Currency != debit.Currency || debit.Minor > 0 {
			return false
		}
	}
	return debit.Minor == 0
}

func (c cover) sorted() cover {
	slices.SortFunc(c, func(a, b covered) int { return cmp.Compare(a.reference, b.reference) })
	return c
}

// byID gives the payments of a file or a block.
func (s *Sums) byID(ctx context.Context, id string) (cover, error) {
	id, err := wholeID(ctx, s.db, s.partner, id)
	if err != nil {
		return nil, err
	}
	references, err := Members(ctx, s.db, s.partner, id)
	if err != nil {
		return nil, err
	}
	if len(references) == 0 {
		references = []process.Reference{process.Reference(id)}
	}
	return s.coverFor(ctx, references)
}

// coverFor leaves out the payments that the bank will not have debited.
func (s *Sums) coverFor(ctx context.Context, references []process.Reference) (c cover, err error) {
	for _, reference := range references {
		record, err := transfer.SentTo(ctx, s.db, s.partner, reference)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
		if record.GetPayment() != nil && !isRejected(record.Status) {
			c = append(c, covered{reference, money.Of(record.GetPayment().GetAmount())})
		}
	}
	return c.sorted(), nil
}

// asSettled keeps the payments that the bank has already said it paid, with the amounts that it gave. A sum may be
// of these alone: the bank can hold a transfer back, and reject nothing.
func (s *Sums) asSettled(ctx context.Context, all cover) (c cover, err error) {
	for _, p := range all {
		record, err := transfer.SentTo(ctx, s.db, s.partner, p.reference)
		if err != nil {
			return nil, err
		}
		said := record.GetDecisions()
		i := slices.IndexFunc(said, func(d *pb.Decision) bool {
			return d.GetActor().GetPartner() && d.GetVerdict() == process.Approve && d.GetAmount() != nil
		})
		if i >= 0 && !s.used[p.reference] {
			c = append(c, covered{p.reference, money.Of(said[i].GetAmount())})
		}
	}
	return c, nil
}

// isRejected goes by the bank's word too, which a worker may not have acted on yet.
func isRejected(s *pb.Status) bool {
	return !payments.Paid(s) && (process.Ended(s) || slices.ContainsFunc(s.GetDecisions(), func(d *pb.Decision) bool {
		return d.GetActor().GetPartner() && d.GetVerdict() == process.Reject
	}))
}
