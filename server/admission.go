package server

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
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
)

// admission keeps customers from starting processes faster than the workers take them up, so that what
// has been accepted still gets its decisions and callbacks.
type admission struct {
	limit   int
	backlog func(ctx context.Context, since time.Time, limit int) (int, error)

	inLine atomic.Int64
	// fullAt is when the backlog last had no room, in milliseconds since 1970.
	fullAt atomic.Int64
	// room is how many may start before the backlog is counted again. Whoever is first in line holds it.
	room     chan int
	starting chan struct{}
}

func newAdmission(limit int, backlog func(context.Context, time.Time, int) (int, error)) *admission {
	a := &admission{limit: limit, backlog: backlog, room: make(chan int, 1), starting: make(chan struct{}, maxStarting)}
	a.room <- 0
	return a
}

// admit waits a short while for a Start's turn. The caller calls done when the engine has answered.
func (a *admission) admit(ctx context.Context) (done func(), err error) {
	defer a.inLine.Add(-1)
	if a.inLine.Add(1) > maxInLine && time.Since(time.UnixMilli(a.fullAt.Load())) < time.Second {
		return nil, errOverloaded()
	}
	waiting, cancel := context.WithTimeoutCause(ctx, maxWaitInLine, errOverloaded())
	defer cancel()

	var room int
	select {
	case room = <-a.room:
		defer func() { a.room <- room }()
	case <-waiting.Done():
		return nil, context.Cause(waiting)
	}
	for room == 0 {
		backlog, err := a.backlog(ctx, time.Now().Add(-workersDownAfter), a.limit)
		if err != nil {
			return nil, err
		}
		if room = a.limit - backlog; room == 0 {
			a.fullAt.Store(time.Now().UnixMilli())
			select {
			case <-time.After(50 * time.Millisecond):
			case <-waiting.Done():
				return nil, context.Cause(waiting)
			}
		}
	}
	select {
	case a.starting <- struct{}{}:
		room--
		return func() { <-a.starting }, nil
	case <-waiting.Done():
		return nil, context.Cause(waiting)
	}
}

func errOverloaded() error {
	e := fail(codes.ResourceExhausted, overloaded, "more processes are being started than can be carried; nothing was done, so send this again later")
	// Callers that were refused together should not come back together.
	e.retryAfter = time.Duration(1+rand.IntN(3)) * time.Second
	return e
}
