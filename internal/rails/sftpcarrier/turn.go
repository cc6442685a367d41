package sftpcarrier

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/yield"
)

// turn lets one worker at a time hold a connection. That is only manners: two that overlap repeat and lose nothing.
// It is a file that its holder keeps changing, and no lock, which a frozen worker would keep.
type turn struct {
	path, me string
	absence  time.Duration
	// last is what the file has said since some time, by this worker's own clock.
	last  string
	since time.Time
}

// renew reports whether the turn was and is this worker's. Of two that ask for a free turn, the later gets it.
func (t *turn) renew() (bool, error) {
	content, err := os.ReadFile(t.path)
	free := errors.Is(err, fs.ErrNotExist)
	if err != nil && !free {
		return false, err
	}
	if t.since.IsZero() || string(content) != t.last {
		t.last, t.since = string(content), time.Now()
	}
	mine := strings.HasPrefix(t.last, t.me)
	if !mine && !free && time.Since(t.since) < t.absence {
		return false, nil
	}
	// It is written in place and at one length, so that it is never empty and needs no room on a full disk.
	file, err := os.OpenFile(t.path, os.O_WRONLY|os.O_CREATE, 0o660)
	if err != nil {
		return false, err
	}
	_, err = fmt.Fprintln(file, t.me, rand.Text())
	return mine, errors.Join(err, file.Close())
}

// takeTurns runs work whenever it is this worker's turn.
func (c *Carrier) takeTurns(ctx context.Context, work func(context.Context)) {
	t := turn{path: c.path("turn"), me: rand.Text(), absence: c.pace.absence}
	mine := func() bool {
		held, err := false, c.makeFolders()
		if err == nil {
			held, err = t.renew()
		}
		c.health.note(ctx, keepingFolders, err)
		return held && err == nil
	}
	for ; ctx.Err() == nil; yield.Sleep(ctx, c.pace.beat) {
		if !mine() {
			continue
		}
		during, end := context.WithCancel(ctx)
		var working sync.WaitGroup
		working.Go(func() { work(during) })
		for held := true; held; {
			held = yield.Sleep(ctx, c.pace.beat) && mine()
		}
		end()
		working.Wait()
	}
	if strings.HasPrefix(t.last, t.me) {
		_ = os.Remove(t.path) // spares the next worker the wait
	}
}
