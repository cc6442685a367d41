package names

import (
	"math/bits"
	"slices"
	"strings"
)

// likeness is how one word stands for another, and what that costs. The zero value is none.
type likeness struct {
	how  string
	cost float64
}

var (
	same         = likeness{"is", 0}
	spaced       = likeness{"is spaced differently from", 0.01}
	synonym      = likeness{"is another form of", 0.03}
	respelled    = likeness{"is another spelling of", 0.03}
	vocalised    = likeness{"can be read as", 0.035}
	mistypedForm = likeness{"is a legal form one typing error from", 0.04}
	inflected    = likeness{"differs by a final s from", 0.05}
	otherVowel   = likeness{"is spelled almost like", 0.06}
	otherScript  = likeness{"has the consonants of", 0.06}
	mistyped     = likeness{"is one typing error from", 0.08}
	shortSlip    = likeness{"is one letter from", 0.105}
	fewLetters   = likeness{"has the few consonants of", 0.09}
	nearSpelling = likeness{"is spelled much like", 0.10}
	initialOf    = likeness{"shares its initial with", 0.07}
	firstInitial = likeness{"may be initials that begin like", 0.18}
	otherNumber  = likeness{"is another number than", 0.14}
	shortened    = likeness{"begins like", 0.15}
	nearScript   = likeness{"has nearly the consonants of", 0.13}
	nearLetters  = likeness{"has nearly the letters of", 0.11}
	farSpelling  = likeness{"is about two letters from", 0.15}
)

// faithful is true where both words may be rightly written.
func (l likeness) faithful() bool { return l.cost <= vocalised.cost }

func (l likeness) found() bool { return l.how != "" }

// liken compares two words.
func liken(a, b *word) likeness {
	if len(a.text) > len(b.text) {
		a, b = b, a
	}
	switch {
	case a.text == b.text:
		return same
	case a.meaning != "" && a.meaning == b.meaning:
		return synonym
	case likenNumbers(a, b).found():
		return likenNumbers(a, b)
	case a.role == legalForm && slices.Contains(b.nearForms, a.meaning), b.role == legalForm && slices.Contains(a.nearForms, b.meaning):
		return mistypedForm
	case a.role == initial && b.role <= commonName && (a.text[0] == b.text[0] || a.sound[0] == b.sound[0] && b.text[0] != 'j'):
		return initialOf
	case a.role == initial && b.role == initial && a.vowelless != b.vowelless && a.sound == b.sound:
		return vocalised
	case a.role == initial, !a.role.identifies() && !b.role.identifies():
		return likeness{}
	}
	if l := likenSpelling(a, b); l.found() {
		return l
	}
	if a.role == proper && b.role <= commonName && len(a.text) == 2 && len(b.text) > 3 && a.text[0] == b.text[0] && !a.vowelless && !strings.ContainsAny(a.text, "aeiouy") {
		return firstInitial
	}
	if len(a.text) >= 3 && len(b.text)-len(a.text) <= 5 && a.role == proper && !a.inAbjad() && strings.HasPrefix(b.text, a.text) {
		return shortened
	}
	return likeness{}
}

func likenSpelling(a, b *word) likeness {
	if a.inAbjad() || b.inAbjad() {
		return likenAbjad(a, b)
	}
	if a.sound == b.sound {
		return respelled
	}
	if a.vowelless != b.vowelless {
		return likenConsonants(a, b)
	}
	shorter, longer := min(len(a.text), len(b.text)), max(len(a.text), len(b.text))
	if shorter < 3 || longer < 4 || longer-shorter > 4 || farApart(a.letters, b.letters) {
		return likeness{}
	}
	halves := distance(a.sound, b.sound)
	if a.text != a.sound || b.text != b.sound {
		halves = min(halves, distance(a.text, b.text))
	}
	switch {
	case shorter >= 4 && strings.TrimSuffix(a.sound, "s") == strings.TrimSuffix(b.sound, "s"):
		return inflected
	case halves == 1 && longer >= 5, halves == 2 && shorter >= 5 && kinVowels.Replace(a.sound) == kinVowels.Replace(b.sound):
		return otherVowel
	case oneSlip(a.text, b.text) && longer >= 5:
		return mistyped
	case oneSlip(a.text, b.text), halves == 1:
		return shortSlip
	case a.meaning != "" && b.meaning != "":
		// Two words that are both well known are different words.
		return likeness{}
	case halves == 2 && longer >= 5, halves == 3 && shorter >= 7, halves == 4 && shorter >= 8:
		return nearSpelling
	case halves <= 4 && shorter >= 5 && (longer >= 6 || a.text[0] == b.text[0]):
		return farSpelling
	}
	return likeness{}
}

// likenAbjad compares a word in Arabic or Hebrew script with any other. Each of its letters must be accounted for.
func likenAbjad(a, b *word) likeness {
	if !a.inAbjad() {
		a, b = b, a
	}
	switch {
	case b.inAbjad() && min(len(a.text), len(b.text)) >= 4 && oneSlip(a.text, b.text):
		return nearLetters
	case b.inAbjad():
		return likeness{}
	case b.role == trade:
		return likeness{}
	case (a.role != commonName || b.role != commonName) && vocalises(b.text, a.text):
		// The lexicon would have known two common names as one.
		return vocalised
	case len(a.consonants) >= 2 && a.consonants == b.consonants, len(a.consonants) >= 3 && oneSlip(a.consonants, b.consonants):
		return nearLetters
	}
	return likeness{}
}

func likenConsonants(a, b *word) likeness {
	switch shorter := min(len(a.consonants), len(b.consonants)); {
	case a.consonants == b.consonants && shorter >= 3:
		return otherScript
	case a.consonants == b.consonants && shorter == 2:
		return fewLetters
	case a.consonants == b.consonants && distance(a.sound, b.sound) <= 4, shorter >= 3 && oneSlip(a.consonants, b.consonants):
		return nearScript
	}
	return likeness{}
}

// likenJoined compares a word with several that are written apart.
func likenJoined(whole *word, parts []*word) likeness {
	text := join(parts, textOf, "")
	if text == whole.text {
		return spaced
	}
	// Without this, a short word could pass as a typing error in its neighbour.
	for _, part := range parts {
		if len(part.sound) >= len(whole.sound)-1 {
			return likeness{}
		}
	}
	if l := likenSpelling(whole, newWord(text, parts[len(parts)-1].vowelless)); l.cost < nearSpelling.cost {
		return l
	}
	return likeness{}
}

// farApart spares most pairs of words the work of distance: two edits change at most four letters of the set.
func farApart(a, b uint32) bool { return bits.OnesCount32(a^b) > 4 }
