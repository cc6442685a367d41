package screening

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"github.com/sluice-gateway/sluice/internal/screening/names"
)

const (
	// maxNameLength is the longest name, in characters, that a List holds or screens.
	maxNameLength = 1000
	maxHits       = 50
)

// errNameTooLong is what a List answers for a name beyond maxNameLength.
var errNameTooLong = fmt.Errorf("the name is longer than %d characters", maxNameLength)

// List screens against OFAC's own files.
type List struct {
	dir     string
	opened  stamp
	current atomic.Pointer[loaded]
}

// loaded is an edition that passed its checks.
type loaded struct {
	edition
	index *names.Index
}

// OpenList reads sdn.csv, and alt.csv if it is there. It refuses files that are empty or look truncated.
func OpenList(dir string) (*List, error) {
	l := &List{dir: dir, opened: stampOf(dir)}
	e, err := readEdition(dir)
	if err != nil {
		return nil, err
	}
	l.install(e)
	return l, nil
}

func (l *List) install(e edition) {
	kinds := map[string]names.Kind{}
	for _, r := range e.entries.rows {
		kinds[r.id] = r.kind
	}
	var listed []names.Listed
	for _, r := range slices.Concat(e.entries.rows, e.aliases.rows) {
		listed = append(listed, names.Listed{Text: r.name, Kind: kinds[r.id]})
	}
	l.current.Store(&loaded{edition: e, index: names.NewIndex(listed)})
}

// Screen implements Screener.
func (l *List) Screen(_ context.Context, name string) (Result, error) {
	if utf8.RuneCountInString(name) > maxNameLength {
		return Result{}, errNameTooLong
	}
	list := l.current.Load()
	matches := list.index.Search(name)
	slices.SortStableFunc(matches, func(a, b names.Match) int { return cmp.Compare(b.Score, a.Score) })
	result := Result{ListVersion: list.version()}
	for _, m := range matches {
		if len(result.Hits) == maxHits {
			break
		}
		if hit := list.hit(m); !slices.ContainsFunc(result.Hits, func(h Hit) bool { return h.ID == hit.ID }) {
			result.Hits = append(result.Hits, hit)
		}
	}
	return result, nil
}

func (l *loaded) hit(m names.Match) Hit {
	rows, why := l.entries.rows, m.Why
	if m.Position >= len(rows) {
		m.Position -= len(rows)
		rows, why = l.aliases.rows, "an alias: "+why
	}
	return Hit{ID: rows[m.Position].id, Name: rows[m.Position].name, Score: math.Round(m.Score*100) / 100, Why: why}
}
