package names

import (
	"slices"
	"strings"
)

// Chinese and Korean names are a few syllables out of a few hundred, so one letter or another order makes
// another person. They are compared by what their syllables may stand for, and not by spelling.
const (
	mostSyllableWords = 5
	mostReadings      = 128
	scoreSameReading  = 0.9
)

// read gives what a word of one or two syllables may stand for.
func (s syllabary) read(text string) []string {
	if whole := s[text]; whole != nil {
		return whole
	}
	var readings []string
	for i := 1; i < len(text) && len(text) <= 12; i++ {
		if head := s[text[:i]]; head != nil {
			readings = append(readings, product(head, s[text[i:]])...)
		}
	}
	return readings
}

func product(heads, tails []string) (all []string) {
	for _, head := range heads {
		for _, tail := range tails {
			all = append(all, head+tail)
		}
	}
	return all[:min(len(all), mostReadings)]
}

func isSyllable(text string) bool {
	return slices.ContainsFunc(syllabaries(), func(s syllabary) bool { return s[text] != nil })
}

// readingKeys are shared by the romanisations of a name, and by its own script. The family name may come
// first or last. Words of business must be the same, and legal forms are left out.
func (n *name) readingKeys(tokens []token) (keys []key) {
	if n.syllabic {
		var parts [][]string
		for _, t := range tokens {
			parts = append(parts, []string{t.syllable})
		}
		return turnedKeys(parts, "")
	}
	var texts, trades []string
	for _, w := range n.words {
		switch {
		case w.role == trade:
			trades = append(trades, w.meaning)
		case w.role.identifies(), isSyllable(w.text) && !n.has(trade):
			texts = append(texts, w.text)
		}
	}
	// Without a word of one syllable, or of business, it is more likely a name from elsewhere.
	if len(texts) == 0 || len(texts) > mostSyllableWords || len(texts) == 1 && (len(trades) == 0 || isSyllable(texts[0])) ||
		len(trades) == 0 && !slices.ContainsFunc(texts, isSyllable) {
		return nil
	}
	slices.Sort(trades)
	for _, s := range syllabaries() {
		var parts [][]string
		for _, text := range texts {
			if readings := s.read(text); readings != nil {
				parts = append(parts, readings)
			}
		}
		if len(parts) == len(texts) {
			keys = append(keys, turnedKeys(parts, strings.Join(trades, " "))...)
		}
	}
	return keys
}

// turnedKeys has a key for each reading as it is written, and with its last word first.
func turnedKeys(parts [][]string, rest string) (keys []key) {
	if len(parts) > mostSyllableWords {
		return nil
	}
	heads, last := []string{""}, parts[len(parts)-1]
	for _, part := range parts[:len(parts)-1] {
		heads = product(heads, part)
	}
	for _, text := range append(product(heads, last), product(last, heads)...) {
		keys = append(keys, reading.key(text+" "+rest))
	}
	return keys
}

func readAlike(a, b *name) bool {
	return slices.ContainsFunc(a.readings, func(k key) bool { return slices.Contains(b.readings, k) })
}

// syllablesAgree is for a name in Chinese or Korean script that has no reading in common with the other.
// Three syllables or more must be the same and in order, and only a word of another sort may be left over.
func (a *alignment) syllablesAgree() bool {
	agreed := 0
	for _, l := range a.links {
		if l.cost > respelled.cost || l.likeness == respelled && len(a.asked.words) < mostSyllableWords {
			return false
		}
		agreed += max(l.asked.to-l.asked.from, l.listed.to-l.listed.from)
	}
	for _, s := range []*side{&a.asked, &a.listed} {
		for _, w := range s.unlinked {
			if agreed < mostSyllableWords && w.role != legalForm && (s.syllabic || isSyllable(w.text)) {
				return false
			}
		}
	}
	slices.SortFunc(a.links, func(x, y link) int { return x.asked.from - y.asked.from })
	turns := 0
	for i, l := range a.links {
		if a.links[(i+1)%len(a.links)].listed.from < l.listed.from {
			turns++
		}
	}
	return agreed >= 3 && turns <= 1
}
