package filerail

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/bankdisk"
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
	// TakeWords is Take for many that settle, decline or remark on payments. The last error is for them all.
	TakeWords func(context.Context, []Event) ([]error, error)
	// IsOurs reports whether an account, as a file spells it, is the debtor's.
	IsOurs func(account string) bool
	// Reconcile starts the reconciliation of a stored statement, unless it has one.
	Reconcile func(ctx context.Context, file store.FileHash, name string) (process.Reference, error)
	// Sharing has all the inboxes of the debtor's account, in one order for all of them. Its entries may come to any.
	Sharing []*Inbox

	seen map[string]*sighting
}

// sighting is a file as it has been since some time.
type sighting struct {
	fs.FileInfo
	since      time.Time
	unreadable bool
	// reconciling is set for a statement that has been acted on.
	reconciling *reconciling
}

// Names under which transfer programs keep what they have not finished.
var unfinished = regexp.MustCompile(`(?i)^\.|\.(tmp|part|partial|filepart)$`)

// Poll deals with every file that has not changed since the call before. After an error the files
// concerned are still there for the next call.
func (in *Inbox) Poll(ctx context.Context, now time.Time) error {
	ctx = in.DB.InBulk(ctx, "")
	still, err := in.look(now)
	// A file that is gone was taken by another server.
	note := func(file *sighting, failure error) {
		if failure != nil && in.holds(file) && err == nil {
			err = bankdisk.WithoutPath(failure)
		}
	}
	for _, file := range still {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if file.reconciling == nil {
			note(file, in.handle(ctx, file, now))
		}
	}
	// Statements come after the details that were sent with them. They take turns, or one would miss what another is about to match.
	for _, file := range still {
		if file.reconciling == nil {
			continue
		}
		through, failure := in.reconcile(ctx, file, now)
		if through {
			failure = in.putAway(ctx, file, now, file.reconciling.causes)
		}
		if note(file, failure); !through {
			break
		}
	}
	return err
}

// look returns the files that have stopped changing, oldest first.
func (in *Inbox) look(now time.Time) (still []*sighting, err error) {
	if err := bankdisk.MakeFolders(in.path(doneFolder), in.path(failedFolder), in.path(readingFolder)); err != nil {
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
	said, err := in.readFile(file)
	_ = os.Remove(mark) // another server may have put the file away, with its marks
	if file.unreadable = err != nil; file.unreadable {
		if mayGrow {
			return nil
		}
		return in.fail(ctx, file, now, "Nothing in this file was acted on. It cannot be read:", err.Error())
	}
	done, err := in.handOver(ctx, said.notices)
	switch {
	case err != nil:
		return err
	case said.hasStatement:
		file.reconciling = &reconciling{outcome: done, since: now}
		return nil
	}
	return in.putAway(ctx, file, now, done.causes)
}

func (in *Inbox) readFile(file *sighting) (news, error) {
	content, err := os.Open(in.path(file.Name()))
	if err != nil {
		return news{}, err
	}
	defer content.Close()
	said, err := readNews(content, file.Size(), in.IsOurs)
	if err == nil && !in.holds(file) {
		return news{}, errChanged
	}
	return said, err
}

func (in *Inbox) holds(file *sighting) bool {
	now, err := os.Lstat(in.path(file.Name()))
	return err == nil && unchanged(file.FileInfo, now)
}

func (in *Inbox) path(names ...string) string {
	return filepath.Join(in.Files.Inbox, filepath.Join(names...))
}
