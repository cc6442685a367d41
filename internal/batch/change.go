package batch

import (
	"cmp"
	"context"
	"slices"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// change is one transaction's work on some open items. A step says what becomes of each, and then the ledger
// and the records are written for all at once.
type change struct {
	tx        store.Tx
	standing  transfer.Standing
	firstSent func(process.Reference) time.Time
	now       time.Time
	items     []*pb.Status

	changed, paid, unpaid, own []*pb.Status
	endings                    []process.Ending
}

// change locks the account, and any that it pays, before the records.
func (b Batch) change(ctx context.Context, references []process.Reference, step func(*change) error, payees ...ledger.Key) error {
	return b.DB.Write(ctx, func(tx store.Tx) error {
		if len(payees) > 0 {
			if _, err := ledger.LockAll(ctx, tx, append(payees, b.account())...); err != nil {
				return err
			}
		}
		standing, err := transfer.Lock(ctx, tx, b.account(), references...)
		if err != nil {
			return err
		}
		return (&change{tx: tx, standing: standing, firstSent: standing.FirstSent}).run(ctx, references, step)
	})
}

// run leaves out the records that have ended or have been set apart meanwhile.
func (c *change) run(ctx context.Context, references []process.Reference, step func(*change) error) error {
	records, err := c.tx.LockAll(ctx, references)
	if err != nil {
		return err
	}
	c.now, c.items = time.Now(), slices.DeleteFunc(carried(records), process.Ended)
	slices.SortFunc(c.items, func(a, b *pb.Status) int { return cmp.Compare(a.GetInBatch().GetRow(), b.GetInBatch().GetRow()) })
	if err := step(c); err != nil {
		return err
	}
	if err := c.moveMoney(ctx); err != nil {
		return err
	}
	return c.tx.SaveItems(ctx, c.changed)
}

// keep has the records written. Each item gets one call of this, or of one of the methods below.
func (c *change) keep(items ...*pb.Status) {
	for _, s := range items {
		s.Version++
	}
	c.changed = append(c.changed, items...)
}

// setApart hands an item to a workflow of its own, together with its pending decisions.
func (c *change) setApart(s *pb.Status) {
	c.noteSent(s)
	s.InBatch.Apart = true
	c.keep(s)
}

func (c *change) pay(s *pb.Status) {
	c.paid = append(c.paid, s)
	c.keep(s)
}

func (c *change) release(s *pb.Status, ending process.Ending) {
	c.unpaid, c.endings = append(c.unpaid, s), append(c.endings, ending)
	c.keep(s)
}

// noteSent puts a send that has begun on the timeline. The record is not written for that alone.
func (c *change) noteSent(s *pb.Status) {
	if at := c.firstSent(process.ReferenceOf(s)); s.GetCancellable() && !at.IsZero() {
		passed(s, pb.Step_STEP_SCREEN, at)
		process.BeginStep(s, pb.Step_STEP_SUBMIT, at)
		s.Cancellable = false
	}
}

func passed(s *pb.Status, step pb.Step, at time.Time) {
	process.BeginStep(s, step, at)
	process.CloseCurrent(s, at)
}

func (c *change) moveMoney(ctx context.Context) error {
	released, err := holdsOf(c.unpaid).Release(ctx, c.tx)
	if err != nil {
		return err
	}
	for i, s := range c.unpaid {
		end(s, pb.Step_STEP_RELEASE, released[i], c.endings[i])
	}
	for _, s := range c.own {
		receipt, err := ledger.HoldOf(s).MoveTo(ctx, c.tx, process.AccountOf(s, s.GetPayment().GetBeneficiary().GetAccount()))
		if err != nil {
			return err
		}
		end(s, pb.Step_STEP_RECORD, receipt, process.Rejected(receipt.Result.Reason()))
	}
	posted, err := ledger.PostAll(ctx, c.tx, convert(c.paid, func(s *pb.Status) ledger.Paid {
		return ledger.Paid{Hold: ledger.HoldOf(s), Through: process.Partner(s.GetPayment().GetRail()), Moved: payments.Moved(s.GetPayment())}
	}))
	for i, receipt := range posted {
		end(c.paid[i], pb.Step_STEP_RECORD, receipt, process.Rejected(receipt.Result.Reason()))
	}
	return err
}

// end follows the way in which the hold really ended.
func end(s *pb.Status, step pb.Step, receipt ledger.Receipt, ending process.Ending) {
	if receipt.Result == ledger.Posted {
		ending = process.Completed
	}
	process.CloseCurrent(s, receipt.At)
	process.BeginStep(s, step, receipt.At)
	process.AddEntries(s, ledger.Protos(receipt.Entries))
	process.End(s, ending, receipt.At)
	for _, d := range pending(s) {
		d.Outcome, d.Refusal = process.Judge(s, d)
	}
}

func pending(s *pb.Status) []*pb.Decision {
	return slices.DeleteFunc(slices.Clone(s.GetDecisions()), func(d *pb.Decision) bool { return d.GetOutcome() != process.Pending })
}
