package mend

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// lostDrops is how many more rows the engine counts as cancelled than these states have.
func (b lostBatch) lostDrops(states []*pb.ItemTally) int32 {
	return max(0, count(b.live.GetBatch().GetStates(), pb.State_STATE_CANCELLED)-count(states, pb.State_STATE_CANCELLED))
}

func (b lostBatch) beforeSends(ctx context.Context) error {
	states, err := b.items.Tally(ctx)
	switch {
	case err != nil:
	case process.Ended(b.live):
		if err = b.items.Abandon(ctx, process.Ending{State: b.live.GetState(), Reason: b.live.GetReason()}); err == nil {
			return b.save(ctx, b.live)
		}
	case b.lostDrops(states) > 0 || b.cutShort(b.stop.NoticedAt):
		b.problem = "nothing shows which of its rows were dropped, so it has ended unpaid; have it started again, without those rows"
		if err = b.items.Abandon(ctx, terminated); err == nil {
			return b.giveUp(ctx)
		}
	default:
		return b.save(ctx, b.live)
	}
	return err
}

func (b lostBatch) afterSends(ctx context.Context) error {
	rails, err := b.rails()
	if err != nil {
		return err
	}
	if err := b.items.Recollect(ctx, transfer.Sender{DB: b.db, Partners: rails}); err != nil {
		return err
	}
	if err := b.placeUnsent(ctx); err != nil {
		return err
	}
	_, awaited, err := b.items.Left(ctx)
	switch {
	case err != nil:
		return err
	case !process.Ended(b.live):
		// It may be waiting for answers that the rails have just given.
		return cmp.Or(b.save(ctx, b.live), ignoreGone(b.temporal.Wake(ctx, b.live)))
	case !awaited:
		return b.save(ctx, b.live)
	}
	b.problem = "the bank's answers about its rows are lost; retry the batch, and have the bank's files since the backup read again from done/"
	open := proto.CloneOf(b.live)
	open.State, open.Reason, open.EndedAt = pb.State_STATE_RUNNING, pb.Reason_REASON_UNSPECIFIED, nil
	// One write, since a record that is as far as its workflow would not be mended again.
	process.MarkTerminated(open, true, time.Now())
	if err := b.terminate(ctx); err != nil {
		return err
	}
	return b.db.Write(ctx, func(tx store.Tx) error { return tx.Reopen(ctx, open) })
}

// placeUnsent deals with the rows that no rail knows.
func (b lostBatch) placeUnsent(ctx context.Context) error {
	states, err := b.items.Tally(ctx)
	if err != nil {
		return err
	}
	counted, drops, allTried := !b.cutShort(b.stop.NoticedAt), b.lostDrops(states), b.live.GetBatch().GetPhase() > pb.Phase_PHASE_SENDING
	if counted && drops == 0 && allTried {
		if err := b.items.MoveWithin(ctx); err != nil {
			return err
		}
	}
	var unknown int32
	if err := b.items.Each(ctx, pb.State_STATE_RUNNING, func(items []*pb.Status) error { unknown += int32(len(items)); return nil }); err != nil { //nolint:gosec // a chunk
		return err
	}
	switch {
	case unknown == 0:
		return nil
	case counted && unknown == drops:
		return b.items.Abandon(ctx, process.Cancelled)
	case counted && drops == 0 && !allTried && unknown <= count(b.live.GetBatch().GetStates(), pb.State_STATE_RUNNING):
		return nil
	}
	b.problem = fmt.Sprintf("nothing shows what became of %d of its rows; each is now a terminated payment, which is never sent", unknown)
	return b.doubt(ctx, pb.State_STATE_RUNNING)
}
