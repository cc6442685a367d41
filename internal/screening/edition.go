package screening

import (
	"cmp"
	"fmt"
	"slices"
)

const (
	// fewOrphans is how many aliases of missing entries a sample, or a day's removals, can explain.
	fewOrphans = 100
	// fullSize is the number of entries from which a list is taken to be OFAC's own, and not made by hand.
	fullSize = 1000
)

// edition is the files of one list at one time. Only OFAC has files of aliases.
type edition struct {
	entries, aliases copies
}

// copies are the files that hold the same part of a list. All are screened, since a guess at the right one could miss a name.
type copies []listFile

// fullest is the file that the guards watch.
func (c copies) fullest() listFile {
	if len(c) == 0 {
		return listFile{}
	}
	return slices.MaxFunc(c, func(a, b listFile) int { return cmp.Compare(len(a.records), len(b.records)) })
}

func (c copies) newest() listFile {
	return slices.MaxFunc(c, func(a, b listFile) int { return a.date.Compare(b.date) })
}

func (e edition) files() []listFile { return slices.Concat(e.entries, e.aliases) }

// dating is the file that gives the list its date: fresh entries do not make up for old aliases.
func (e edition) dating() listFile {
	if e.aliases != nil && e.aliases.newest().date.Before(e.entries.newest().date) {
		return e.aliases.newest()
	}
	return e.entries.newest()
}

// orphans counts the aliases in some files whose entry is missing.
func (e edition) orphans(aliases ...listFile) (count int) {
	listed := map[string]bool{}
	for _, f := range e.entries {
		for _, r := range f.records {
			listed[r.id] = true
		}
	}
	for _, f := range aliases {
		for _, r := range f.records {
			if !listed[r.id] {
				count++
			}
		}
	}
	return count
}

func (e edition) orphansError(count int) *Fault {
	worst := slices.MaxFunc(e.aliases, func(a, b listFile) int { return cmp.Compare(e.orphans(a), e.orphans(b)) })
	return faultf(e.entries.fullest().name, "is truncated, or of another date or list than %s: it lacks the entries of %d aliases", worst.name, count)
}

// check looks for a cut at a row's end, which only the other file can give away, and for what the last good
// edition had and this one lost.
func (e edition) check(last edition) *Fault {
	entries, aliases, orphans := e.entries.fullest(), e.aliases.fullest(), e.orphans(e.aliases...)
	if fault := cmp.Or(entries.checkAfter(last.entries.fullest()), aliases.checkAfter(last.aliases.fullest())); fault != nil {
		return fault
	}
	switch shrank := len(entries.records) < len(last.entries.fullest().records); {
	case e.entries == nil && e.aliases != nil:
		return faultf(aliases.name, "has OFAC's aliases, and the file of their entries (sdn.csv or cons_prim.csv) is missing")
	case orphans > fewOrphans, !entries.marked && (orphans > 0 && aliases.marked || shrank && orphans > last.orphans(last.aliases...)):
		return e.orphansError(orphans)
	case len(entries.records) >= fullSize && e.aliases != nil && entries.marked != aliases.marked:
		return faultf(entries.name, "it or %s is truncated: only one of them has OFAC's end mark (0x1A)", aliases.name)
	}
	return nil
}

func (f listFile) checkAfter(last listFile) *Fault {
	switch {
	case f.records == nil && last.records != nil:
		return faultf(last.name, "has vanished, or no longer holds its list (if that is right, restart)")
	case last.marked && !f.marked:
		return faultf(f.name, "is truncated: it has lost OFAC's end mark (0x1A)")
	case len(last.records)-len(f.records) > max(1, len(last.records)/10):
		return faultf(f.name, "looks truncated: it shrank from %d rows to %d (if that is right, restart)", len(last.records), len(f.records))
	}
	return nil
}

// Fault is something wrong with a file in the folder.
type Fault struct {
	File, Cause string
}

func faultf(file, format string, args ...any) *Fault {
	return &Fault{file, fmt.Sprintf(format, args...)}
}

func (f Fault) String() string { return f.File + ": " + f.Cause }
