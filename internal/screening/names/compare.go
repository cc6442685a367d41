package names

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

const (
	// A name of fewer letters than shortestMistyped is one typing error from too many others.
	shortestMistyped = 5
	// Without its vowels, a name needs more.
	shortestMistypedAbjad = 12
	shortestAcronym       = 4
)

// compare scores a pair of names by their likest alternatives. It explains only a match.
func (a *alignment) compare(asked, listed *name) (score float64, why string) {
	score, why = a.compareNames(asked, listed)
	try := func(asked, listed *name) {
		if s, w := a.compare(asked, listed); s >= Threshold && min(s, 0.95) > score {
			score, why = min(s, 0.95), "on one side of a slash: "+w
		}
	}
	for i := range listed.alternatives {
		try(asked, &listed.alternatives[i])
	}
	for i := range asked.alternatives {
		try(&asked.alternatives[i], listed)
	}
	return score, why
}

func (a *alignment) compareNames(asked, listed *name) (score float64, why string) {
	syllabic := asked.syllabic || listed.syllabic
	if !syllabic || slices.Equal(asked.tokens, listed.tokens) {
		score, why = compareWhole(asked, listed)
	}
	if score == 1 {
		return score, why
	}
	if score < scoreSameReading && readAlike(asked, listed) {
		score, why = scoreSameReading, "the same name when read aloud"
	}
	a.align(asked, listed)
	if byWords := min(a.score(), 0.99); byWords >= max(score, Threshold) && (!syllabic || a.syllablesAgree()) {
		return byWords, a.explain()
	}
	return score, why
}

// compareWhole ignores the roles of words, which a shuffle or a typing error can change.
func compareWhole(asked, listed *name) (score float64, why string) {
	if abbreviates(asked, listed) || abbreviates(listed, asked) {
		return Threshold, "one name is the initials of the other"
	}
	if gap := len(asked.joined) - len(listed.joined); gap < -1 || gap > 1 || bits.OnesCount32(asked.odd^listed.odd) > 2 {
		return 0, ""
	}
	askedRest, listedRest := without(asked.tokens, listed.tokens), without(listed.tokens, asked.tokens)
	fits := func(alike func(a, b string) bool) bool {
		return alike(asked.joined, listed.joined) || anyRotation(askedRest, listedRest, alike) || anyRotation(listedRest, askedRest, alike)
	}
	switch {
	case slices.Equal(asked.tokens, listed.tokens):
		return 1, "the same words"
	case len(askedRest)+len(listedRest) == 0:
		return 1, "the same words in another order"
	case fits(func(a, b string) bool { return a == b }):
		return 0.99, "the same letters, spaced differently"
	case len(listed.joined) >= shortestMistyped && (!listed.words[0].inAbjad() || len(listed.joined) >= shortestMistypedAbjad) && fits(oneSlip):
		return max(Threshold, 1-1.5/float64(min(len(listed.joined), 15))),
			fmt.Sprintf("one typing error: %q for %q", strings.Join(askedRest, " "), strings.Join(listedRest, " "))
	}
	return 0, ""
}

// anyRotation joins both sides, with each of tokens first in turn.
func anyRotation(tokens, others []string, alike func(a, b string) bool) bool {
	for i := range tokens {
		if alike(strings.Join(tokens[i:], "")+strings.Join(tokens[:i], ""), strings.Join(others, "")) {
			return true
		}
	}
	return false
}

func abbreviates(short, long *name) bool {
	return len(short.words) == 1 && len(short.joined) >= shortestAcronym && long.has(trade) && short.joined == long.acronym()
}

// without removes from tokens one copy of each of others.
func without(tokens, others []string) []string {
	rest := slices.Clone(tokens)
	for _, other := range others {
		if i := slices.Index(rest, other); i >= 0 {
			rest = slices.Delete(rest, i, i+1)
		}
	}
	return rest
}

// explain tells an analyst what became of each word.
func (a *alignment) explain() string {
	var equal []*word
	var notes []string
	slices.SortFunc(a.links, func(x, y link) int { return x.asked.from - y.asked.from })
	for _, l := range a.links {
		if asked := a.asked.in(l.asked); l.likeness == same {
			equal = append(equal, asked...)
		} else {
			notes = append(notes, fmt.Sprintf("%q %s %q", join(asked, textOf, " "), l.how, join(a.listed.in(l.listed), textOf, " ")))
		}
	}
	if len(equal) > 0 {
		notes = slices.Insert(notes, 0, fmt.Sprintf("both names have %q", join(equal, textOf, " ")))
	}
	notes = append(notes, a.asked.explainRest("screened")...)
	return strings.Join(append(notes, a.listed.explainRest("listed")...), "; ")
}

func (s *side) explainRest(which string) (notes []string) {
	labels := map[role]string{legalForm: "the legal form ", title: "the title ", initial: "the initial "}
	for _, w := range s.unlinked {
		notes = append(notes, fmt.Sprintf("only the %s name has %s%q", which, labels[w.role], w.text))
	}
	return notes
}
