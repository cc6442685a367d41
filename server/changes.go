package server

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// changes wakes long polls. Workers write records from other processes, so one loop reads the
// versions of all that are being watched. It sleeps when none are, and never asks the engine.
type changes struct {
	db      *store.DB
	added   chan struct{}
	stopped chan struct{}
	// timeouts lets the polls that time out together share one query.
	timeouts singleflight.Group

	mu       sync.Mutex
	watchers map[process.Reference]map[*watcher]struct{}
}

type watcher struct {
	after   int64
	changed chan struct{}
}

func newChanges(db *store.DB) *changes {
	return &changes{
		db: db, added: make(chan struct{}, 1), stopped: make(chan struct{}),
		watchers: map[process.Reference]map[*watcher]struct{}{},
	}
}

// await reports whether the record passed a version, or ended, within the timeout.
func (c *changes) await(ctx context.Context, reference process.Reference, after int64, timeout time.Duration) bool {
	w := &watcher{after: after, changed: make(chan struct{}, 1)}
	c.mu.Lock()
	if c.watchers[reference] == nil {
		c.watchers[reference] = map[*watcher]struct{}{}
	}
	c.watchers[reference][w] = struct{}{}
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if delete(c.watchers[reference], w); len(c.watchers[reference]) == 0 {
			delete(c.watchers, reference)
		}
	}()
	nudge(c.added)

	select {
	case <-w.changed:
		return true
	case <-time.After(timeout):
	case <-ctx.Done():
	case <-c.stopped:
	}
	return false
}

func (c *changes) run(ctx context.Context) {
	defer close(c.stopped)
	const shortest, longest = 2 * time.Millisecond, 200 * time.Millisecond
	lastAdded := time.Now()
	for {
		var next <-chan time.Time
		if watched := c.check(ctx); watched > 0 {
			// Changes mostly come soon after a caller begins to watch.
			next = time.After(min(longest, max(shortest, time.Since(lastAdded)/20)))
			// The more there are to read, the less often, which keeps the cost to a few percent of a core.
			time.Sleep(min(2*longest, time.Duration(watched)*time.Millisecond))
		}
		select {
		case <-next:
		case <-c.added:
			lastAdded = time.Now()
		case <-ctx.Done():
			return
		}
	}
}

// check wakes the watchers whose record has changed, and returns how many records are watched.
func (c *changes) check(ctx context.Context) int {
	c.mu.Lock()
	references := slices.Collect(maps.Keys(c.watchers))
	c.mu.Unlock()
	// After a failure the next round asks again, and each watcher has its own timeout.
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	progress, _ := c.db.Progress(ctx, references)

	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range progress {
		for w := range c.watchers[p.Reference] {
			if p.Ended || p.Version > w.after {
				nudge(w.changed)
			}
		}
	}
	return len(references)
}

func nudge(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
