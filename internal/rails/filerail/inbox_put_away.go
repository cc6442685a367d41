package filerail

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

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

func (in *Inbox) putAway(ctx context.Context, file *sighting, now time.Time, causes []string) error {
	if len(causes) > 0 {
		return in.fail(ctx, file, now, "The rest of this file was acted on, but not this:", causes...)
	}
	return in.move(file, doneFolder, newTag(now))
}
