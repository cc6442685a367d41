package server

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
)

const (
	// A line this long holds a batch job's callers, who are then only slowed down. A flood overflows it at once.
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
	// room is how many may start before the backlog is counted again. Whoever is first in line holds it.
	room chan int
}

func newAdmission(limit int, backlog func(context.Context, time.Time, int) (int, error)) *admission {
	a := &admission{limit: limit, backlog: backlog, room: make(chan int, 1)}
	a.room <- 0
	return a
}

// admit waits for room, for a short while.
func (a *admission) admit(ctx context.Context) error {
	defer a.inLine.Add(-1)
	if a.inLine.Add(1) > maxInLine {
		return errOverloaded()
	}
	giveUp := time.After(maxWaitInLine)
	var room int
	select {
	case room = <-a.room:
		defer func() { a.room <- room }()
	case <-giveUp:
		return errOverloaded()
	case <-ctx.Done():
		return ctx.Err()
	}
	for room == 0 {
		backlog, err := a.backlog(ctx, time.Now().Add(-workersDownAfter), a.limit)
		if err != nil {
			return err
		}
		if room = a.limit - backlog; room == 0 {
			select {
			case <-time.After(50 * time.Millisecond):
			case <-giveUp:
				return errOverloaded()
			}
		}
	}
	room--
	return nil
}

func errOverloaded() error {
	e := fail(codes.ResourceExhausted, overloaded, "more processes are being started than the workers can carry; nothing was done, so send this again later")
	// Callers that were refused together should not come back together.
	e.retryAfter = time.Duration(1+rand.IntN(3)) * time.Second
	return e
}
