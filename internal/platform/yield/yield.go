// Package yield has bulk work give way to work that somebody is waiting for.
package yield

import (
	"context"
	"sync"
	"time"
)

const (
	askEvery = 4 * time.Millisecond
	// LongestPause is a few times what a payment takes.
	LongestPause = 150 * time.Millisecond
)

type way struct {
	taken func(context.Context) bool

	// mu is held through a pause, so that all goroutines of the work stand still together.
	mu      sync.Mutex
	askNext time.Time
}

type bulk struct{}

// When marks the context of work that pauses while the way is taken, though for half of its time at most.
func When(ctx context.Context, taken func(context.Context) bool) context.Context {
	return context.WithValue(ctx, bulk{}, &way{taken: taken})
}

// Never takes that mark off again.
func Never(ctx context.Context) context.Context { return context.WithValue(ctx, bulk{}, nil) }

// Here is a place at which such work may pause. Any other work passes it at no cost.
func Here(ctx context.Context) {
	w, isBulk := ctx.Value(bulk{}).(*way)
	if !isBulk {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	began := time.Now()
	if began.Before(w.askNext) {
		return
	}
	// The question is no bulk work.
	asking, cancel := context.WithTimeout(Never(ctx), 2*LongestPause)
	defer cancel()
	for time.Since(began) < LongestPause && w.taken(asking) {
		time.Sleep(askEvery)
	}
	w.askNext = time.Now().Add(max(askEvery, time.Since(began)))
}
