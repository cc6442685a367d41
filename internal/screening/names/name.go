// Package names finds, among listed names, those that may belong to the same party as a given name.
//
// A score starts at 1, and each difference between two names takes its cost from it.
package names

import (
	"slices"
	"strings"
)

// Kind is what a list says that a name belongs to.
type Kind uint8

// Unstated covers companies, and whatever else a list gives no type. A Craft is a ship or an aircraft.
const (
	Unstated Kind = iota
	Person
	Craft
)

// word is a token, or a phrase of the lexicon, made ready to compare.
type word struct {
	sense
	text, sound, consonants string
	vowelless               bool
	// first and firstSound begin text and sound. Most comparisons end with them, and need not fetch the strings.
	first, firstSound byte
	// nearForms are the meanings of the legal forms that the word may be a mistyping of.
	nearForms []string
	// everyday is how the word is used outside the lists, whatever its role.
	everyday usual
	// letters has a bit for each letter of sound.
	letters uint32
	// weight, from 0 to 1, is how much the word says about who is meant.
	weight float64
}

var roleWeights = [...]float64{
	proper: 1, commonName: 0.7, trade: 0.4, number: 0.4, initial: 0.5, filler: 0.15, legalForm: 0.1, particle: 0.05, title: 0.05,
}

var patronymicEndings = []string{"vich", "vych", "ovna", "evna", "ivna"}

func newWord(text string, vowelless bool) *word {
	w := &word{text: text, sound: sound(text), vowelless: vowelless, sense: lookUp(text), everyday: everyday()[text]}
	w.consonants, w.first, w.firstSound = consonants(w.sound), text[0], w.sound[0]
	for _, c := range []byte(w.sound) {
		w.letters |= 1 << (c % 32)
	}
	switch {
	case w.role != proper:
	case 2*len(strings.Trim(text, "0123456789")) <= len(text):
		w.role = number
	case len(text) == 1:
		w.role = initial
	case len(text) > 6 && slices.Contains(patronymicEndings, text[len(text)-4:]):
		w.role = commonName
	}
	// A short word with vowels is more likely a name.
	if w.role == proper && (len(text) >= 6 || !strings.ContainsAny(text[1:], "aeiou")) {
		w.nearForms = mistypedForms(text)
	}
	w.weight = roleWeights[w.role]
	return w
}

// name is a parsed name.
type name struct {
	kind  Kind
	words []*word
	// family is the number of words before a comma.
	family int
	// tokens are as written, and joined is all of them without spaces.
	tokens []string
	joined string
	// odd has the oddLetters of joined.
	odd uint32
	// syllabic is set for a name that is wholly in Chinese or Korean script.
	syllabic bool
	// readings are shared by names that are read alike, whatever their script, romanisation or way to write numbers.
	readings []key
	// alternatives are the names that a slash divides this one into.
	alternatives []name
}

// parse gets its words from makeWord, so that an index can share them among names.
func parse(text string, kind Kind, makeWord func(text string, vowelless bool) *word) name {
	tokens := tokenize(text)
	n := name{kind: kind, tokens: make([]string, len(tokens))}
	for i, t := range tokens {
		n.tokens[i] = t.text
	}
	n.joined = strings.Join(n.tokens, "")
	n.odd = oddLetters(n.joined)
	for i, offset := 0, 0; i < len(tokens); {
		count, length := n.phraseAt(i, offset)
		n.words = append(n.words, makeWord(n.joined[offset:offset+length], tokens[i].vowelless))
		if tokens[i].beforeComma {
			n.family++
		}
		i, offset = i+count, offset+length
	}
	n.syllabic = len(tokens) > 0 && !slices.ContainsFunc(tokens, func(t token) bool { return t.syllable == "" })
	n.readings = append(n.readingKeys(tokens), n.figureKeys()...)
	return n
}

// phraseAt measures, in tokens and in bytes, the longest phrase that begins at a token.
func (n *name) phraseAt(first, offset int) (count, length int) {
	count, length = 1, len(n.tokens[first])
	if n.kind == Person {
		return count, length
	}
	size := 0
	for i, t := range n.tokens[first:min(first+longestPhrase, len(n.tokens))] {
		size += len(t)
		// "S. A." before a name is someone's initials.
		leadingInitials := first == 0 && size == 2
		phrase := n.joined[offset : offset+size]
		role := lexicon[phrase].role
		// A short word beside a legal form is no typing error in it.
		if role == proper && i > 0 && len(t) > 1 && len(n.tokens[first]) > 1 {
			role = lookUp(phrase).role
		}
		if role == legalForm && !leadingInitials || role == trade || role == number && size >= len("sixtyone") {
			count, length = i+1, size
		}
	}
	return count, length
}

// spoken is joined with the given names first.
func (n *name) spoken() string {
	if n.kind != Person {
		return n.joined
	}
	return join(slices.Concat(n.words[n.family:], n.words[:n.family]), textOf, "")
}

func (n *name) has(roles ...role) bool {
	return slices.ContainsFunc(n.words, func(w *word) bool { return slices.Contains(roles, w.role) })
}

// spelledOut counts the words that identify, and are more than an initial.
func (n *name) spelledOut() (count int) {
	for _, w := range n.words {
		if w.role < initial {
			count++
		}
	}
	return count
}

// acronym is the first letters of the words that identify.
func (n *name) acronym() string {
	var letters []byte
	for _, w := range n.words {
		if w.role.identifies() {
			letters = append(letters, w.text[0])
		}
	}
	return string(letters)
}

func join(words []*word, part func(*word) string, separator string) string {
	parts := make([]string, len(words))
	for i, w := range words {
		parts[i] = part(w)
	}
	return strings.Join(parts, separator)
}

func textOf(w *word) string { return w.text }
