package sftpcarrier

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
)

// eager fetches a file as soon as it sees it.
func (s *site) eager() *Carrier {
	c := s.carrier()
	c.pace.still, c.pace.retry = 0, 0
	return c
}

func TestAFileThatCannotBeRemovedIsRemembered(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"read-only": {"-R"}, "renames only": {"-P", "remove"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, flags...)
			s.files.UnreadableAfter = 1
			bank := s.connect()
			s.put(s.Config.Inbox, "a.xml", "answer")
			require.NoError(t, s.eager().fetchAll(t.Context(), bank))
			require.Equal(t, []string{"answer"}, contents(s.files.Inbox))
			require.NoError(t, os.Remove(filepath.Join(s.files.Inbox, names(s.files.Inbox)[0])))

			restarted := s.eager()
			for range 5 {
				require.NoError(t, restarted.fetchAll(t.Context(), bank))
			}
			assert.Empty(t, names(s.files.Inbox))

			s.put(s.Config.Inbox, "a.xml", "another answer")
			require.NoError(t, restarted.fetchAll(t.Context(), bank))
			assert.Equal(t, []string{"another answer"}, contents(s.files.Inbox))
		})
	}
}

func TestAGrowingFileIsLeftAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c, bank := s.eager(), s.connect()
	c.pace.still = 1
	for _, content := range []string{"a", "an", "answer"} {
		s.put(s.Config.Inbox, "a.xml", content)
		require.NoError(t, c.fetchAll(t.Context(), bank))
		require.Empty(t, names(s.files.Inbox))
	}
	require.NoError(t, c.fetchAll(t.Context(), bank))
	assert.Equal(t, []string{"answer"}, contents(s.files.Inbox))
}

func TestTheRestOfAFileReplacesItsStartButAnotherFileDoesNot(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c, bank := s.eager(), s.connect()
	for _, content := range []string{"ans", "answer", "another answer"} {
		s.put(s.Config.Inbox, "a.xml", content)
		require.NoError(t, c.fetchAll(t.Context(), bank))
	}
	assert.ElementsMatch(t, []string{"answer", "another answer"}, contents(s.files.Inbox))
}

func TestAFileThatTakesAnothersNameIsNotRemovedInItsPlace(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c, bank := s.eager(), s.connect()
	s.put(s.Config.Inbox, "a.xml", "answer")
	require.NoError(t, c.fetchAll(t.Context(), bank))
	s.put(s.Config.Inbox, "a.xml", "another answer")
	c.remove(bank, c.seen["a.xml"].version)
	require.NoError(t, c.fetchAll(t.Context(), bank))
	assert.ElementsMatch(t, []string{"answer", "another answer"}, contents(s.files.Inbox))
}

func TestACutDownloadLeavesNothingAndIsRepeated(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c, answer := s.eager(), strings.Repeat("answer", 400_000)
	s.put(s.Config.Inbox, "a.xml", answer)
	var received atomic.Int64
	s.SetTap(func(_ bool, n int) bool { return received.Add(int64(n)) < 1_500_000 })
	require.Error(t, c.fetchAll(t.Context(), s.connect()))
	require.Empty(t, names(s.files.Inbox))
	s.SetTap(nil)
	require.NoError(t, c.fetchAll(t.Context(), s.connect()))
	assert.Equal(t, []string{answer}, contents(s.files.Inbox))
}

func TestOddFilesKeepNoOthersBack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.put(s.Config.Inbox, "DE89 huge", "")
	require.NoError(t, os.Truncate(filepath.Join(s.Config.Inbox, "DE89 huge"), bounded.StatementBytes+1))
	require.NoError(t, os.Mkdir(filepath.Join(s.Config.Inbox, "archive"), 0o750))
	s.put(s.Config.Inbox, "b.xml.part", "unfinished")
	odd := []string{`a\..\..\b`, "done", "line\nbreak", strings.Repeat("ü", 127), "\xff"}
	for _, name := range odd {
		s.put(s.Config.Inbox, name, name)
	}
	err := s.eager().fetchAll(t.Context(), s.connect())
	require.ErrorContains(t, err, "over the limit of 1 GiB")
	assert.NotContains(t, err.Error(), "DE89")
	assert.ElementsMatch(t, odd, contents(s.files.Inbox))
	assert.Equal(t, ".._.._x", plainName("../../x"))
}

func TestACutDownloadIsClearedAwayWhateverTheInboxIsCalled(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.files.Inbox += " [eur]"
	c := s.eager()
	require.NoError(t, c.makeFolders())
	s.put(s.Config.Inbox, "a.xml", "news")
	info, err := os.Stat(filepath.Join(s.Config.Inbox, "a.xml"))
	require.NoError(t, err)
	s.put(s.files.Inbox, ".sftp-"+versionOf("a.xml", info).mark()+"CUT", "ne")

	require.NoError(t, c.fetchAll(t.Context(), s.connect()))
	assert.Equal(t, []string{"news"}, contents(s.files.Inbox))
	assert.Len(t, names(s.files.Inbox), 1)
}
