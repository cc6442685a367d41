package activities

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Calls bounds the steps that call each partner, and counts them for the watcher. A nil one does neither.
type Calls struct {
	gates   partner.Gates
	mu      sync.Mutex
	unsaved map[process.Partner]store.PartnerCalls
}

// service is what a partner is asked for. One may hang at one and answer at another, so each has a gate.
type service string

const (
	carrying  service = "rail"
	verifying service = "identity"
	matching  service = "screening"
)

// enter comes before anything is stored about the call, so that a step which is turned away leaves no trace.
func (c *Calls) enter(s service, name process.Partner, left partner.Tries) (leave func(answered bool), err error) {
	if c == nil {
		return func(bool) {}, nil
	}
	return c.gates.Enter(string(s)+"/"+string(name), left)
}

// call is a step with one call, unless that is turned away.
func (c *Calls) call(ctx context.Context, s service, name process.Partner, do func() error) (err error) {
	leave, err := c.enter(s, name, triesLeft(ctx))
	if err != nil {
		return err
	}
	defer func() { leave(err == nil) }()
	err = do()
	c.count(ctx, name, err)
	return err
}

func (c *Calls) count(ctx context.Context, name process.Partner, err error) {
	if c == nil || errors.Is(context.Cause(ctx), errHurried) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	count := c.unsaved[name]
	count.Partner, count.Calls = name, count.Calls+1
	if err != nil {
		count.Failures++
	}
	if c.unsaved == nil {
		c.unsaved = map[process.Partner]store.PartnerCalls{}
	}
	c.unsaved[name] = count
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
