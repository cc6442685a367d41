package filerail

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

// items are those of a batch, from one number up to another.
func (s *sending) items(from, to int) (all []rail.Transfer) {
	for n := from; n < to; n++ {
		t := s.order(n)
		t.Batch = ours
		all = append(all, t)
	}
	return all
}

func (s *sending) sendAll(transfers []rail.Transfer) []rail.Result {
	s.t.Helper()
	results := s.SendAll(s.t.Context(), transfers)
	for i, result := range results {
		require.NoError(s.t, result.Err)
		require.Equal(s.t, transfers[i].Reference, result.Reference)
	}
	return results
}

func upTo(end int) (numbers []int) {
	for n := range end {
		numbers = append(numbers, n)
	}
	return numbers
}

func TestABatchSharesAFileForAsLongAsItKeepsComing(t *testing.T) {
	t.Parallel()
	s := newSending(t, 0)
	for from := 0; from < 300; from += 100 {
		assert.True(t, s.sendAll(s.items(from, from+100))[0].Queued)
		s.after(s.format.lull - time.Millisecond)
	}
	instant := s.items(300, 301)
	instant[0].Scheme = scheme.SEPAInstant
	s.sendAll(instant)
	s.send(301)
	assert.ElementsMatch(t, []int{300, 301}, s.paid())
	s.after(time.Millisecond)
	assert.ElementsMatch(t, upTo(302), s.paid())
	assert.Len(t, s.taken, 3)
}

func TestABatchThatKeepsComingHoldsUpNoPaymentAndMissesNoCutOff(t *testing.T) {
	t.Parallel()
	s := newSending(t, time.Second)
	feed := func(n int) {
		s.sendAll(s.items(n, n+1))
		s.after(time.Second / 2)
	}
	feed(0)
	s.send(1)
	feed(2)
	assert.Empty(t, s.paid())
	feed(3)
	assert.ElementsMatch(t, upTo(4), s.paid())

	s.clock = tuesday.Add(5*time.Hour - scheme.CarryingTime - time.Second)
	feed(4)
	feed(5)
	assert.ElementsMatch(t, upTo(6), s.paid())
}

func TestAFullFileDoesNotWaitForItsWindow(t *testing.T) {
	t.Parallel()
	s := newSending(t, testWindow)
	s.format.most = 10
	s.sendAll(s.items(0, 25))
	for range 3 {
		s.after(0)
	}
	assert.Len(t, s.paid(), 20)
	s.after(testWindow)
	assert.ElementsMatch(t, upTo(25), s.paid())
}

func TestEachOfASetGetsItsOwnAnswer(t *testing.T) {
	t.Parallel()
	s := newSending(t, 0, asNACHA)
	s.send(0)
	s.recall(1)
	set := s.items(0, 9)
	set[3].Beneficiary.Name, set[4].Purpose = strings.Repeat("long ", 9), "SALA"
	s.hindered.Store(nthReference(5), "frozen")
	s.hindered.Store(nthReference(6), "terminated")
	results := s.SendAll(t.Context(), append(set, set[8]))
	require.ErrorIs(t, results[3].Err, rail.ErrRefused)
	for i, want := range []rail.State{rail.Pending, rail.NotFound, rail.Pending, "", rail.Pending} {
		assert.Equal(t, want, results[i].State, i)
	}
	s.after(s.format.lull)
	assert.ElementsMatch(t, []int{0, 2, 4, 7, 8}, s.paid())
	assert.ElementsMatch(t, []Fault{{nthReference(5), "bank", "", "frozen"}, {nthReference(6), "bank", "", "terminated"}}, s.faults())
	results = s.LookUpAll(t.Context(), []process.Reference{nthReference(8), nthReference(5), nthReference(99), nthReference(2)})
	for i, want := range []rail.State{rail.Pending, rail.NotFound, rail.NotFound, rail.Pending} {
		assert.Equal(t, want, results[i].State, i)
	}
}

func TestABatchThatARestoreLostIsNotPaidAgain(t *testing.T) {
	t.Parallel()
	s := newSending(t, 0)
	restore := s.backUp()
	for _, to := range []int{20, 40} {
		s.sendAll(s.items(0, to))
		s.after(time.Second)
	}
	restore()
	for n, result := range s.sendAll(s.items(0, 50)) {
		assert.Equal(t, n >= 40, result.Queued, n)
	}
	s.after(time.Second)
	assert.ElementsMatch(t, upTo(50), s.paid())
}

// BenchmarkOutbound takes a batch's items from their look-up to the outbox. It leaves out the check for hindrances,
// which needs a ledger. The CPU time is this process's alone.
func BenchmarkOutbound(b *testing.B) {
	for name, format := range map[string]func(*config.Files){"pain.001": func(*config.Files) {}, "nacha": asNACHA} {
		b.Run(name, func(b *testing.B) {
			const items = 20_000
			s, sent := newSending(b, 0, format), 0
			began := cpuTime(b)
			for b.Loop() {
				for set := range slices.Chunk(s.items(sent, sent+items), s.AtOnce()) {
					var references []process.Reference
					for i := range set {
						// As a batch's are, they are in no order.
						set[i].Reference = process.PaymentReference(process.Key{Org: "acme", ID: process.ID(fmt.Sprint(set[i].Reference))})
						references = append(references, set[i].Reference)
					}
					require.Equal(b, rail.NotFound, s.LookUpAll(b.Context(), references)[0].State)
					require.NoError(b, s.SendAll(b.Context(), set)[0].Err)
					s.after(0)
				}
				s.after(s.format.lull)
				sent += items
			}
			b.ReportMetric(float64((cpuTime(b)-began).Microseconds())/float64(sent), "cpu-µs/item")
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(sent), "µs/item")
			left, err := s.waiting(b.Context(), 1)
			require.NoError(b, err)
			require.Empty(b, left)
			require.Empty(b, s.faults())
		})
	}
}

func cpuTime(tb testing.TB) time.Duration {
	tb.Helper()
	var usage syscall.Rusage
	require.NoError(tb, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
