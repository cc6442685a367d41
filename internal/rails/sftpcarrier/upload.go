package sftpcarrier

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// Names under which transfer programs keep what they have not finished.
var unfinished = regexp.MustCompile(`(?i)^\.|\.(tmp|part|partial|filepart)$`)

// wanted returns the finished plain files, oldest first.
func wanted(files []fs.FileInfo) []fs.FileInfo {
	files = slices.DeleteFunc(files, func(f fs.FileInfo) bool { return !f.Mode().IsRegular() || unfinished.MatchString(f.Name()) })
	slices.SortFunc(files, func(a, b fs.FileInfo) int {
		return cmp.Or(a.ModTime().Compare(b.ModTime()), cmp.Compare(a.Name(), b.Name()))
	})
	return files
}

// sendAll stops at the first failure, which leaves the rest in the outbox.
func (c *Carrier) sendAll(ctx context.Context, bank *connection) error {
	entries, err := os.ReadDir(c.files.Outbox)
	if err != nil {
		return err
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	files = wanted(files)
	slices.SortStableFunc(files, func(a, b fs.FileInfo) int { return c.failedAt[a.Name()].Compare(c.failedAt[b.Name()]) })
	for _, file := range files {
		if err := c.send(ctx, bank, file.Name()); err != nil {
			c.failedAt[file.Name()] = time.Now()
			return fmt.Errorf("%s to %s: %w", file.Name(), c.files.SFTP.Outbox, err)
		}
	}
	clear(c.failedAt)
	return nil
}

// send uploads a file under a temporary name while it is still in the outbox, where a recall finds it.
// Only then does it claim the file, and give it its name at the bank.
func (c *Carrier) send(ctx context.Context, bank *connection, name string) error {
	if err := store.Stopped(ctx, c.db); err != nil {
		return err
	}
	inOutbox := filepath.Join(c.files.Outbox, name)
	file, err := os.Open(inOutbox)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	cl := claim{tag: rand.Text(), name: name}
	if there, err := bank.has(c.finalName(cl)); err != nil {
		return err
	} else if there {
		return c.hold(ctx, inOutbox, cl, "the bank already has a file of this name")
	}
	var claimed bool
	if err = upload(bank, file, c.temporaryName(cl)); err == nil {
		claimed, err = move(inOutbox, c.claimed(cl))
	}
	if !claimed {
		_ = bank.Remove(c.temporaryName(cl)) // or the next connection does
	}
	if err != nil || !claimed {
		return err
	}
	return c.deliver(ctx, bank, cl)
}

func upload(bank *connection, file io.Reader, to string) error {
	there, err := bank.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return err
	}
	size, err := io.Copy(there, file)
	if _, ok := bank.HasExtension("fsync@openssh.com"); ok && err == nil {
		err = there.Sync()
	}
	if err := cmp.Or(err, there.Close()); err != nil {
		return err
	}
	// A server that cannot show the file could not be asked about it after a cut.
	info, err := bank.Stat(to)
	if err != nil {
		return fmt.Errorf("the upload is not there under its temporary name: %w", err)
	} else if info.Size() != size {
		return fmt.Errorf("the server kept %d of %d bytes", info.Size(), size)
	}
	return nil
}

// afterPrefix is the rest of an upload's name. With another dot, it is that of a partner whose name begins as this one's.
var afterPrefix = regexp.MustCompile(`^[^.]+(\.void)?\.tmp$`)

// removeLeftovers clears the bank's folder of uploads that were cut. Any that stay do no harm.
func (c *Carrier) removeLeftovers(bank *connection) {
	there, _ := bank.ReadDir(c.files.SFTP.Outbox)
	claims, err := c.claims()
	if err != nil || len(claims) > 0 {
		return
	}
	for _, file := range there {
		if rest, ok := strings.CutPrefix(file.Name(), c.temporaryPrefix()); ok && afterPrefix.MatchString(rest) {
			_ = bank.Remove(path.Join(c.files.SFTP.Outbox, file.Name()))
		}
	}
}
