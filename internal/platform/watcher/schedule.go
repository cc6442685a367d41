package watcher

import (
	"context"
	"slices"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/watchruns"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// maxOpenRuns are looked through for a scheduled one.
const maxOpenRuns = 200

// ClaimScheduled claims the run for a tick of the schedule, unless the last one is still open.
// A server's sweep then starts it.
func (w *Watcher) ClaimScheduled(ctx context.Context, tick time.Time) error {
	for _, state := range []pb.State{pb.State_STATE_RUNNING, pb.State_STATE_WAITING} {
		open, err := w.DB.List(ctx, store.Filter{WithHidden: true, Kinds: []pb.Kind{pb.Kind_KIND_WATCHER}, State: state}, maxOpenRuns)
		if err != nil || slices.ContainsFunc(open, func(r store.Entry) bool { return process.Origin(r.Status) != "" }) {
			return err
		}
	}
	return w.DB.Write(ctx, func(tx store.Tx) error {
		_, err := tx.Claim(ctx, watchruns.Scheduled(tick, w.Config.Instruction, w.Config.WatcherLimits))
		return err
	})
}
