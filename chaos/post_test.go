package chaos

import (
	"time"
)

// mishap is what happens to one message between Sluice and a partner.
type mishap string

const unharmed mishap = ""

func (c *campaign) draw(from *deck[mishap]) mishap {
	m := from.draw()
	if m != unharmed {
		c.mishaps.add(string(m))
	}
	return m
}

// pause reports whether the test is still running.
func (c *campaign) pause(d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-c.ctx.Done():
	}
	return c.ctx.Err() == nil
}

// later delivers a message after a pause. The campaign is not at rest until it has.
func (c *campaign) later(pause time.Duration, deliver func()) <-chan struct{} {
	done := make(chan struct{})
	c.underWay.Add(1)
	go func() {
		defer close(done)
		defer c.underWay.Add(-1)
		if c.pause(pause) {
			deliver()
		}
	}()
	return done
}

// every does a chore until the test ends.
func (c *campaign) every(period time.Duration, chore func()) {
	go func() {
		for c.pause(period) {
			chore()
		}
	}()
}
