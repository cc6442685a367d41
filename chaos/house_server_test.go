package chaos

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/sshd"
)

const (
	cutAtUpload mishap = "connection cut as an upload begins"
	cutAtRename mishap = "connection cut as the bank takes a file"
)

// bankServer is a house bank's SFTP server, which is OpenSSH's. It reads none of the files.
type bankServer struct {
	c    *campaign
	sshd *sshd.Server
	link *link
	// outbox and inbox are Sluice's own folders.
	outbox, inbox    string
	bank             func(file []byte)
	uploads, renames *deck[mishap]

	mu sync.Mutex
	// uploading are the hidden names that it has seen, and unread the bank's files that Sluice has yet to put away.
	uploading map[string]bool
	unread    []string
}

func newBankServer(c *campaign, name string, bank func(file []byte)) *bankServer {
	server, err := sshd.Start(c.ctx)
	require.NoError(c.t, err)
	c.t.Cleanup(func() { assert.NoError(c.t, server.Close()) })
	folder := c.t.TempDir()
	s := &bankServer{
		c: c, sshd: server, link: newLink(c.t, server.Config.Address), bank: bank, uploading: map[string]bool{},
		outbox: filepath.Join(folder, "out"), inbox: filepath.Join(folder, "in"),
		uploads: newDeck(c.dice(name+"'s uploads"), map[mishap]int{unharmed: 2, cutAtUpload: 1}),
		renames: newDeck(c.dice(name+"'s renames"), map[mishap]int{unharmed: 1, cutAtRename: 1}),
	}
	// The bank looks before each of the server's answers passes, so it has a file before Sluice hears that it has arrived.
	s.link.locked(func() { s.link.tripwire = s.look })
	c.every(200*time.Millisecond, func() { s.look() })
	return s
}

func (s *bankServer) config() string {
	at := s.sshd.Config
	return fmt.Sprintf("outbox: %q, inbox: %q, unreadableAfter: 5s, sftp: {address: %q, user: %q, privateKey: %q, hostKey: %q, outbox: %q, inbox: %q}",
		s.outbox, s.inbox, s.link.addr(), at.User, "file:"+s.sshd.KeyFile, at.HostKey, at.Outbox, at.Inbox)
}

// look takes each file that is not hidden, and reports whether to cut the connection.
func (s *bankServer) look() (cut bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	there, err := os.ReadDir(s.sshd.Config.Outbox)
	s.c.checkDisk(err)
	for _, entry := range there {
		if name := entry.Name(); !strings.HasPrefix(name, ".") {
			path := filepath.Join(s.sshd.Config.Outbox, name)
			file, err := os.ReadFile(path)
			s.c.checkDisk(errors.Join(err, os.Remove(path)))
			s.bank(file)
			cut = s.c.draw(s.renames) == cutAtRename || cut
		} else if !s.uploading[name] {
			s.uploading[name] = true
			cut = s.c.draw(s.uploads) == cutAtUpload || cut
		}
	}
	return cut
}

// bring puts one of the bank's files on the server.
func (s *bankServer) bring(name string, file []byte) {
	s.c.putFile(s.sshd.Config.Inbox, name, file)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unread = append(s.unread, name)
}

// backlog counts the files that have yet to reach the bank, or to be read by Sluice.
func (s *bankServer) backlog() int64 {
	putAway := strings.Join(slices.Concat(s.c.filesIn(filepath.Join(s.inbox, "done")), s.c.filesIn(filepath.Join(s.inbox, "failed"))), " ")
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unread = slices.DeleteFunc(s.unread, func(name string) bool { return strings.Contains(putAway, name) })
	return int64(len(s.unread) + len(s.c.filesIn(s.outbox)))
}

// refusals are the notes on the bank's files that Sluice has left to an operator.
func (s *bankServer) refusals() (notes []string) {
	paths, _ := filepath.Glob(filepath.Join(s.inbox, "failed", "*.txt"))
	for _, path := range paths {
		note, err := os.ReadFile(path)
		s.c.checkDisk(err)
		notes = append(notes, string(note))
	}
	return notes
}
