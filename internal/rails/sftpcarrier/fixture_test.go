package sftpcarrier

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/sshd"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

var servers = map[string][]string{"OpenSSH": nil, "no extensions": {"-P", "posix-rename,fsync"}}

// site is a bank's server, and the folders and database that all workers share.
type site struct {
	*sshd.Server
	t     *testing.T
	db    *store.DB
	files config.Files

	mu  sync.Mutex
	log bytes.Buffer
}

func newSite(t *testing.T, flags ...string) *site {
	t.Helper()
	testenv.Program(t, sshd.Find())
	server, err := sshd.Start(t.Context(), flags...)
	require.NoError(t, err)
	dir, remote := t.TempDir(), server.Config
	s := &site{Server: server, t: t, db: storetest.Open(t), files: config.Files{Outbox: filepath.Join(dir, "out"), Inbox: filepath.Join(dir, "in"), SFTP: &remote}}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(s.logged(), server.Log())
		}
		assert.NoError(t, server.Close())
	})
	require.NoError(t, s.carrier().makeFolders())
	return s
}

func (s *site) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(p)
}

func (s *site) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

func (s *site) carrier() *Carrier {
	c := New(s.db, "bank", s.files, slog.New(slog.NewTextHandler(s, nil)))
	c.pace.beat, c.pace.poll, c.pace.still, c.pace.retry = 10*time.Millisecond, 20*time.Millisecond, 50*time.Millisecond, 50*time.Millisecond
	return c
}

func (s *site) run(c *Carrier) (stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	running.Go(func() { c.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	s.t.Cleanup(stop)
	return stop
}

func (s *site) connect() *connection {
	s.t.Helper()
	bank, err := connect(s.t.Context(), *s.files.SFTP, time.Minute)
	require.NoError(s.t, err)
	return bank
}

// put makes a file appear whole.
func (s *site) put(folder, name, content string) {
	s.t.Helper()
	require.NoError(s.t, os.WriteFile(filepath.Join(folder, ".new"), []byte(content), 0o640))
	require.NoError(s.t, os.Rename(filepath.Join(folder, ".new"), filepath.Join(folder, name)))
}

// contents are those of a folder's files, but for the hidden ones.
func contents(folder string) (all []string) {
	for _, name := range names(folder) {
		if content, err := os.ReadFile(filepath.Join(folder, name)); err == nil && name[0] != '.' {
			all = append(all, string(content))
		}
	}
	return all
}

func names(folder string) (all []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		all = append(all, entry.Name())
	}
	return all
}

func (s *site) await(what string, holds func() bool) {
	s.t.Helper()
	require.Eventually(s.t, holds, time.Minute, 5*time.Millisecond, what)
}

func (s *site) awaitFiles(folder string, want ...string) {
	s.t.Helper()
	require.EventuallyWithT(s.t, func(t *assert.CollectT) { assert.ElementsMatch(t, want, contents(folder)) }, time.Minute, 5*time.Millisecond)
}

func (s *site) awaitLog(text string) {
	s.t.Helper()
	s.await(text, func() bool { return strings.Contains(s.logged(), text) })
}
