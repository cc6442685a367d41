package names

import (
	"math"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Listed is a name or an alias on a list.
type Listed struct {
	Text string
	Kind Kind
}

// Match is a listed name that scores at least Threshold.
type Match struct {
	// Position is the name's place among those given to NewIndex.
	Position int
	Score    float64
	Why      string
}

// Index finds matches without comparing with every name. It is safe for concurrent use.
type Index struct {
	names []name
	// lone marks the names of one word.
	lone       []bool
	vocabulary []usage
	byText     map[token]int
	// wordKeys leads into vocabulary. joinKeys and endKeys lead into names.
	wordKeys, joinKeys, endKeys table
	inner                       *innerIndex
	kin                         *lru.Cache[token, []kin]
}

// usage is a word with the names that have it.
type usage struct {
	*word
	names []int32
}

const (
	// rareUses is the most names that a word can be in, for it alone to make them worth comparing.
	rareUses = 40
	// usualList is the number of names beyond which the count of a word is scaled down.
	usualList = 20_000
)

// NewIndex prepares a list for searching.
func NewIndex(listed []Listed) *Index {
	x := &Index{names: make([]name, len(listed)), byText: map[token]int{}}
	x.kin, _ = lru.New[token, []kin](rememberedWords) // It fails only for a size below 1.
	for i, l := range listed {
		n := parseWithAlternatives(l.Text, l.Kind, func(text string, vowelless bool) *word { return x.use(text, vowelless, i) })
		x.names[i] = n
		x.file(i, &n)
		x.lone = append(x.lone, n.spelledOut() <= 1)
	}
	for i, u := range x.vocabulary {
		x.wordKeys.add(i, u.keys(false)...)
		// Counts only lower the lexicon's weight, so a small list is judged by the lexicon alone.
		uses := float64(len(u.names)) * min(1, usualList/float64(len(listed)))
		u.weight = min(u.weight, max(0.45, 1-0.12*math.Log(uses/6)))
	}
	x.wordKeys.seal()
	x.joinKeys.seal()
	x.endKeys.seal()
	x.inner = newInnerIndex(x)
	return x
}

// file notes the keys of a whole name.
func (x *Index) file(position int, n *name) {
	x.endKeys.add(position, endKeys(nil, n.joined, len(n.joined))...)
	x.endKeys.add(position, endKeys(nil, n.spoken(), len(n.joined))...)
	x.joinKeys.add(position, abbreviation.key(n.acronym()))
	x.joinKeys.add(position, n.readings...)
	for _, pair := range n.pairs() {
		x.joinKeys.add(position, spelling.key(sound(pair)))
		if n.kind == Person {
			x.joinKeys.add(position, latinConsonants.key(consonants(sound(pair))))
		}
	}
	for i := range n.alternatives {
		x.file(position, &n.alternatives[i])
	}
}

// use notes that a name has a word.
func (x *Index) use(text string, vowelless bool, position int) *word {
	t := token{text: text, vowelless: vowelless}
	i, known := x.byText[t]
	if !known {
		i, x.byText[t] = len(x.vocabulary), len(x.vocabulary)
		x.vocabulary = append(x.vocabulary, usage{word: newWord(text, vowelless)})
	}
	x.vocabulary[i].names = append(x.vocabulary[i].names, int32(position))
	return x.vocabulary[i].word
}

// Search returns the matches of a name, in the order of the list.
func (x *Index) Search(text string) []Match {
	asked := parseWithAlternatives(text, Unstated, func(text string, vowelless bool) *word {
		if i, known := x.byText[token{text: text, vowelless: vowelless}]; known {
			return x.vocabulary[i].word
		}
		return newWord(text, vowelless)
	})
	if asked.joined == "" {
		return nil
	}
	candidates := append(x.sharingWords(&asked), x.sharingLetters(&asked)...)
	slices.Sort(candidates)
	var matches []Match
	var a alignment
	for _, i := range slices.Compact(candidates) {
		if score, why := a.compare(&asked, &x.names[i]); score >= Threshold {
			matches = append(matches, Match{Position: int(i), Score: score, Why: why})
		}
	}
	return matches
}

// sharingWords finds the names with two words like the asked ones, or one that is rare or all there is.
func (x *Index) sharingWords(asked *name) (found []int32) {
	seen, spelledOut := make([]uint64, len(x.names)/64+1), asked.spelledOut()
	for _, w := range asked.words {
		if w.role >= initial && spelledOut > 0 {
			continue
		}
		alike := x.kinOf(w)
		for _, k := range alike {
			u := x.vocabulary[k.at]
			enough := spelledOut <= 1 || len(u.names) <= rareUses && k.cost <= fewLetters.cost
			for _, i := range u.names {
				if enough || seen[i/64]&(1<<(i%64)) != 0 || x.lone[i] {
					found = append(found, i)
				}
			}
		}
		for _, k := range alike {
			for _, i := range x.vocabulary[k.at].names {
				seen[i/64] |= 1 << (i % 64)
			}
		}
	}
	return found
}

// sharingLetters finds the names whose words are divided otherwise, or abbreviated.
func (x *Index) sharingLetters(asked *name) (found []int32) {
	for length := len(asked.joined) - 1; length <= len(asked.joined)+1; length++ {
		for _, i := range x.endKeys.find(endKeys(nil, asked.joined, length)...) {
			if n := &x.names[i]; oneSlip(asked.joined, n.joined) || oneSlip(asked.joined, n.spoken()) {
				found = append(found, i)
			}
		}
	}
	joins := append([]key{abbreviation.key(asked.joined)}, asked.readings...)
	for _, w := range asked.words {
		joins = append(joins, spelling.key(w.sound))
		if w.inAbjad() && len(w.consonants) >= 4 {
			joins = append(joins, consonantKeys(w.text, true, true)...)
		}
	}
	var wholes []key
	if acronym := asked.acronym(); len(acronym) >= shortestAcronym {
		wholes = append(wholes, spelling.key(acronym))
	}
	for _, pair := range asked.pairs() {
		wholes = append(wholes, spelling.key(sound(pair)))
		if asked.words[0].inAbjad() && (len(asked.words) <= 3 || len(consonants(sound(pair))) >= 3) {
			wholes = append(wholes, consonantKeys(pair, true, true)...)
		}
	}
	for _, v := range x.wordKeys.find(wholes...) {
		found = append(found, x.vocabulary[v].names...)
	}
	return append(found, x.joinKeys.find(joins...)...)
}
