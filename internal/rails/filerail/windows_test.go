package filerail

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/bankdisk"
	"github.com/sluice-gateway/sluice/internal/rails/nacha"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

func TestAFileClosesWithItsWindowAndAnInstantPaymentDoesNotWait(t *testing.T) {
	t.Parallel()
	s := newSending(t, testWindow)
	salary, instant := s.order(2), s.order(4)
	salary.Purpose, instant.Scheme = "SALA", scheme.SEPAInstant
	assert.Equal(t, rail.Answer{Reference: nthReference(1), State: rail.Pending, ExecutionDate: "2027-01-12", Queued: true}, s.sendOrder(s.order(1)))
	s.after(testWindow - time.Second)
	s.sendOrder(salary)
	s.send(3)
	assert.False(t, s.sendOrder(instant).Queued)
	assert.Equal(t, []int{4}, s.paid())
	delete(s.taken, string(instant.Reference)+".xml")

	s.after(time.Second)
	assert.Equal(t, []int{1, 3, 2}, s.paid())
	require.Len(t, s.taken, 1)
	for name := range s.taken {
		id := strings.TrimSuffix(name, ".xml")
		for id, want := range map[string][]process.Reference{
			id: {nthReference(1), nthReference(3), nthReference(2)}, id + "-2": {nthReference(2)}, id + "-3": nil, "": nil,
		} {
			members, err := Members(t.Context(), s.db, "bank", id)
			require.NoError(t, err)
			assert.ElementsMatch(t, want, members)
			members, err = Members(t.Context(), s.db, "other", id)
			require.NoError(t, err)
			assert.Empty(t, members)
		}
	}
}

func TestAFileClosesBeforeItsCutOff(t *testing.T) {
	t.Parallel()
	s := newSending(t, 12*time.Hour)
	s.send(1)
	s.after(5*time.Hour - scheme.CarryingTime - time.Second)
	assert.Empty(t, s.collect())
	s.after(time.Second)
	assert.Contains(t, strings.Join(s.collect(), ""), "<Dt>2027-01-12</Dt>")
}

func TestALateFileIsDatedAgain(t *testing.T) {
	t.Parallel()
	s := newSending(t, testWindow)
	s.send(1, 2)
	back := s.away(s.files.Outbox)
	s.after(testWindow)
	require.Len(t, s.faults(), 2)
	assert.Contains(t, s.faults()[0].Cause, "no such file")
	back()
	s.after(4 * 24 * time.Hour)
	assert.Contains(t, strings.Join(s.collect(), ""), "<Dt>2027-01-18</Dt>", "the Monday after")
	assert.ElementsMatch(t, []int{1, 2}, s.paid())
	assert.Equal(t, "2027-01-18", s.sendOrder(s.order(1)).ExecutionDate)
	assert.Empty(t, s.faults())
}

func TestWhatIsHinderedStaysAndTheOthersGo(t *testing.T) {
	t.Parallel()
	for _, steps := range []int{0, stepsBeforeRename} {
		s := newSending(t, testWindow)
		s.send(1, 2)
		s.take(s.steps()[:steps])
		s.hindered.Store(nthReference(1), store.ErrStopped)
		s.clock = s.clock.Add(testWindow)
		require.ErrorIs(t, s.round(t.Context()), store.ErrStopped)
		assert.Empty(t, s.paid())

		s.hindered.Store(nthReference(1), "frozen")
		s.after(testWindow)
		s.hindered.Clear()
		s.after(testWindow)
		assert.Equal(t, []int{2}, s.paid())
		assert.Equal(t, rail.NotFound, s.state(1))
		assert.Equal(t, []Fault{{nthReference(1), "bank", "", "frozen"}}, s.faults())
		s.send(1)
		s.after(testWindow)
		assert.ElementsMatch(t, []int{1, 2}, s.paid())
	}
}

func TestATransferThatCannotBeWrittenHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s := newSending(t, testWindow, asNACHA)
	_, err := s.Send(t.Context(), oneTransfer)
	require.ErrorIs(t, err, rail.ErrRefused)

	s.send(1, 2, 3)
	require.NoError(t, s.db.Exec(t.Context(), `UPDATE file_drafts SET transfer = REPLACE(transfer, 'USD', 'EUR') WHERE reference = $1`, nthReference(2)))
	s.after(testWindow)
	s.after(0)
	assert.Equal(t, []int{1, 3}, s.paid())
	require.Len(t, s.faults(), 1)
	assert.Equal(t, rail.Withheld, s.recall(2))
}

func TestAFileHoldsNoMoreThanItsFormatAllows(t *testing.T) {
	t.Parallel()
	s := newSending(t, testWindow, asNACHA)
	for n := range 101 {
		order := s.order(n)
		order.Amount.Minor = 99_999_999_99
		s.sendOrder(order)
	}
	s.after(testWindow)
	s.after(0)
	assert.Len(t, s.paid(), 101)
	assert.Len(t, s.taken, 2)
}

func TestACHWithNoWindowMakesItsFileIDsLastTheDay(t *testing.T) {
	t.Parallel()
	s := newSending(t, 0, asNACHA)
	s.send(0)
	assert.FileExists(t, filepath.Join(s.files.Outbox, string(nthReference(0))+".ach"))
	// It is 03:00 in New York, and the cut-off is 14 hours away.
	const payments = 14*4 - 1
	for n := 1; n <= payments; n++ {
		s.after(time.Second)
		s.send(n)
	}
	assert.Len(t, s.paid(), nacha.FilesPerDay-rationedFiles)
	for n := range payments {
		s.after(15 * time.Minute)
		s.send(100 + n)
	}
	s.after(10 * time.Minute)
	assert.Len(t, s.paid(), 2*payments+1)
	modifiers := map[byte]bool{}
	for _, content := range s.taken {
		modifiers[content[33]] = true
		assert.Equal(t, "270113", strings.Split(content, "\n")[1][69:75], "none has missed its day")
	}
	assert.Len(t, modifiers, len(s.taken))
	s.clock = s.clock.Add(8 * time.Hour)
	s.send(999)
	assert.Equal(t, byte('A'), s.collect()[0][33])
}

func TestAMissingFolderIsNoDelivery(t *testing.T) {
	t.Parallel()
	s := newSending(t, 0)
	for _, folder := range []string{s.files.Outbox, s.files.Drafts} {
		back := s.away(folder)
		_, err := s.Send(t.Context(), s.order(1))
		require.Error(t, err)
		answer, _ := s.LookUp(t.Context(), nthReference(1))
		assert.NotEqual(t, rail.Pending, answer.State)
		back()
	}
	s.send(1)
	assert.Equal(t, []int{1}, s.paid())
}

func TestALostDraftIsNoDelivery(t *testing.T) {
	t.Parallel()
	s := newSending(t, testWindow)
	s.send(1, 2)
	s.take(s.steps()[:stepsBeforeRename])
	for _, name := range filesIn(t, s.files.Drafts) {
		require.NoError(t, os.Remove(name))
	}
	s.after(48 * time.Hour)
	_, err := s.Send(t.Context(), s.order(1))
	require.ErrorIs(t, err, errDraftLost)
	_, err = s.LookUp(t.Context(), nthReference(2))
	require.ErrorIs(t, err, errDraftLost)
	assert.Len(t, s.faults(), 2)
	assert.Equal(t, rail.NotFound, s.recall(1))
	assert.Empty(t, s.paid())
}

func TestAFileLeavesTheOutboxOnceAllItsPaymentsAreRecalled(t *testing.T) {
	t.Parallel()
	s := newSending(t, testWindow)
	assert.Equal(t, rail.NotFound, s.recall(3), "a restore may have lost its send")
	s.send(1, 2, 3)
	s.after(testWindow)
	name := filepath.Base(filesIn(t, s.files.Outbox)[0])
	back := s.away(s.files.Outbox)
	for n := range 2 {
		some, all, err := Recalled(t.Context(), s.db, name)
		require.NoError(t, err)
		assert.Equal(t, []bool{n > 0, false}, []bool{some, all})
		_, err = s.Recall(t.Context(), nthReference(n+1))
		require.Error(t, err, "the file would go once the folder is back")
	}
	back()
	_, recalled, err := Recalled(t.Context(), s.db, name)
	require.NoError(t, err)
	assert.True(t, recalled)
	for n := range 2 {
		assert.Equal(t, rail.NotFound, s.recall(n+1), "an agent may have copied it")
		s.send(n + 1)
		assert.Equal(t, rail.NotFound, s.state(n+1))
	}
	s.after(testWindow)
	assert.Empty(t, s.paid())
}

func TestTheReleasesDraftsCarryOver(t *testing.T) {
	t.Parallel()
	s := newSending(t, 0)
	for n := range 3 {
		name := fmt.Sprint(nthReference(n), "-RANDOM.tmp")
		require.NoError(t, s.db.Exec(t.Context(), `INSERT INTO file_drafts (reference, name) VALUES ($1, $2)`, nthReference(n), name))
		if n > 0 {
			require.NoError(t, os.WriteFile(filepath.Join(s.files.Drafts, name), []byte("old"), bankdisk.FileMode))
		}
	}
	assert.Equal(t, rail.Pending, s.state(0))
	assert.Equal(t, rail.NotFound, s.state(1))
	assert.Equal(t, rail.Withheld, s.recall(2))
	s.send(0, 1, 2, 0, 1, 2)
	assert.Equal(t, []int{1}, s.paid())
	assert.Empty(t, filesIn(t, s.files.Drafts))
}

func TestAMendPutsBackWhatIsKnownOfADelivery(t *testing.T) {
	t.Parallel()
	s := newSending(t, testWindow)
	s.send(5, 6)
	s.take(s.steps()[:1])
	restore := s.backUp()
	putBack := func(n int, c config.Files, queued bool) {
		require.NoError(t, s.db.Write(t.Context(), func(tx store.Tx) error {
			return PutBack(t.Context(), tx, "bank", c, nthReference(n), rail.Answer{State: rail.Pending, Queued: queued})
		}))
	}
	s.send(1, 2)
	s.take(s.steps())
	restore()
	putBack(1, s.files, true)
	found, err := ByTrace(t.Context(), s.db, "bank", "0000004")
	require.NoError(t, err)
	assert.Equal(t, nthReference(2), found)

	elsewhere := config.Files{Outbox: filepath.Join(t.TempDir(), "out")}
	putBack(3, elsewhere, true)
	putBack(4, elsewhere, false)
	putBack(5, elsewhere, false)
	_, err = s.Send(t.Context(), s.order(3))
	require.ErrorIs(t, err, rail.ErrRefused)
	s.send(1, 2, 4, 5)
	s.after(testWindow)
	assert.ElementsMatch(t, []int{1, 2, 6}, s.paid())
}

// It is not parallel, since it counts allocations.
func TestASendDoesNotListABacklogOfDrafts(t *testing.T) {
	s, n := newSending(t, 0), 0
	const backlog = 32 * draftsLookedAt
	for i := range backlog {
		require.NoError(t, os.WriteFile(filepath.Join(s.files.Drafts, fmt.Sprint("other-", i)), nil, 0o600))
	}
	assert.Less(t, testing.AllocsPerRun(1, func() { n++; s.send(n) }), float64(backlog))
}
