package batch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// The steps in this file are for a database that was restored from a backup. None sends anything.

// ErrOtherRows means that a file no longer reads as it did, as after a change of the config.
var ErrOtherRows = errors.New("its file no longer gives the rows that it gave")

// ReadAgain stores the rows of a batch whose status has what the first reading found.
func (b Batch) ReadAgain(ctx context.Context, world process.World) error {
	first, again := b.Status.GetBatch(), Batch{b.DB, proto.CloneOf(b.Status)}
	now := again.Status.GetBatch()
	now.Count, now.BadRows, now.Problem = 0, 0, ""
	if err := again.Read(ctx, world); err != nil {
		return err
	}
	if now.GetProblem() != first.GetProblem() || now.GetCount() != first.GetCount() || !proto.Equal(now.GetTotal(), first.GetTotal()) {
		return fmt.Errorf("%w: %d rows of %s in all. %s", ErrOtherRows, now.GetCount(), again.total(), now.GetProblem())
	}
	return nil
}

// Recollect asks the rails about each open item, and takes their answers as a send does. An item that its rail does not know stays as it is.
func (b Batch) Recollect(ctx context.Context, sender transfer.Sender) error {
	ask := func(items []*pb.Status) error {
		if items[0].GetPayment().GetRail() == "" {
			return nil
		}
		results := sender.LookUp(ctx, convert(items, transfer.OrderOf))
		for _, result := range results {
			if result.Err != nil {
				return fmt.Errorf("asking %s: %w", items[0].GetPayment().GetRail(), result.Err)
			}
		}
		known := slices.DeleteFunc(items, func(s *pb.Status) bool { return !results[process.ReferenceOf(s)].Known() })
		if err := b.noteSubmissions(ctx, known); err != nil {
			return err
		}
		return b.change(ctx, referencesOf(known), func(c *change) error {
			for _, s := range c.items {
				c.sent(s, results[process.ReferenceOf(s)])
			}
			return nil
		})
	}
	for _, state := range []pb.State{awaited, unsent} {
		if err := b.Each(ctx, state, func(items []*pb.Status) error { return Partners{Sender: sender}.eachCall(items, ask) }); err != nil {
			return err
		}
	}
	return nil
}

// SentAt is the earliest at which an item can have been sent.
func (b Batch) SentAt() time.Time {
	for _, item := range b.Status.GetTimeline() {
		if item.GetStep() == pb.Step_STEP_SUBMIT {
			return item.GetStartedAt().AsTime()
		}
	}
	return b.Status.GetStartedAt().AsTime()
}

func (b Batch) noteSubmissions(ctx context.Context, items []*pb.Status) error {
	return b.DB.Write(ctx, func(tx store.Tx) error {
		for _, s := range items {
			if _, err := transfer.NoteSubmission(ctx, tx, process.ReferenceOf(s), process.Partner(s.GetPayment().GetRail()), b.SentAt()); err != nil {
				return err
			}
		}
		return nil
	})
}

// MoveWithin makes the moves to the org's own accounts that are still open.
func (b Batch) MoveWithin(ctx context.Context) error {
	return b.Each(ctx, unsent, func(items []*pb.Status) error {
		for _, s := range items {
			if s.GetPayment().GetRail() == "" {
				if err := b.moveWithin(ctx, s); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// Doubt makes a terminated payment of each item in a state. That is never sent, and keeps its money until operators
// say whether it has left. maybeSent notes the send that it may have had.
func (b Batch) Doubt(ctx context.Context, state pb.State, maybeSent func(store.Tx, *pb.Status) error) error {
	return b.Each(ctx, state, func(items []*pb.Status) error {
		return b.change(ctx, referencesOf(items), func(c *change) error {
			for _, s := range c.items {
				byRail := s.GetPayment().GetRail() != ""
				if byRail {
					if err := maybeSent(c.tx, s); err != nil {
						return err
					}
				}
				s.InBatch.Apart = true
				process.MarkTerminated(s, byRail, c.now)
				if err := c.tx.PutBack(ctx, 0, s); err != nil {
					return err
				}
			}
			return nil
		})
	})
}
