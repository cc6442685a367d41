package filerail

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

func atEachStep(t *testing.T, test func(t *testing.T, s *sending, done, left []func() error)) {
	t.Helper()
	for n := range len((&sending{t: t}).steps()) + 1 {
		t.Run(fmt.Sprint("after ", n, " steps"), func(t *testing.T) {
			t.Parallel()
			s := newSending(t, testWindow)
			s.send(1, 2, 3)
			steps := s.steps()
			test(t, s, steps[:n], steps[n:])
		})
	}
}

func straggle(steps []func() error) {
	for _, step := range steps {
		if step() != nil {
			return
		}
	}
}

func TestEachTransferIsDeliveredOnceWhereverAWorkerStalls(t *testing.T) {
	t.Parallel()
	atEachStep(t, func(t *testing.T, s *sending, done, left []func() error) {
		t.Helper()
		s.take(done)
		s.collect()
		s.send(1, 2, 3)
		s.after(testWindow)
		assert.ElementsMatch(t, []int{1, 2, 3}, s.paid())
		straggle(left)
		s.send(1, 2, 3)
		s.after(testWindow)
		assert.ElementsMatch(t, []int{1, 2, 3}, s.paid())
		assert.Len(t, s.taken, 1)
		assert.Empty(t, filesIn(t, s.files.Drafts))
	})
}

func TestARecallWithholdsOneTransferOrIsRefused(t *testing.T) {
	t.Parallel()
	atEachStep(t, func(t *testing.T, s *sending, done, left []func() error) {
		t.Helper()
		s.take(done)
		want := []int{1, 3}
		if len(done) <= stepsBeforeRename {
			assert.Equal(t, rail.Withheld, s.recall(2))
			assert.Equal(t, rail.Withheld, s.recall(2))
			assert.Equal(t, rail.NotFound, s.state(2))
		} else {
			_, err := s.Recall(t.Context(), nthReference(2))
			require.ErrorContains(t, err, "lies in the outbox")
			assert.Equal(t, rail.Pending, s.state(2))
			s.collect()
			assert.Equal(t, rail.NotFound, s.recall(2))
			want = []int{1, 2, 3}
		}
		straggle(left)
		s.send(2)
		s.after(testWindow)
		assert.ElementsMatch(t, want, s.paid())
	})
}

func TestARestoredDatabaseDeliversNothingAgain(t *testing.T) {
	t.Parallel()
	atEachStep(t, func(t *testing.T, s *sending, done, left []func() error) {
		t.Helper()
		s.take(done)
		restore := s.backUp()
		s.take(left)
		s.collect()
		restore()
		s.send(4)
		s.after(testWindow)
		s.after(testWindow)
		assert.ElementsMatch(t, []int{1, 2, 3, 4}, s.paid())
		for n := range 4 {
			found, err := ByTrace(t.Context(), s.db, "bank", fmt.Sprintf("02100002%07d", n+1))
			require.NoError(t, err)
			assert.Equal(t, nthReference(n+1), found)
		}
	})
}

func TestPaymentsThatARestoreLostAreRepeatedOnlyIfTheyNeverLeft(t *testing.T) {
	t.Parallel()
	atEachStep(t, func(t *testing.T, s *sending, done, _ []func() error) {
		t.Helper()
		s.take(done)
		for _, table := range []string{"file_drafts", "file_seals", "file_counters"} {
			require.NoError(t, s.db.Exec(t.Context(), `DELETE FROM `+table))
		}
		s.send(4, 3, 2, 1)
		s.after(testWindow)
		assert.ElementsMatch(t, []int{1, 2, 3, 4}, s.paid())
		traces, err := store.One(t.Context(), s.db, store.Value[int], `SELECT COUNT(DISTINCT trace) FROM file_drafts`)
		require.NoError(t, err)
		assert.Equal(t, 4, traces)
	})
}

func TestManyWorkersDeliverEachTransferOnce(t *testing.T) {
	t.Parallel()
	for _, window := range []time.Duration{0, time.Millisecond} {
		s := newSending(t, window)
		// Each look at the clock is a second later, so that nobody has a head start.
		var looks atomic.Int64
		s.now = func() time.Time { return tuesday.Add(time.Duration(looks.Add(1)) * time.Second) }
		var workers sync.WaitGroup
		for range 4 {
			workers.Go(func() {
				for n := range 10 {
					_, err := s.Send(t.Context(), s.order(n))
					assert.NoError(t, err)
					assert.NoError(t, s.round(t.Context()))
				}
			})
		}
		workers.Wait()
		looks.Add(10)
		s.after(0)
		s.after(0)
		assert.ElementsMatch(t, []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, s.paid())
	}
}

func TestNoOrderOfStepsDeliversTwiceOrLosesATransfer(t *testing.T) {
	t.Parallel()
	s, first := newSending(t, testWindow), 0
	rapid.Check(t, func(r *rapid.T) {
		s.t, s.taken, first = failing{t, r}, map[string]string{}, first+10
		some := rapid.IntRange(first, first+3)
		sent, withheld, recalled := map[int]bool{}, map[int]bool{}, map[int]bool{}
		workers := make([][]func() error, 2)
		for range 12 {
			switch action := rapid.IntRange(0, 9).Draw(r, "action"); action {
			case 0, 1, 2:
				n := some.Draw(r, "send")
				s.send(n)
				sent[n] = true
			case 3:
				n := some.Draw(r, "recall")
				answer, _ := s.Recall(t.Context(), nthReference(n))
				recalled[n], withheld[n] = true, withheld[n] || answer.State == rail.Withheld
			case 4:
				s.after(rapid.SampledFrom([]time.Duration{headStart, testWindow, 24 * time.Hour}).Draw(r, "pause"))
			case 5:
				s.collect()
			default:
				steps := &workers[action%2]
				for range rapid.IntRange(1, 4).Draw(r, "steps") {
					if len(*steps) == 0 {
						*steps = s.steps()
					}
					if (*steps)[0]() != nil {
						*steps = nil
						break
					}
					*steps = (*steps)[1:]
				}
			}
		}
		s.after(testWindow)
		straggle(workers[0])
		straggle(workers[1])
		s.after(testWindow)
		times := map[int]int{}
		for _, n := range s.paid() {
			times[n]++
		}
		for n := first; n < first+4; n++ {
			switch {
			case withheld[n] || !sent[n]:
				require.Zero(r, times[n])
			case recalled[n]:
				require.LessOrEqual(r, times[n], 1)
			default:
				require.Equal(r, 1, times[n])
			}
		}
	})
}

// failing fails a property's run, and not the whole test.
type failing struct {
	testing.TB
	run *rapid.T
}

func (f failing) Errorf(format string, args ...any) { f.run.Errorf(format, args...) }
func (f failing) FailNow()                          { f.run.FailNow() }
