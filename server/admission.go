package server

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/sluice-gateway/sluice/internal/platform/yield"
	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	// More Starts at a time would only wait inside the engine, and time out there with their ids claimed.
	maxStarting = 32
	// With the backlog full, a line this long holds a batch job's callers, who are only slowed down. A flood overflows it at once.
	maxInLine = 64
	// maxWaitInLine leaves the rest of callTimeout to the Start itself.
	maxWaitInLine = 3 * time.Second
	// Workers that have taken up nothing for this long are down, not busy. The engine then keeps any number of processes.
	workersDownAfter = 3 * time.Second
	// anyAge allows for a server whose clock is ahead.
	anyAge = -time.Hour
)

// admission keeps customers from starting processes faster than the workers take them up, so that what
// has been accepted still gets its decisions and callbacks. Each org has a line of its own, and the lines take turns.
type admission struct {
	limit   int
	backlog func(ctx context.Context, takenSince, startedBefore time.Time, limit int) (int, error)
	shares  shares

	// room is how many may start before the backlog is counted again. Whoever has the turn holds it.
	room     chan int
	starting chan struct{}
	// fullAt is when the backlog last had no room, in milliseconds since 1970.
	fullAt atomic.Int64
}

func newAdmission(limit int, backlog func(context.Context, time.Time, time.Time, int) (int, error)) *admission {
	a := &admission{limit: limit, backlog: backlog, room: make(chan int, 1), starting: make(chan struct{}, maxStarting)}
	a.room <- 0
	return a
}

// admit waits a short while for a Start's turn. The caller calls done when the engine has answered.
func (a *admission) admit(ctx context.Context, org process.Org) (done func(), err error) {
	l, paced := a.shares.join(org, time.Now())
	defer l.waiting.Add(-1)
	if l.waiting.Load() > maxInLine && (paced || time.Since(time.UnixMilli(a.fullAt.Load())) < time.Second) {
		return nil, errOverloaded()
	}
	waiting, cancel := context.WithTimeoutCause(ctx, maxWaitInLine, errOverloaded())
	defer cancel()

	select {
	case l.first <- struct{}{}:
		defer func() { <-l.first }()
	case <-waiting.Done():
		return nil, context.Cause(waiting)
	}
	if !yield.Sleep(waiting, a.shares.delay(l, time.Now())) {
		return nil, context.Cause(waiting)
	}
	var room int
	select {
	case room = <-a.room:
		defer func() { a.room <- room }()
	case <-waiting.Done():
		return nil, context.Cause(waiting)
	}
	if err := a.shares.review(time.Now(), func(age time.Duration) (int, error) { return a.count(ctx, age) }); err != nil {
		return nil, err
	}
	for room == 0 {
		backlog, err := a.count(ctx, anyAge)
		if err != nil {
			return nil, err
		}
		if room = a.limit - backlog; room == 0 {
			a.fullAt.Store(time.Now().UnixMilli())
			if !yield.Sleep(waiting, 50*time.Millisecond) {
				return nil, context.Cause(waiting)
			}
		}
	}
	select {
	case a.starting <- struct{}{}:
		room--
		a.shares.admitted(l, time.Now())
		return func() { <-a.starting }, nil
	case <-waiting.Done():
		return nil, context.Cause(waiting)
	}
}

// count is the part of the backlog that has at least this age.
func (a *admission) count(ctx context.Context, age time.Duration) (int, error) {
	return a.backlog(ctx, time.Now().Add(-workersDownAfter), time.Now().Add(-age), a.limit)
}

func errOverloaded() error {
	e := fail(codes.ResourceExhausted, overloaded, "more processes are being started than can be carried; nothing was done, so send this again later")
	// Callers that were refused together should not come back together.
	e.retryAfter = time.Duration(1+rand.IntN(3)) * time.Second
	return e
}
