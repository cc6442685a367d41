package screening

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/screening/names"
)

const (
	// maxHits is for one text.
	maxHits = 50
	// weakWords is how many words a weak alias needs to be screened. Shorter ones, such as "Abu Ali", fit thousands.
	weakWords = 3
)

// register holds the entries of all lists, by their names.
type register struct {
	index *names.Index
	// indexed is in the order of the index.
	indexed []entryName
	// weak has the weak aliases, by weakKey. They match only a whole name, word for word.
	weak map[string][]entryName
}

type entryName struct {
	listedName
	entry *entry
}

func newRegister(editions map[Source]edition) *register {
	g := &register{weak: map[string][]entryName{}}
	entries := map[string]*entry{}
	for _, source := range sources {
		for _, file := range editions[source].files() {
			for _, r := range file.records {
				if entries[r.id] == nil {
					entries[r.id] = &entry{id: r.id, source: source}
				}
				g.add(entries[r.id], r)
			}
		}
	}
	listed := make([]names.Listed, len(g.indexed))
	for i, name := range g.indexed {
		listed[i] = names.Listed{Text: name.text, Kind: name.entry.kind}
	}
	g.index = names.NewIndex(listed)
	return g
}

func (g *register) add(e *entry, r record) {
	e.add(r)
	for _, name := range r.names {
		if name.rank != weak {
			g.indexed = append(g.indexed, entryName{name, e})
		} else if key := weakKey(name.text); key != "" {
			g.weak[key] = append(g.weak[key], entryName{name, e})
		}
	}
}

// weakKey is a name's words, without their order, case and accents. It is empty if they are too few.
func weakKey(name string) string {
	bare := strings.Map(func(c rune) rune {
		if c > unicode.MaxASCII && unicode.In(c, unicode.Mn, unicode.Cf) || strings.ContainsRune("'’ʼ`", c) {
			return -1
		}
		return unicode.ToLower(c)
	}, norm.NFKD.String(name))
	words := strings.FieldsFunc(bare, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	// Initials and particles such as "al" do not count.
	if len(slices.DeleteFunc(slices.Clone(words), func(w string) bool { return len([]rune(w)) < 3 })) < weakWords {
		return ""
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

type match struct {
	entryName
	score float64
	why   string
}

func (g *register) matches(text process.Screenable) (found []match) {
	find := g.index.Find
	if text.Sort == process.Prose {
		find = g.index.FindInProse
	}
	for _, m := range find(text.Text) {
		found = append(found, match{g.indexed[m.Position], m.Score, m.Why})
	}
	for _, name := range g.weak[weakKey(text.Text)] {
		found = append(found, match{name, names.Threshold, "the same words"})
	}
	return found
}

// hits has the best match of each entry, best first.
func (g *register) hits(text process.Screenable) (hits []Hit) {
	matches := g.matches(text)
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.rank, b.rank)) })
	for _, m := range matches {
		if len(hits) < maxHits && !slices.ContainsFunc(hits, func(h Hit) bool { return h.ID == m.entry.id }) {
			hits = append(hits, m.hit(text.BirthDate))
		}
	}
	slices.SortStableFunc(hits, bestFirst)
	return hits
}

var rankWords = map[rank]string{alias: "an alias: ", weak: "a weak alias: "}

func (m match) hit(birthDate string) Hit {
	e := m.entry
	hit := Hit{ID: e.id, List: string(e.source), Name: m.text, Score: rounded(m.score), Why: rankWords[m.rank] + m.why, EntryVersion: e.version()}
	for _, b := range e.births {
		hit.BirthDates = append(hit.BirthDates, b.text)
	}
	if contradicts(birthDate, e.births) {
		hit.lower(birthDate)
	}
	return hit
}

func bestFirst(a, b Hit) int { return cmp.Compare(b.Score, a.Score) }

func rounded(score float64) float64 { return math.Round(score*100) / 100 }
