package names

import (
	"cmp"
	"fmt"
	"slices"
)

// longestWholeName is in words that identify. A longer text is taken for prose, which keeps the time in step with its length.
const longestWholeName = 8

// bestInside is the score of a listed name inside a text. Only a text that is the name and nothing else scores 1.
const bestInside = 0.99

// Find returns the matches of a name field, in the order of the list: those of the whole text, and the listed names inside it.
func (x *Index) Find(text string) []Match {
	p := x.inner.read(text)
	words := 0
	for _, c := range p.pieces {
		if c.word.role.identifies() {
			words++
		}
	}
	if len(p.pieces) == 0 {
		return x.Search(text)
	}
	if words > longestWholeName || len(p.pieces) > 4*longestWholeName {
		return bestOfEach(x.inner.inside(p))
	}
	inside := slices.DeleteFunc(x.inner.inside(p), func(m Match) bool {
		return m.Score < bestInside && p.isOneName() && substitutes(x.inner.nameAt(p, span{0, len(p.pieces)}), &x.names[m.Position])
	})
	return bestOfEach(append(x.Search(text), inside...))
}

// FindInProse returns the listed names inside a memo, a remittance text or an address, in the order of the list.
// Such a text need not name anyone, so even the whole of it matches only when its words are rare enough.
func (x *Index) FindInProse(text string) []Match {
	return bestOfEach(x.inner.inside(x.inner.read(text)))
}

func bestOfEach(matches []Match) []Match {
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Or(a.Position-b.Position, cmp.Compare(b.Score, a.Score)) })
	return slices.CompactFunc(matches, func(a, b Match) bool { return a.Position == b.Position })
}

// inside compares each lead as a name, and keeps those with enough evidence.
func (x *innerIndex) inside(p *passage) (matches []Match) {
	var a alignment
	tried, exact := map[lead]bool{}, map[int32]bool{}
	for _, l := range slices.Concat(x.byLetters(p), x.byWords(p), x.byReadings(p)) {
		if tried[l] || exact[l.position] {
			continue
		}
		tried[l] = true
		asked, listed := x.nameAt(p, l.at), l.form
		score, why := a.compareNames(asked, listed)
		if score < Threshold {
			continue
		}
		if a.align(asked, listed); p.evidence(&a, l.at, score) < enoughEvidence {
			continue
		}
		exact[l.position] = score == 1
		if l.at.to-l.at.from < len(p.pieces) || listed != &x.names[l.position] {
			score, why = min(score, bestInside), fmt.Sprintf("the text has %q: %s", p.quote(l.at), why)
		}
		matches = append(matches, Match{Position: int(l.position), Score: score, Why: why})
	}
	return matches
}
