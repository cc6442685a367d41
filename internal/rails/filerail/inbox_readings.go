package filerail

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/rails/bankdisk"
)

// A server leaves a mark while it reads a file. Marks that stay show a file that takes its readers down with it,
// as the limits cannot prevent on a machine with too little memory.
const (
	readingFolder = ".reading"
	maxReadings   = 2
	// longestReading is the age at which a mark is no longer that of a live server.
	longestReading = time.Minute
)

func markPrefix(file *sighting) string {
	return fmt.Sprintf("%.16x-", sha256.Sum256(fmt.Append(nil, file.Name(), file.Size(), file.ModTime().UnixNano())))
}

func (in *Inbox) markReading(file *sighting, now time.Time) (path string, err error) {
	path = in.path(readingFolder, markPrefix(file)+newTag(now))
	return path, os.WriteFile(path, nil, bankdisk.FileMode)
}

func (in *Inbox) marks(file *sighting) ([]fs.DirEntry, error) {
	all, err := os.ReadDir(in.path(readingFolder))
	prefix := markPrefix(file)
	return slices.DeleteFunc(all, func(mark fs.DirEntry) bool { return !strings.HasPrefix(mark.Name(), prefix) }), err
}

// readings counts the unfinished readings of a file, and those of them that began before a time.
func (in *Inbox) readings(file *sighting, before time.Time) (begun, abandoned int, err error) {
	marks, err := in.marks(file)
	for _, mark := range marks {
		// Tags sort by time.
		if mark.Name() < markPrefix(file)+newTag(before) {
			abandoned++
		}
	}
	return len(marks), abandoned, err
}

// forgetReadings lets a file that an operator moves back begin afresh.
func (in *Inbox) forgetReadings(file *sighting) error {
	marks, err := in.marks(file)
	for _, mark := range marks {
		_ = os.Remove(in.path(readingFolder, mark.Name())) // its server may just have finished
	}
	return err
}
