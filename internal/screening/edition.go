package screening

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// fewOrphans is how many aliases of missing entries a sample, or a day's removals, can explain.
	fewOrphans = 100
	// fullSize is the number of entries from which a list is taken to be OFAC's own, and not made by hand.
	fullSize = 1000
)

// edition is the files of a folder at one time.
type edition struct {
	entries, aliases listFile
}

// find returns the path of a file in any letter case.
func (l layout) find(dir string) (string, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return "", fmt.Errorf("looking for %s: %w", l.file, err)
	}
	files = slices.DeleteFunc(files, func(f fs.DirEntry) bool { return !strings.EqualFold(f.Name(), l.file) })
	switch len(files) {
	case 0:
		return "", fmt.Errorf("%s: %w", filepath.Join(dir, l.file), errAbsent)
	case 1:
		return filepath.Join(dir, files[0].Name()), nil
	}
	return "", fmt.Errorf("%s has both %s and %s: remove the older", dir, files[0].Name(), files[1].Name())
}

// errAbsent is not fs.ErrNotExist, so that a broken link to alt.csv is an error.
var errAbsent = errors.New("no such file")

func (l layout) readIn(dir string) (listFile, error) {
	path, err := l.find(dir)
	if err != nil {
		return listFile{}, err
	}
	return l.read(path)
}

func readEdition(dir string) (e edition, err error) {
	if e.entries, err = sdnLayout.readIn(dir); err != nil {
		return e, err
	}
	if e.aliases, err = altLayout.readIn(dir); err != nil && !errors.Is(err, errAbsent) {
		return e, err
	}
	if err := e.check(); err != nil {
		return e, fmt.Errorf("%s: %w", dir, err)
	}
	return e, nil
}

func (e edition) version() string {
	digest := sha256.Sum256(slices.Concat(e.entries.digest[:], e.aliases.digest[:]))
	return fmt.Sprintf("OFAC SDN sha256:%x", digest[:8])
}

// orphans counts the aliases whose entry is missing.
func (e edition) orphans() (count int) {
	listed := map[string]bool{}
	for _, r := range e.entries.rows {
		listed[r.id] = true
	}
	for _, r := range e.aliases.rows {
		if !listed[r.id] {
			count++
		}
	}
	return count
}

func orphansError(count int) error {
	return fmt.Errorf("sdn.csv is truncated, or of another date than alt.csv: it lacks the entries of %d aliases", count)
}

// check looks for a cut at a row's end, which only the other file can give away.
func (e edition) check() error {
	if orphans := e.orphans(); orphans > fewOrphans || orphans > 0 && e.aliases.marked && !e.entries.marked {
		return orphansError(orphans)
	}
	if len(e.entries.rows) >= fullSize && e.aliases.rows != nil && e.entries.marked != e.aliases.marked {
		return errors.New("one of sdn.csv and alt.csv is truncated: only the other has OFAC's end mark (0x1A)")
	}
	return nil
}

// checkAfter looks for what the last good edition had and this one lost.
func (e edition) checkAfter(last edition) error {
	if err := e.entries.checkAfter(last.entries); err != nil {
		return fmt.Errorf("sdn.csv %w", err)
	}
	if err := e.aliases.checkAfter(last.aliases); err != nil {
		return fmt.Errorf("alt.csv %w", err)
	}
	if orphans := e.orphans(); !e.entries.marked && len(e.entries.rows) < len(last.entries.rows) && orphans > last.orphans() {
		return orphansError(orphans)
	}
	return nil
}

func (f listFile) checkAfter(last listFile) error {
	switch {
	case f.rows == nil && last.rows != nil:
		return errors.New("has vanished")
	case last.marked && !f.marked:
		return errors.New("is truncated: it has lost OFAC's end mark (0x1A)")
	case len(last.rows)-len(f.rows) > max(1, len(last.rows)/10):
		return fmt.Errorf("looks truncated: it shrank from %d rows to %d (if that is right, restart)", len(last.rows), len(f.rows))
	}
	return nil
}
