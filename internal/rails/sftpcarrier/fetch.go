package sftpcarrier

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/rails/bankdisk"
)

// version is a bank's file as its folder lists it.
type version struct {
	name           string
	size, modified int64
}

func versionOf(name string, info fs.FileInfo) version {
	return version{name, info.Size(), info.ModTime().Unix()}
}

// mark is the name by which a version is remembered.
func (v version) mark() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, v.size, v.modified, "/", v.name)))
}

// sighting is a bank's file as it has been since some time.
type sighting struct {
	version
	since time.Time
	// copied is what was last fetched under this name.
	copied   copied
	fault    error
	failedAt time.Time
	// stays is set once its removal has been tried.
	stays bool
}

// fetchAll returns the first failure. One file's does not keep the others back.
func (c *Carrier) fetchAll(ctx context.Context, bank *connection) (fault error) {
	listed, err := bank.ReadDirContext(ctx, c.files.SFTP.Inbox)
	if err != nil {
		return fmt.Errorf("listing %s: %w", c.files.SFTP.Inbox, err)
	}
	now := time.Now()
	files := c.sight(wanted(listed), now)
	fetched, err := c.marksOf(files)
	if err != nil {
		return err
	}
	for _, file := range files {
		switch unchanged := now.Sub(file.since); {
		case bank.ended() != nil:
			return bank.ended()
		case fetched[file.mark()]:
			// A bank that stalls in mid-file has as long to go on as the inbox gives it.
			if !file.stays && unchanged >= c.files.UnreadableAfter {
				c.remove(bank, file.version)
				file.stays = bank.ended() == nil
			}
			continue
		case unchanged >= c.pace.still && now.Sub(file.failedAt) >= c.pace.retry:
			if file.fault = c.fetch(bank, file); file.fault != nil && bank.ended() == nil {
				file.failedAt = now
			}
		}
		if file.fault != nil && fault == nil {
			fault = fmt.Errorf("the file of %d bytes from %s in %s: %w",
				file.size, time.Unix(file.modified, 0).UTC().Format(time.RFC3339), c.files.SFTP.Inbox, bankdisk.WithoutPath(file.fault))
		}
	}
	return fault
}

func (c *Carrier) sight(listed []fs.FileInfo, now time.Time) (files []*sighting) {
	seen := map[string]*sighting{}
	for _, info := range listed {
		file := cmp.Or(c.seen[info.Name()], &sighting{})
		if v := versionOf(info.Name(), info); v != file.version {
			file = &sighting{version: v, since: now, copied: file.copied}
		}
		seen[file.name], files = file, append(files, file)
	}
	c.seen = seen
	return files
}

// marksOf tells which files were fetched, and forgets those that have left the bank.
func (c *Carrier) marksOf(files []*sighting) (map[string]bool, error) {
	fetched := map[string]bool{}
	for _, file := range files {
		fetched[file.mark()] = false
	}
	marks, err := os.ReadDir(c.path(fetchedFolder))
	for _, mark := range marks {
		if _, listed := fetched[mark.Name()]; listed {
			fetched[mark.Name()] = true
		} else {
			_ = os.Remove(c.path(fetchedFolder, mark.Name()))
		}
	}
	return fetched, err
}

// remember needs no sync: a mark that is lost only repeats a file.
func (c *Carrier) remember(v version) error {
	return os.WriteFile(c.path(fetchedFolder, v.mark()), nil, bankdisk.FileMode)
}

func (c *Carrier) fetch(bank *connection, file *sighting) error {
	got, err := c.download(bank, file.version, file.copied)
	if errors.Is(err, errChanged) {
		return nil
	} else if err != nil {
		return err
	}
	file.copied = got
	return c.remember(file.version)
}

const asidePrefix = "sluice-fetched-"

// remove first renames the file, since the bank may put another under its name at any moment. If it has,
// that one is fetched under the new name. A file that cannot be removed stays remembered.
func (c *Carrier) remove(bank *connection, v version) {
	if !strings.HasPrefix(v.name, asidePrefix) {
		from := c.atBank(v)
		v.name = asidePrefix + rand.Text()[:10] + "-" + plainName(v.name)
		if c.remember(v) != nil || bank.rename(from, c.atBank(v)) != nil {
			return
		}
	}
	if info, err := bank.Lstat(c.atBank(v)); err == nil && versionOf(v.name, info) == v {
		_ = bank.Remove(c.atBank(v))
	}
}

func (c *Carrier) atBank(v version) string { return path.Join(c.files.SFTP.Inbox, v.name) }
