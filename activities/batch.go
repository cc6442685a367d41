package activities

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/activity"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/batch"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/screening/compliance"
)

// Batches does the steps of batches. Each takes as long as the batch is large, and only counts come back.
type Batches struct {
	World     process.World
	Screening *Screening
	Rails     *Rails
}

// Carried is how a batch stands after a step.
type Carried struct {
	States []*pb.ItemTally
	// Unsent and Awaited say whether it still carries such items.
	Unsent, Awaited bool
	// Unheard is set if a step has left decisions to judge.
	Unheard bool
	// Funds is the ledger's answer to a step that reserves.
	Funds ledger.Result
	// Warnings and Flagged, the first rows that have one, are set by the step that opens the items.
	Warnings []pb.Warning
	Flagged  []*pb.Item
	// Next is when the next item is due, if one was left for later.
	Next time.Time
}

// step runs until it is done or the worker stops. Another goes on from what the records say.
func (b *Batches) step(ctx context.Context, s *pb.Status, do func(context.Context, batch.Batch, *Carried) error) (c Carried, err error) {
	defer heed(&err)
	defer keepAlive(ctx)()
	working, cancel := context.WithCancel(b.Rails.DB.InBulk(ctx, process.Org(s.GetOrg())))
	defer cancel()
	go func() {
		select {
		case <-activity.GetWorkerStopChannel(ctx):
			cancel()
		case <-working.Done():
		}
	}()
	stored := batch.Batch{DB: b.Rails.DB, Status: s}
	if err := do(working, stored, &c); err != nil {
		return c, err
	}
	if c.Unsent, c.Awaited, err = stored.Left(ctx); err == nil {
		c.States, err = stored.Tally(ctx)
	}
	return c, err
}

// ReadBatch returns the status with what the file holds.
func (b *Batches) ReadBatch(ctx context.Context, s *pb.Status) (*pb.Status, error) {
	_, err := b.step(ctx, s, func(ctx context.Context, stored batch.Batch, _ *Carried) error { return stored.Read(ctx, b.World) })
	return s, err
}

// OpenItems gives each row its record, and holds its money if asked.
func (b *Batches) OpenItems(ctx context.Context, s *pb.Status, reserve bool) (Carried, error) {
	return b.step(ctx, s, func(ctx context.Context, stored batch.Batch, c *Carried) (err error) {
		if c.Funds, err = stored.Open(ctx, reserve); err != nil {
			return err
		}
		if c.Warnings, err = stored.Warnings(ctx); len(c.Warnings) > 0 {
			c.Flagged, err = batch.Items(ctx, stored.DB, s, batch.Filter{Flagged: true}, batch.FlaggedShown)
		}
		return err
	})
}

// ReserveItems holds the money of a batch that has become due.
func (b *Batches) ReserveItems(ctx context.Context, s *pb.Status) (Carried, error) {
	return b.step(ctx, s, func(ctx context.Context, stored batch.Batch, c *Carried) (err error) {
		// A row that was dropped needs no money.
		if _, err = stored.Hear(ctx); err == nil {
			c.Funds, err = stored.Reserve(ctx)
		}
		return err
	})
}

// AbandonItems ends all that is unsent.
func (b *Batches) AbandonItems(ctx context.Context, s *pb.Status, ending process.Ending) (Carried, error) {
	return b.step(ctx, s, func(ctx context.Context, stored batch.Batch, _ *Carried) error { return stored.Abandon(ctx, ending) })
}

// HearItems judges the decisions that are stored for items.
func (b *Batches) HearItems(ctx context.Context, s *pb.Status) (Carried, error) {
	return b.step(ctx, s, func(ctx context.Context, stored batch.Batch, c *Carried) (err error) {
		c.Unheard, err = stored.Hear(ctx)
		return err
	})
}

// SendItems screens and sends what is due, and hears the bank's answers meanwhile.
func (b *Batches) SendItems(ctx context.Context, s *pb.Status, now time.Time) (Carried, error) {
	return b.step(ctx, s, func(ctx context.Context, stored batch.Batch, c *Carried) (err error) {
		var hearing sync.WaitGroup
		var sent atomic.Bool
		hearing.Go(func() {
			// What this leaves, or fails at, wakes the workflow afterwards.
			for !sent.Load() {
				if more, _ := stored.Hear(ctx); !more {
					time.Sleep(100 * time.Millisecond)
				}
			}
		})
		c.Next, err = stored.Send(ctx, b.partners(), now)
		sent.Store(true)
		hearing.Wait()
		return err
	})
}

// ChaseItems ends the wait for the bank's answers.
func (b *Batches) ChaseItems(ctx context.Context, s *pb.Status) (Carried, error) {
	return b.step(ctx, s, func(ctx context.Context, stored batch.Batch, _ *Carried) error {
		return stored.Chase(ctx, b.partners())
	})
}

// ReportItemHits screens the items that were stopped before their turn, and opens a case for each that has a hit.
func (b *Batches) ReportItemHits(ctx context.Context, s *pb.Status) (Carried, error) {
	report := func(items []*pb.Status) error {
		items = slices.DeleteFunc(items, func(s *pb.Status) bool {
			return s.GetPayment().GetRail() == "" || process.Reached(s, process.Stage{Step: pb.Step_STEP_SUBMIT})
		})
		findings, err := b.screen(ctx, items)
		for i, found := range findings {
			if found.Hits = process.Uncleared(found.GetHits()); err == nil && len(found.GetHits()) > 0 {
				err = b.Screening.ReportHits(ctx, items[i], found)
			}
		}
		return err
	}
	return b.step(ctx, s, func(ctx context.Context, stored batch.Batch, _ *Carried) error {
		return cmp.Or(stored.Each(ctx, pb.State_STATE_CANCELLED, report), stored.Each(ctx, pb.State_STATE_REJECTED, report))
	})
}

func (b *Batches) partners() batch.Partners {
	return batch.Partners{Screen: b.screen, Sender: b.Rails.sender(), Visit: b.Rails.visit}
}

func (b *Batches) screen(ctx context.Context, items []*pb.Status) (all []*pb.Findings, err error) {
	for some := range slices.Chunk(items, b.Screening.atOnce()) {
		var subjects []compliance.Subject
		for _, s := range some {
			subjects = append(subjects, compliance.Subject{Reference: process.ReferenceOf(s), Party: payments.Kind{}.Parties(s)[0]})
		}
		found, err := b.Screening.checkAll(ctx, process.Org(some[0].GetOrg()), subjects)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}
