package partner

import (
	"errors"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	// room is how many of a worker's 1,000 slots the steps at all its partners share.
	room = 800
	// A partner is silent when it has seen no step through for this long, or for twice as long as its last one took.
	silentAfter = 3 * time.Second
	// A silent partner is left with this few steps, and one more each probeEvery, since those may hang on after it is back.
	few        = 8
	probeEvery = time.Second

	// Each step that comes back costs the engine writes, so those of one partner come this far apart.
	comeBackEvery               = 50 * time.Millisecond
	shortestPause, longestPause = time.Second, time.Minute
	maxJitter                   = 4 * time.Second
	// A try that is one of few pauses for longer than a time-out and the engine's pause after it.
	scarcePause = Timeout + 2*time.Second
	// Last tries get in whatever the room. This far apart, they hold a hundred slots at most.
	lastTryEvery = Timeout / 100
)

// ErrTurnedAway is the error of a step that has sent nothing. Pause says when it should come back.
var ErrTurnedAway = errors.New("the partner has yet to answer earlier calls, so this one was put off")

// Gates bound the steps that wait for each partner, so that a slow one holds back only its own. The zero value is ready.
//
// A circuit breaker would learn of a hang only from the first time-outs, and by then the worker is full.
type Gates struct {
	mu        sync.Mutex
	gates     map[string]*gate
	inside    int
	lastTries queue
}

type gate struct {
	inside int
	// owedSince is when the wait for the partner's next answer began, or zero if it owes none.
	owedSince time.Time
	entered   time.Time
	// took is the time of the last step that was answered.
	took   time.Duration
	comers queue
}

// Tries is how many a step has left, this one included.
type Tries int32

const (
	// Endless is for a step that is tried until it works, or until a deadline.
	Endless Tries = 0
	// InPassing is for a step that does not come back, and so gets no pause.
	InPassing Tries = -1
)

// Enter lets a step go to a partner, or fails at once with ErrTurnedAway. The step calls leave when it is done.
// A last try always gets in: no step gives up on a partner that it has not asked.
func (gs *Gates) Enter(name string, left Tries) (leave func(answered bool), err error) {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	if gs.gates == nil {
		gs.gates = map[string]*gate{}
	}
	if gs.gates[name] == nil {
		gs.gates[name] = &gate{}
	}
	g, now := gs.gates[name], time.Now()
	if left != 1 && !g.admits(now, room-gs.inside) {
		return nil, pause{ErrTurnedAway, gs.pause(g, now, left)}
	}
	gs.inside, g.inside, g.entered = gs.inside+1, g.inside+1, now
	if g.owedSince.IsZero() {
		g.owedSince = now
	}
	return func(answered bool) {
		gs.mu.Lock()
		defer gs.mu.Unlock()
		gs.inside--
		g.leave(now, answered)
	}, nil
}

// admits lets no partner hold more than it leaves free. So one gets half of the room, and several never fill it.
func (g *gate) admits(now time.Time, free int) bool {
	silent := g.inside >= few && now.Sub(g.owedSince) > max(silentAfter, 2*g.took)
	return g.inside < free && (!silent || now.Sub(g.entered) >= probeEvery)
}

func (g *gate) leave(entered time.Time, answered bool) {
	now := time.Now()
	if g.inside--; answered {
		g.owedSince, g.took = now, min(now.Sub(entered), Timeout/2)
	}
	// After a time-out the answer is still owed. A quick failure says nothing of a hang.
	if g.inside == 0 && (answered || now.Sub(entered) < silentAfter) {
		g.owedSince = time.Time{}
	}
}

func (gs *Gates) pause(g *gate, now time.Time, left Tries) time.Duration {
	if left == InPassing {
		return 0
	}
	length := g.comers.join(now, shortestPause, comeBackEvery)
	if length > longestPause {
		g.comers.end = now.Add(longestPause)
		length = longestPause - rand.N(longestPause/2)
	}
	if left != Endless {
		length = max(length, scarcePause)
	}
	if left == 2 {
		return gs.lastTries.join(now, length, lastTryEvery)
	}
	return length + rand.N(min(maxJitter, max(shortestPause, now.Sub(g.owedSince)/4)))
}

// queue gives out times to come back at.
type queue struct{ end time.Time }

// join returns the pause until a place behind all others.
func (q *queue) join(now time.Time, least, apart time.Duration) time.Duration {
	length := max(least, q.end.Add(apart).Sub(now))
	q.end = now.Add(length)
	return length
}
