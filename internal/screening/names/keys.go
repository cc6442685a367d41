package names

import (
	"hash/maphash"
	"slices"
)

// key is a hash that alike words, or alike names, have in common. A collision costs only a comparison.
type key uint32

// space keeps the keys of different purposes apart.
type space int

const (
	spelling space = -iota - 1
	meaning
	latinConsonants
	scriptConsonants
	abbreviation
	beginning
	reading
)

var seed = maphash.MakeSeed()

func (s space) key(text string) key {
	return key(maphash.String(seed, text)) + key(s)*0x9e3779b1
}

// keys are shared by words that are one edit apart, as written or as they sound, and by many that are two.
func (w *word) keys(asking bool) []key {
	keys := []key{spelling.key(w.text), spelling.key(w.sound)}
	if w.meaning != "" {
		keys = append(keys, meaning.key(w.meaning))
	}
	for _, text := range slices.Compact([]string{w.text, w.sound}) {
		if len(text) < 4 || len(text) > longestWord {
			continue
		}
		keys = append(keys, beginning.key(text[:4]))
		for i := range len(text) {
			keys = append(keys, spelling.key(text[:i]+text[i+1:]))
		}
	}
	keys = append(keys, consonantKeys(w.text, w.vowelless, asking)...)
	if bare := squeeze(w.sound, true); len(bare) >= 4 {
		keys = append(keys, spelling.key(bare))
	}
	return keys
}

// consonantKeys file a text under its own sort of script, and ask for the other.
func consonantKeys(text string, vowelless, asking bool) []key {
	in := scriptConsonants
	if vowelless == asking {
		in = latinConsonants
	}
	keys := []key{in.key(consonants(sound(text)))}
	if vowelless {
		keys = append(keys, in.key(consonants(sound(otherReadings.Replace(text)))))
	}
	return keys
}

// endKeys adds those for a listed name of some length: one typing error leaves one of its two ends as it was.
func endKeys(keys []key, joined string, length int) []key {
	end := (length - 1) / 2
	if length < shortestMistyped {
		return append(keys, spelling.key(joined))
	}
	return append(keys, space(2*length).key(joined[:end]), space(2*length+1).key(joined[len(joined)-end:]))
}

// pairs are each two neighbouring words, joined, and each two with an article between them.
// The last word and the first are neighbours too.
func (n *name) pairs() []string {
	var pairs []string
	for i := 0; i < len(n.words) && len(n.words) > 1; i++ {
		next := n.words[(i+1)%len(n.words)]
		pairs = append(pairs, n.words[i].text+next.text)
		if next.meaning == "al" && i+2 < len(n.words) {
			pairs = append(pairs, n.words[i].text+next.text+n.words[i+2].text, n.words[i].text+n.words[i+2].text)
		}
	}
	return pairs
}
