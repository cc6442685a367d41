package server

import (
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	reviewEvery = 500 * time.Millisecond
	// A process that no worker has taken up after this long shows that the system is behind.
	lateAfter = 500 * time.Millisecond
	// An org is remembered, and room is kept for it, this long after its last Start.
	activeFor = time.Minute
	// A system that is busy all the time has queues everywhere, so those who flood it get only this part of what it carries.
	busyPart = 0.5
	// Until the backlog has gone they get less.
	catchUpPart = 0.1
	// What the system carries is taken to grow by this part each second, until it falls behind again.
	growth = 0.005
	// No org is held to fewer Starts a second.
	leastPace = 4
	// Pacing ends when it has delayed nobody for this long.
	pacedFor = 5 * time.Second
)

// shares keeps one org's flood from slowing the others down. The workers take processes oldest first, so their time is
// shared out here: once they fall behind, the orgs that ask for more than an equal share are held to a pace.
type shares struct {
	mu    sync.Mutex
	lines map[process.Org]*line
	// carried is the Starts a second that the system was last seen to carry, or 0 if it keeps up.
	carried  float64
	reviewed time.Time
	behind   *catchingUp
}

// catchingUp is a time in which the workers are never idle, and so show what they can do.
type catchingUp struct {
	since time.Time
	// given is the backlog at that time, and what was admitted after.
	given int
	// offered is the rate at which it fell behind. With several servers, this one's part is no more than that.
	offered float64
}

// line is one org's Starts.
type line struct {
	waiting atomic.Int64
	first   chan struct{}

	// gap is the least time between two of them.
	gap time.Duration
	// admitted counts those since the last review.
	admitted      int
	last, delayed time.Time
}

// join adds a Start to its org's line, and reports whether that is being held back.
func (s *shares) join(org process.Org, now time.Time) (l *line, paced bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lines == nil {
		s.lines, s.reviewed = map[process.Org]*line{}, now
	}
	if l = s.lines[org]; l == nil {
		l = &line{first: make(chan struct{}, 1)}
		s.lines[org] = l
	}
	l.waiting.Add(1)
	return l, now.Sub(l.delayed) < time.Second
}

// delay is how long the first in a line must wait.
func (s *shares) delay(l *line, now time.Time) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	delay := l.last.Add(l.gap).Sub(now)
	if delay > 0 {
		l.delayed = now
	}
	return delay
}

func (s *shares) admitted(l *line, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l.admitted, l.last = l.admitted+1, now
}

// review sets the pace anew, if that is due. backlog counts the processes of at least an age that no worker has taken up.
// Only one caller reviews at a time.
func (s *shares) review(now time.Time, backlog func(age time.Duration) (int, error)) error {
	s.mu.Lock()
	due, shared := now.Sub(s.reviewed) >= reviewEvery, len(s.lines) > 1
	s.mu.Unlock()
	if !due {
		return nil
	}
	var late, all int
	var err error
	if shared {
		if late, err = backlog(lateAfter); err == nil && late > 0 {
			all, err = backlog(anyAge)
		}
	}
	if err == nil {
		s.setPace(now, late > 0, all)
	}
	return err
}

func (s *shares) setPace(now time.Time, behind bool, backlog int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	seconds, admitted, delays := now.Sub(s.reviewed).Seconds(), 0, false
	maps.DeleteFunc(s.lines, func(_ process.Org, l *line) bool { return l.waiting.Load() == 0 && now.Sub(l.last) > activeFor })
	for _, l := range s.lines {
		admitted, delays = admitted+l.admitted, delays || now.Sub(l.delayed) < pacedFor
	}
	switch {
	case behind && s.behind == nil:
		s.carried = float64(admitted) / seconds
		s.behind = &catchingUp{since: now, given: backlog, offered: s.carried}
	case behind:
		s.behind.given += admitted
		s.carried = min(s.behind.offered, float64(s.behind.given-backlog)/now.Sub(s.behind.since).Seconds())
	case delays:
		s.carried *= 1 + growth*seconds
	default:
		s.carried = 0
	}
	part := catchUpPart
	if !behind {
		part, s.behind = busyPart, nil
	}
	s.share(now, seconds, part)
	for _, l := range s.lines {
		l.admitted = 0
	}
	s.reviewed = now
}

// share gives the modest orgs all that they ask for, and the others equal shares of a part of the rest.
// If no org is modest, nobody gains by that.
func (s *shares) share(now time.Time, seconds, part float64) {
	left, equal := s.carried, max(leastPace, s.carried/float64(len(s.lines)))
	var greedy []*line
	for _, l := range s.lines {
		if asked := float64(l.admitted) / seconds; asked > equal || now.Sub(l.delayed) < pacedFor {
			greedy = append(greedy, l)
		} else {
			left, l.gap = left-asked, 0
		}
	}
	var gap time.Duration
	if (s.carried > 0 || s.behind != nil) && len(greedy) < len(s.lines) {
		gap = time.Duration(float64(time.Second) / max(leastPace, part*left/float64(len(greedy))))
	}
	for _, l := range greedy {
		l.gap = gap
	}
}
