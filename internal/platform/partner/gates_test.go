package partner_test

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/partner"
)

// These tests run on synctest's clock, so their sleeps take no time.

// fill enters until a step is turned away, and returns how many got in.
func fill(gates *partner.Gates, name string) (inside int) {
	for ; ; inside++ {
		if _, err := gates.Enter(name, partner.Endless); err != nil {
			return inside
		}
	}
}

// crowd is steps that go to one partner until it has answered each.
type crowd struct {
	gates                        partner.Gates
	steps                        sync.WaitGroup
	inside, turnedAway, answered atomic.Int64
}

func (c *crowd) arrive(count int, apart time.Duration, call func() (answered bool)) {
	for range count {
		c.steps.Go(func() {
			for answered := false; !answered; {
				leave, err := c.gates.Enter("bank", partner.Endless)
				if err != nil {
					c.turnedAway.Add(1)
					time.Sleep(partner.Pause(err))
					continue
				}
				c.inside.Add(1)
				answered = call()
				c.inside.Add(-1)
				leave(answered)
			}
			c.answered.Add(1)
		})
		time.Sleep(apart)
	}
}

func TestASlowPartnerThatAnswersTurnsNobodyAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c crowd
		// A look-up and a send of a second each, 300 at a time.
		c.arrive(3000, time.Second/150, func() bool { time.Sleep(2 * time.Second); return true })
		c.steps.Wait()
		assert.Zero(t, c.turnedAway.Load())
	})
}

func TestAHangingPartnerIsLeftWithProbesUntilItIsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c crowd
		var back atomic.Bool
		c.arrive(1000, 25*time.Millisecond, func() bool {
			if back.Load() {
				return true
			}
			time.Sleep(partner.Timeout)
			return false
		})
		time.Sleep(time.Minute)
		before := c.turnedAway.Load()
		for range 60 {
			time.Sleep(time.Second)
			assert.LessOrEqual(t, c.inside.Load(), int64(12))
		}
		assert.LessOrEqual(t, c.turnedAway.Load()-before, int64(22*60), "each costs the engine writes")

		back.Store(true)
		time.Sleep(2 * time.Second)
		assert.Positive(t, c.answered.Load())
		before = c.turnedAway.Load()
		time.Sleep(time.Minute)
		assert.EqualValues(t, 1000, c.answered.Load())
		assert.Equal(t, before, c.turnedAway.Load())
	})
}

func TestHangingPartnersLeaveRoomForAnother(t *testing.T) {
	var gates partner.Gates
	assert.Equal(t, 400, fill(&gates, "first"))
	held := 400
	for i := range 4 {
		held += fill(&gates, fmt.Sprint(i))
	}
	assert.Less(t, held, 800)
	assert.Greater(t, fill(&gates, "healthy"), 10)
}

func TestQuickFailuresAreNoSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var gates partner.Gates
		leave, err := gates.Enter("bank", partner.Endless)
		require.NoError(t, err)
		leave(false)
		time.Sleep(time.Hour)
		assert.Equal(t, 400, fill(&gates, "bank"))
	})
}

func TestFewTriesLastAsLongAsTimeOutsAndTheLastIsMade(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var gates partner.Gates
		fill(&gates, "bank")
		for left := partner.Tries(5); left > 1; left-- {
			_, err := gates.Enter("bank", left)
			require.ErrorIs(t, err, partner.ErrTurnedAway)
			assert.Greater(t, partner.Pause(err), partner.Timeout+1600*time.Millisecond)
			assert.False(t, partner.Refused(err))
		}
		_, err := gates.Enter("bank", 1)
		require.NoError(t, err)

		var pauses []time.Duration
		for range 1000 {
			_, err := gates.Enter("bank", 2)
			pauses = append(pauses, partner.Pause(err))
		}
		slices.Sort(pauses)
		for i := range pauses[100:] {
			require.GreaterOrEqual(t, pauses[i+100]-pauses[i], partner.Timeout, "last tries hold a hundred slots at most")
		}
	})
}
