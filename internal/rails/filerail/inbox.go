package filerail

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Inbox reads the files that one bank sends. It takes no lock: several may watch a folder, since
// an event that is taken twice counts once.
type Inbox struct {
	Partner process.Partner
	Files   config.Files
	DB      *store.DB
	Log     *slog.Logger
	// AccountCurrency is empty if there is no such account.
	AccountCurrency func(context.Context, process.AccountKey) (money.Currency, error)
	// Take returns nil once an event is durably kept, and Unplaced if it never can be.
	Take func(context.Context, Event) error

	seen map[string]*sighting
}

// sighting is a file as it has been since some time.
type sighting struct {
	fs.FileInfo
	since      time.Time
	unreadable bool
}

// Names under which transfer programs keep what they have not finished.
var unfinished = regexp.MustCompile(`(?i)^\.|\.(tmp|part|partial|filepart)$`)

// Poll deals with every file that has not changed since the call before. After an error the files
// concerned are still there for the next call.
func (in *Inbox) Poll(ctx context.Context, now time.Time) error {
	still, err := in.look(now)
	for _, file := range still {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		// A file that is gone was taken by another server.
		if failure := in.handle(ctx, file, now); failure != nil && in.holds(file) && err == nil {
			err = withoutPath(failure)
		}
	}
	return err
}

// look returns the files that have stopped changing, oldest first.
func (in *Inbox) look(now time.Time) (still []*sighting, err error) {
	if err := makeFolders(in.path(doneFolder), in.path(failedFolder), in.path(readingFolder)); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(in.Files.Inbox)
	if err != nil {
		return nil, err
	}
	seen := map[string]*sighting{}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() || unfinished.MatchString(info.Name()) {
			continue
		}
		file := in.seen[info.Name()]
		if file != nil && unchanged(file.FileInfo, info) {
			still = append(still, file)
		} else {
			file = &sighting{FileInfo: info, since: now}
		}
		seen[info.Name()] = file
	}
	in.seen = seen
	slices.SortStableFunc(still, func(a, b *sighting) int { return a.ModTime().Compare(b.ModTime()) })
	return still, nil
}

func (in *Inbox) handle(ctx context.Context, file *sighting, now time.Time) (err error) {
	mayGrow := now.Sub(file.since) < in.Files.WithDefaults().UnreadableAfter
	if file.unreadable && mayGrow {
		return nil
	}
	switch begun, abandoned, err := in.readings(file, now.Add(-longestReading)); {
	case err != nil:
		return err
	case abandoned >= maxReadings:
		return in.fail(ctx, file, now, "Nothing in this file was acted on.", "The server stopped twice while it was reading it.")
	case begun >= maxReadings:
		return nil
	}
	mark, err := in.markReading(file, now)
	if err != nil {
		return err
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = in.fail(ctx, file, now, "Some of this file may have been acted on. It met a fault in Sluice:", fmt.Sprint(cause), string(debug.Stack()))
		}
	}()
	all, err := in.readFile(file)
	_ = os.Remove(mark) // another server may have put the file away, with its marks
	if file.unreadable = err != nil; file.unreadable {
		if mayGrow {
			return nil
		}
		return in.fail(ctx, file, now, "Nothing in this file was acted on. It cannot be read:", err.Error())
	}
	causes, err := in.handOver(ctx, all)
	switch {
	case err != nil:
		return err
	case len(causes) > 0:
		return in.fail(ctx, file, now, "The rest of this file was acted on, but not this:", causes...)
	default:
		return in.move(file, doneFolder, newTag(now))
	}
}

func (in *Inbox) readFile(file *sighting) ([]notice, error) {
	content, err := os.Open(in.path(file.Name()))
	if err != nil {
		return nil, err
	}
	defer content.Close()
	all, err := readNotices(content, file.Size(), in.Files.Debtor.Account())
	if err == nil && !in.holds(file) {
		return nil, errChanged
	}
	return all, err
}

const (
	doneFolder   = "done"
	failedFolder = "failed"
)

// newTag begins the name of a file that is put away, so that it overwrites none and can be logged.
func newTag(now time.Time) string { return now.UTC().Format("20060102T150405Z-") + rand.Text()[:10] }

func (in *Inbox) fail(ctx context.Context, file *sighting, now time.Time, heading string, causes ...string) error {
	tag := newTag(now)
	note := in.path(failedFolder, tag+".txt")
	if err := writeNew(note, fmt.Appendf(nil, "%s\n%s\n%s\n", file.Name(), heading, strings.Join(causes, "\n"))); err != nil {
		return err
	}
	if err := in.move(file, failedFolder, tag); err != nil {
		return errors.Join(err, os.Remove(note))
	}
	in.Log.ErrorContext(ctx, "a bank's file needs an operator", "partner", in.Partner, "note", note, "causes", len(causes))
	return nil
}

var errChanged = errors.New("the file changed while it was read")

// move needs no sync: a file that a power cut brings back is only a repeated one.
func (in *Inbox) move(file *sighting, folder, tag string) error {
	if !in.holds(file) {
		return errChanged
	}
	const room = 200 // of the 255 bytes that a name may have
	name := tag + "-" + strings.ToValidUTF8(file.Name()[:min(room, len(file.Name()))], "")
	if err := os.Rename(in.path(file.Name()), in.path(folder, name)); err != nil {
		return err
	}
	// The agent may have put another file under the name just now.
	if moved, err := os.Lstat(in.path(folder, name)); err == nil && !unchanged(file.FileInfo, moved) {
		return errors.Join(errChanged, os.Rename(in.path(folder, name), in.path(name)))
	}
	return in.forgetReadings(file)
}

func (in *Inbox) holds(file *sighting) bool {
	now, err := os.Lstat(in.path(file.Name()))
	return err == nil && unchanged(file.FileInfo, now)
}

func (in *Inbox) path(names ...string) string {
	return filepath.Join(in.Files.Inbox, filepath.Join(names...))
}
