package filerail

import (
	"cmp"
	"context"
	"maps"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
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

// eachSent visits those of some payments that were sent to the partner, and holds only a set of them at a time.
func (s *Sums) eachSent(ctx context.Context, references []process.Reference, visit func(*pb.Status)) error {
	for some := range slices.Chunk(references, atOnce) {
		sent, err := sentAmong(ctx, s.db, s.partner, some)
		if err != nil {
			return err
		}
		records, err := s.db.Records(ctx, slices.Collect(maps.Keys(sent)))
		if err != nil {
			return err
		}
		for _, record := range records {
			visit(record.Status)
		}
	}
	return nil
}

// coverFor leaves out the payments that the bank will not have debited.
func (s *Sums) coverFor(ctx context.Context, references []process.Reference) (c cover, err error) {
	err = s.eachSent(ctx, references, func(status *pb.Status) {
		if status.GetPayment() != nil && !isRejected(status) {
			c = append(c, covered{process.ReferenceOf(status), money.Of(status.GetPayment().GetAmount())})
		}
	})
	return c.sorted(), err
}

// asSettled keeps the payments that the bank has already said it paid, with the amounts that it gave. A sum may be
// of these alone: the bank can hold a transfer back, and reject nothing.
func (s *Sums) asSettled(ctx context.Context, all cover) (c cover, err error) {
	references := make([]process.Reference, len(all))
	for i, p := range all {
		references[i] = p.reference
	}
	err = s.eachSent(ctx, references, func(status *pb.Status) {
		said := status.GetDecisions()
		i := slices.IndexFunc(said, func(d *pb.Decision) bool {
			return d.GetActor().GetPartner() && d.GetVerdict() == process.Approve && d.GetAmount() != nil
		})
		if reference := process.ReferenceOf(status); i >= 0 && !s.used[reference] {
			c = append(c, covered{reference, money.Of(said[i].GetAmount())})
		}
	})
	return c.sorted(), err
}

// isRejected goes by the bank's word too, which a worker may not have acted on yet.
func isRejected(s *pb.Status) bool {
	return !payments.Paid(s) && (process.Ended(s) || slices.ContainsFunc(s.GetDecisions(), func(d *pb.Decision) bool {
		return d.GetActor().GetPartner() && d.GetVerdict() == process.Reject
	}))
}
