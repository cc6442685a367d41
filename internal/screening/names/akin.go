package names

import "strings"

// rememberedWords bounds the memory of an index's answers, at about 250 bytes each.
const rememberedWords = 1 << 15

// kin is a word of the list that another may stand for.
type kin struct {
	// at is its place in the vocabulary.
	at      int32
	initial bool
	cost    float64
}

// kinOf finds all the list's words that are like one. People share their names, so the answer is remembered.
func (x *Index) kinOf(w *word) []kin {
	t := token{text: w.text, vowelless: w.vowelless}
	found, known := x.kin.Get(t)
	if known {
		return found
	}
	if found = x.kinUnder(w, w.keys(true)...); len(t.text) <= longestWord {
		// A word is a part of its text, and would keep all of that in memory.
		t.text = strings.Clone(t.text)
		x.kin.Add(t, found)
	}
	return found
}

// kinUnder looks only among the words with some keys.
func (x *Index) kinUnder(w *word, keys ...key) (found []kin) {
	for _, v := range x.wordKeys.find(keys...) {
		if l := liken(w, x.vocabulary[v].word); l.found() {
			found = append(found, kin{v, l == initialOf, l.cost})
		}
	}
	return found
}
