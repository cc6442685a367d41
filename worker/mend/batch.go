package mend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/batch"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

var terminated = process.Rejected(pb.Reason_REASON_TERMINATED)

// lostBatch is a batch whose items are being put back. The file gives the rows, and the rails say which were sent.
// The others are paid only if none of them can have been dropped, and released only if the engine's counts agree.
type lostBatch struct {
	stores
	*subject
	items batch.Batch
	// apart are its items that have a workflow of their own.
	apart []*subject
	held  bool
}

// batchWrite is one write for all of a batch, at the time when it took its money.
func (s stores) batchWrite(p *subject, subjects []*subject, force bool) (write, error) {
	heldAt, err := p.heldAt()
	b := lostBatch{stores: s, subject: p, items: batch.Batch{DB: s.db, Status: p.live}, held: !heldAt.IsZero()}
	at := cmp.Or(heldAt, p.live.GetStartedAt().AsTime())
	for _, item := range subjects {
		if item.live.GetInBatch().GetReference() == p.live.GetReference() && (item.gap == NoRecord || item.gap == RecordBehind) {
			b.apart, item.afterBatch = append(b.apart, item), at
		}
	}
	return write{p, at, func(ctx context.Context) error {
		err := b.putBack(ctx)
		if err == nil || !force || ctx.Err() != nil {
			return err
		}
		// Its workflow must not go on with items that may have been paid or dropped.
		p.problem = cmp.Or(p.problem, err.Error())
		if err := cmp.Or(b.putBackApart(ctx), b.doubt(ctx, pb.State_STATE_RUNNING), b.doubt(ctx, pb.State_STATE_WAITING)); err != nil {
			return err
		}
		return b.giveUp(ctx)
	}}, err
}

func (b lostBatch) putBack(ctx context.Context) error {
	order := b.live.GetBatch()
	switch {
	case b.lostFile && b.problem != "":
		return store.ErrNotFound
	case b.lostFile || order.GetTotal() == nil:
		return b.save(ctx, b.live)
	}
	if b.lostRows() {
		world := process.World{Rules: b.config.Rules(), AccountCurrency: ledger.Currencies(b.db), OnboardedHolder: ledger.Holders(b.db)}
		if err := b.items.ReadAgain(ctx, world); err != nil {
			return err
		}
	}
	if order.GetProblem() != "" {
		return b.save(ctx, b.live)
	}
	if err := b.open(ctx); err != nil {
		return err
	}
	if err := b.putBackApart(ctx); err != nil {
		return err
	}
	if b.sending() {
		return b.afterSends(ctx)
	}
	return b.beforeSends(ctx)
}

func (b lostBatch) open(ctx context.Context) error {
	// The step that opens the rows will run again.
	if b.live.GetBatch().GetPhase() <= pb.Phase_PHASE_OPENING {
		return nil
	}
	// The controls let it through once, on a day whose counts are gone.
	b.items.Status = proto.CloneOf(b.items.Status)
	b.items.Status.Policy.DailyTotal = nil
	funds, err := b.items.Open(ctx, false)
	if err == nil && b.held {
		funds, err = b.items.Reserve(ctx)
	}
	if err == nil && funds != ledger.Reserved {
		err = fmt.Errorf("%w: its money was reserved, and is now %q", errOtherResult, funds)
	}
	return err
}

// putBackApart takes such items out of the batch's hands. Their own histories then give the rest.
func (b lostBatch) putBackApart(ctx context.Context) error {
	return b.db.Write(ctx, func(tx store.Tx) error {
		for _, item := range b.apart {
			first := item.stories[0].Input
			if err := cmp.Or(tx.PutBack(ctx, 0, first), tx.Reclaim(ctx, first)); err != nil {
				return err
			}
			if !first.GetCancellable() && first.GetPayment().GetRail() != "" {
				if err := b.maybeSent(ctx, tx, first); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (b lostBatch) maybeSent(ctx context.Context, tx store.Tx, item *pb.Status) error {
	return b.noteSend(ctx, tx, item, b.items.SentAt(), rail.Answer{})
}

func (b lostBatch) doubt(ctx context.Context, state pb.State) error {
	return b.items.Doubt(ctx, state, func(tx store.Tx, item *pb.Status) error { return b.maybeSent(ctx, tx, item) })
}

// giveUp ends a batch that carries nothing more.
func (b lostBatch) giveUp(ctx context.Context) error {
	ended := proto.CloneOf(b.live)
	if !process.Ended(ended) {
		process.End(ended, terminated, time.Now())
	}
	if err := b.terminate(ctx); err != nil {
		return err
	}
	return b.save(ctx, ended)
}

func (b lostBatch) terminate(ctx context.Context) error {
	if !b.workflow.Running {
		return nil
	}
	return ignoreGone(b.temporal.Terminate(ctx, b.workflow.ID, "a restore lost its items"))
}

func (b lostBatch) save(ctx context.Context, s *pb.Status) error {
	return b.stores.putBack(ctx, b.subject, s)
}

func ignoreGone(err error) error {
	if errors.Is(err, temporalclient.ErrGone) {
		return nil
	}
	return err
}
