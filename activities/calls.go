package activities

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Calls counts the steps that call each partner, for the watcher. A nil one counts nothing.
type Calls struct {
	mu      sync.Mutex
	unsaved map[process.Partner]store.PartnerCalls
}

func (c *Calls) count(ctx context.Context, partner process.Partner, err *error) {
	if c == nil || errors.Is(context.Cause(ctx), errHurried) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	count := c.unsaved[partner]
	count.Partner, count.Calls = partner, count.Calls+1
	if *err != nil {
		count.Failures++
	}
	if c.unsaved == nil {
		c.unsaved = map[process.Partner]store.PartnerCalls{}
	}
	c.unsaved[partner] = count
}

// Save writes the counts every second until ctx ends, which keeps a write off each call. A crash loses a few.
func (c *Calls) Save(ctx context.Context, db *store.DB) {
	for ticker := time.Tick(time.Second); ctx.Err() == nil; <-ticker {
		c.mu.Lock()
		counts := c.unsaved
		c.unsaved = nil
		c.mu.Unlock()
		for _, count := range counts {
			_ = db.AddPartnerCalls(ctx, count)
		}
	}
}
