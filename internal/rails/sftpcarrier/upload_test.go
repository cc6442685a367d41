package sftpcarrier

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/sshd"
)

// take empties the bank's folder of all that has a final name, as the bank does.
func (s *site) take() (taken []string) {
	for _, name := range names(s.Config.Outbox) {
		away := filepath.Join(s.Config.Outbox, "..", "taken")
		if name[0] != '.' && os.Rename(filepath.Join(s.Config.Outbox, name), away) == nil {
			content, err := os.ReadFile(away)
			assert.NoError(s.t, err)
			assert.NoError(s.t, os.Remove(away))
			taken = append(taken, string(content))
		}
	}
	return taken
}

func TestACutAtAnyPointNeitherLosesNorRepeatsAFile(t *testing.T) {
	t.Parallel()
	for name, flags := range servers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, flags...)
			c, bank := s.carrier(), s.connect()
			sendOnce := func(name string, tap sshd.Tap) (wasCut bool) {
				order := strings.Repeat(name, 1000)
				s.put(s.files.Outbox, name, order)
				s.SetTap(tap)
				wasCut = c.sendAll(t.Context(), bank) != nil
				s.SetTap(nil)
				bank.close()
				taken := s.take()

				bank = s.connect()
				require.NoError(t, c.resolveClaims(t.Context(), bank))
				c.removeLeftovers(bank)
				require.NoError(t, c.sendAll(t.Context(), bank))
				require.Equal(t, []string{order}, append(taken, s.take()...), name)
				require.Empty(t, names(s.Config.Outbox))
				require.Empty(t, names(s.files.Outbox))
				return wasCut
			}
			require.True(t, sendOnce("rename", func(bool, int) bool { return len(names(c.path(sendingFolder))) == 0 }))
			assert.Empty(t, names(c.path(heldFolder)))

			require.True(t, sendOnce("answer", func(bool, int) bool { return len(contents(s.Config.Outbox)) == 0 }))
			assert.Len(t, names(c.path(heldFolder)), 1)
			assert.Contains(t, s.logged(), "unclear whether the bank has it")

			for cutAt, wasCut := int64(1), true; wasCut; cutAt++ {
				var pieces atomic.Int64
				wasCut = sendOnce(fmt.Sprint("piece", cutAt), func(bool, int) bool { return pieces.Add(1) != cutAt })
			}
		})
	}
}

// crashed leaves what a worker does that dies after its claim.
func (s *site) crashed(c *Carrier) claim {
	s.t.Helper()
	cl := claim{"TAG", "a.xml"}
	s.put(s.Config.Outbox, filepath.Base(c.temporaryName(cl)), "order")
	s.put(c.path(sendingFolder), cl.String(), "order")
	return cl
}

const recallOneOfTwo = `INSERT INTO file_drafts (reference, name, file, recalled) VALUES ('x', 'x', 'a', FALSE), ('y', 'y', 'a', TRUE)`

func TestWhatACrashLeavesIsResolved(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		then   func(s *site, c *Carrier, cl claim) error
		folder string
		atBank []string
	}{
		"before the rename": {func(*site, *Carrier, claim) error { return nil }, sentFolder, []string{"a.xml"}},
		"after the rename": {func(_ *site, c *Carrier, cl claim) error {
			return os.Rename(c.temporaryName(cl), c.finalName(cl))
		}, sentFolder, []string{"a.xml"}},
		"while putting it back": {func(_ *site, c *Carrier, cl claim) error {
			return os.Rename(c.temporaryName(cl), c.voidName(cl))
		}, sentFolder, []string{"a.xml"}},
		"swept away": {func(_ *site, c *Carrier, cl claim) error { return os.Remove(c.temporaryName(cl)) }, heldFolder, nil},
		"recalled meanwhile": {func(s *site, _ *Carrier, _ claim) error {
			return s.db.Exec(s.t.Context(), `INSERT INTO file_drafts (reference, name, recalled) VALUES ('a', 'a', TRUE)`)
		}, heldFolder, nil},
		"recalled from a shared file": {func(s *site, _ *Carrier, _ claim) error {
			return s.db.Exec(s.t.Context(), recallOneOfTwo)
		}, heldFolder, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			c, bank := s.carrier(), s.connect()
			require.NoError(t, test.then(s, c, s.crashed(c)))
			require.NoError(t, c.resolveClaims(t.Context(), bank))
			require.NoError(t, c.sendAll(t.Context(), bank))
			assert.Equal(t, []string{"order"}, contents(c.path(test.folder)))
			assert.Equal(t, test.atBank, names(s.Config.Outbox))
			assert.Equal(t, test.folder == heldFolder, strings.Contains(s.logged(), "needs an operator"))
		})
	}
}

func TestASharedFileGoesAfterARecallThatWasRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.put(s.files.Outbox, "a.xml", "order")
	require.NoError(t, s.db.Exec(t.Context(), recallOneOfTwo))
	require.NoError(t, s.carrier().sendAll(t.Context(), s.connect()))
	assert.Equal(t, []string{"order"}, s.take())
}

func TestAFrozenWorkerThatWakesSendsNoSecondCopy(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	frozen, other, bank := s.carrier(), s.carrier(), s.connect()
	cl := s.crashed(frozen)
	require.NoError(t, other.resolveClaims(t.Context(), bank))
	require.NoError(t, other.sendAll(t.Context(), bank))
	require.Equal(t, []string{"order"}, s.take())

	require.Error(t, frozen.deliver(t.Context(), bank, cl))
	assert.Empty(t, names(s.Config.Outbox))
	assert.Empty(t, names(s.files.Outbox))
}

func TestWorkersThatOverlapSendEachFileOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var want, taken []string
	for i := range 30 {
		want = append(want, fmt.Sprint("order ", i))
		s.put(s.files.Outbox, fmt.Sprint(i, ".xml"), want[i])
	}
	var workers sync.WaitGroup
	t.Cleanup(workers.Wait)
	for range 3 {
		workers.Go(func() { s.carrier().stayConnected(t.Context()) }) // without taking turns
	}
	s.await("all are sent", func() bool {
		done := len(names(s.carrier().path(sentFolder))) >= len(want)
		taken = append(taken, s.take()...)
		return done
	})
	assert.ElementsMatch(t, want, taken)
	assert.Empty(t, names(s.files.Outbox))
}

func TestAnUploadThatIsSweptAwayBeforeItsRenameGoesBack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := s.carrier()
	cl := s.crashed(c)
	require.NoError(t, os.Remove(c.temporaryName(cl)))
	require.ErrorContains(t, c.deliver(t.Context(), s.connect(), cl), "gone from its temporary name")
	assert.Equal(t, []string{"a.xml"}, names(s.files.Outbox))
}

func TestNothingIsUploadedWhileSendsAreStopped(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	require.NoError(t, s.db.StopFor(t.Context(), time.Now(), "a restore"))
	s.put(s.files.Outbox, "a.xml", "order")
	s.put(s.Config.Inbox, "b.xml", "answer")
	s.run(s.carrier())
	s.awaitLog("a restore")
	s.awaitFiles(s.files.Inbox, "answer")
	assert.Empty(t, names(s.Config.Outbox))
	assert.Equal(t, []string{"a.xml"}, names(s.files.Outbox))
}

func TestAFileAtTheBankIsNotOverwritten(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := s.carrier()
	s.put(s.Config.Outbox, "a.xml", "theirs")
	s.put(s.files.Outbox, "a.xml", "ours")
	require.NoError(t, c.sendAll(t.Context(), s.connect()))
	assert.Equal(t, []string{"theirs"}, contents(s.Config.Outbox))
	assert.Equal(t, []string{"ours"}, contents(c.path(heldFolder)))
}

func TestOnlyAPartnersOwnLeftoversAreRemoved(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c, other := s.carrier(), s.carrier()
	other.partner = c.partner + ".ach"
	cl := claim{"TAG", "a.xml"}
	for _, name := range []string{c.temporaryName(cl), c.voidName(cl), other.temporaryName(cl)} {
		s.put(s.Config.Outbox, filepath.Base(name), "order")
	}
	c.removeLeftovers(s.connect())
	assert.Equal(t, []string{".sluice.bank.ach.TAG.tmp"}, names(s.Config.Outbox))
}
