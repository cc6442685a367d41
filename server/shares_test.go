package server

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/process"
)

// simulation has workers that take up 100 processes a second, behind a backlog of at most 500.
type simulation struct {
	shares
	now     time.Time
	backlog []time.Time
	due     map[process.Org]time.Time
}

// run has orgs offer Starts at some rates. It returns those that were admitted in a second, and the longest backlog.
func (s *simulation) run(t *testing.T, seconds int, offers map[process.Org]int) (rates map[process.Org]float64, longest int) {
	t.Helper()
	rates = map[process.Org]float64{}
	for ms := range 1000 * seconds {
		if s.now = s.now.Add(time.Millisecond); ms%10 == 0 && len(s.backlog) > 0 {
			s.backlog = s.backlog[1:]
		}
		for org, offer := range offers {
			l, _ := s.join(org, s.now)
			if s.due[org].IsZero() && ms%(1000/offer) == 0 {
				s.due[org] = s.now.Add(s.delay(l, s.now))
			}
			if due := s.due[org]; !due.IsZero() && !due.After(s.now) && (len(s.backlog) < 500 || offer < 10) {
				require.NoError(t, s.review(s.now, s.count))
				s.admitted(l, s.now)
				s.backlog, s.due[org] = append(s.backlog, s.now), time.Time{}
				rates[org] += 1 / float64(seconds)
			}
			l.waiting.Add(-1)
		}
		longest = max(longest, len(s.backlog))
	}
	return rates, longest
}

func (s *simulation) count(age time.Duration) (n int, _ error) {
	for _, started := range s.backlog {
		if s.now.Sub(started) >= age {
			n++
		}
	}
	return n, nil
}

func newSimulation() *simulation {
	return &simulation{now: time.Unix(1e9, 0), due: map[process.Org]time.Time{}}
}

func TestAFloodLeavesRoomForAModestOrg(t *testing.T) {
	t.Parallel()
	s, offers := newSimulation(), map[process.Org]int{"flood": 333, "modest": 2}
	rates, longest := s.run(t, 20, map[process.Org]int{"flood": 333})
	assert.Greater(t, rates["flood"], 99.0, "alone, it gets all")
	assert.Equal(t, 500, longest)

	s.run(t, 10, offers)
	rates, longest = s.run(t, 30, offers)
	assert.InDelta(t, 2, rates["modest"], 0.01)
	assert.InDelta(t, 55, rates["flood"], 10)
	assert.Less(t, longest, 5)

	rates, longest = s.run(t, 600, offers)
	assert.Greater(t, rates["flood"], 60.0)
	assert.Less(t, longest, 100, "each time that the pace has grown too far, it is cut back")

	s.run(t, 62, map[process.Org]int{"flood": 333})
	rates, _ = s.run(t, 10, map[process.Org]int{"flood": 333})
	assert.Greater(t, rates["flood"], 99.0, "once the other has gone")
}

func TestNobodyIsPacedForNothing(t *testing.T) {
	t.Parallel()
	rates, _ := newSimulation().run(t, 60, map[process.Org]int{"busy": 83, "modest": 2})
	assert.InDelta(t, 83, rates["busy"], 1, "the system keeps up")

	rates, _ = newSimulation().run(t, 60, map[process.Org]int{"a": 200, "b": 200})
	assert.Greater(t, rates["a"]+rates["b"], 99.0, "no modest org would gain")
}
