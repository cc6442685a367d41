package batch

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// Hear judges the decisions that are stored for the items: the bank's answers, and makers' cancellations.
// It stops after some seconds, so that its progress shows, and reports whether there may be more.
func (b Batch) Hear(ctx context.Context) (more bool, err error) {
	const round = 2 * time.Second
	for after, began := process.Reference(""), time.Now(); time.Since(began) < round; {
		references, err := b.DB.UnheardItems(ctx, b.reference(), after, b.DB.Chunk())
		if err != nil || len(references) == 0 {
			return false, err
		}
		after = references[len(references)-1]
		if err := b.change(ctx, slices.Compact(references), func(c *change) error {
			for _, s := range c.items {
				c.hear(s)
			}
			return nil
		}); err != nil || len(references) < b.DB.Chunk() {
			return false, err
		}
	}
	return true, nil
}

// hear acts on the ordinary decisions. Any other is for a workflow of the item's own. An item that is unsent
// has no wait, so all that applies to it stops it, and none is set apart before the batch is approved.
func (c *change) hear(s *pb.Status) {
	c.noteSent(s)
	for _, d := range pending(s) {
		byRail := d.GetActor().GetPartner() && d.GetWait() == pb.Wait_WAIT_SETTLEMENT
		if byRail && !s.GetCancellable() {
			// Its callback has overtaken its answer.
			c.awaitRail(s)
		}
		switch outcome, refusal := process.Judge(s, d); {
		case outcome != process.Applied || d.GetVerdict() == process.Note:
			d.Outcome, d.Refusal = outcome, refusal
			continue
		case s.GetCancellable():
			d.Outcome = outcome
			c.release(s, process.StoppedBy(d))
		case byRail && d.GetVerdict() == process.Reject:
			d.Outcome = outcome
			c.declined(s, d.GetBankReason())
		case byRail && money.Of(d.GetAmount()) == money.Of(s.GetPayment().GetAmount()):
			d.Outcome = outcome
			c.settled(s)
		default:
			c.setApart(s)
		}
		return
	}
	c.keep(s)
}

func (c *change) awaitRail(s *pb.Status) {
	if s.GetWait() == nil {
		process.CloseCurrent(s, c.now)
		process.OpenWait(s, &pb.OpenWait{
			Kind: pb.Wait_WAIT_SETTLEMENT, AllowedVerdicts: []pb.Verdict{process.Approve, process.Reject},
			Deadline: timestamppb.New(c.now.Add(s.GetPolicy().GetSettlementTimeout().AsDuration())),
		}, pb.Reason_REASON_UNSPECIFIED, c.now)
	}
}

func (c *change) settled(s *pb.Status) {
	s.GetPayment().SettledAmount = s.GetPayment().GetAmount()
	c.pay(s)
}

func (c *change) declined(s *pb.Status, why *pb.BankReason) {
	s.GetPayment().BankReason = why
	c.release(s, process.Rejected(pb.Reason_REASON_SETTLEMENT_DECLINED))
}

// conclude acts on a rail's answer that is not "pending".
func (c *change) conclude(s *pb.Status, answer rail.Answer) {
	switch {
	case answer.State == rail.Withheld && s.GetCancellable():
		c.release(s, process.Rejected(pb.Reason_REASON_ACCOUNT_FROZEN))
	case slices.ContainsFunc(pending(s), func(d *pb.Decision) bool { return d.GetActor().GetPartner() && d.GetVerdict() != process.Note }):
		// A callback is heard before any money is given back.
		c.hear(s)
	case answer.Left() && answer.Amount == money.Of(s.GetPayment().GetAmount()):
		c.settled(s)
	case answer.State == rail.Declined:
		c.declined(s, payments.BankReason(answer.Code))
	default:
		c.setApart(s)
	}
}
