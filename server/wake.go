package server

import (
	"context"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/batch"
	"github.com/sluice-gateway/sluice/internal/process"
)

// wakeEvery is how often a server that is taking decisions for items looks for the batches that carry them.
const wakeEvery = 100 * time.Millisecond

// wakeBatches signals each waiting batch for whose items decisions are stored. It also looks unasked, since
// another server may have died, and a batch may have been busy.
func (s *Server) wakeBatches(ctx context.Context) {
	woken, lastNudge := map[process.Reference]int64{}, time.Time{}
	for {
		pause := sweepEvery
		if time.Since(lastNudge) < sweepEvery {
			pause = wakeEvery
		}
		select {
		case <-ctx.Done():
			return
		case <-s.itemDecided:
			lastNudge = time.Now()
		case <-time.After(pause):
		}
		woken = s.wake(ctx, woken)
		time.Sleep(wakeEvery)
	}
}

// wake returns the versions for which a signal has gone. After a failure the next round tries again.
func (s *Server) wake(ctx context.Context, before map[process.Reference]int64) map[process.Reference]int64 {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	woken := map[process.Reference]int64{}
	entries, _ := s.db.BatchesToWake(ctx)
	for _, e := range entries {
		reference := process.ReferenceOf(e.Status)
		if e.Damage == nil && (before[reference] == e.GetVersion() || s.temporal.Wake(ctx, e.Status) == nil) {
			woken[reference] = e.GetVersion()
		}
	}
	return woken
}

// recount gives a batch's status the counts of this moment. They go on changing after its end.
func (s *Server) recount(ctx context.Context, status *pb.Status) (err error) {
	if b := status.GetBatch(); b.GetTotal() != nil {
		b.States, err = batch.Batch{DB: s.db, Status: status}.Tally(ctx)
	}
	return err
}
