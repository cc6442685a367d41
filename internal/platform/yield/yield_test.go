package yield

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// work does a second's work, and returns how long that took. The bubble's clock is not the machine's.
func work(ctx context.Context) time.Duration {
	began := time.Now()
	for range 1000 {
		Here(ctx)
		time.Sleep(time.Millisecond)
	}
	return time.Since(began)
}

func TestBulkWorkPausesWhileTheWayIsTakenAndForHalfOfItsTimeAtMost(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		takenFor := func(d time.Duration) context.Context {
			free := time.Now().Add(d)
			return When(t.Context(), func(ctx context.Context) bool {
				// The question itself passes such places.
				Here(ctx)
				return time.Now().Before(free)
			})
		}
		assert.Equal(t, time.Second, work(t.Context()))
		assert.Equal(t, time.Second, work(takenFor(0)))
		assert.Equal(t, time.Second+5*askEvery, work(takenFor(5*askEvery)))
		assert.InDelta(t, 2*time.Second, work(takenFor(time.Hour)), float64(LongestPause))
	})
}
