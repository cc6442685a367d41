package names

import (
	"math/bits"
	"strings"
)

// romanisations merges the ways in which English, French, German and library rules write one sound.
var romanisations = strings.NewReplacer(
	"shch", "S", "szcz", "S", "sz", "S", "cz", "S", "dsch", "i", "gue", "ge", "gui", "gi", "tsch", "S", "sch", "S", "tch", "S", "sh", "S", "ch", "S",
	"dzh", "i", "dj", "i", "zh", "i", "j", "i", "ye", "e", "y", "i",
	"kh", "h", "gh", "g", "dh", "d", "th", "t", "ph", "f", "ff", "f", "w", "v",
	"ck", "k", "ce", "se", "ci", "si", "c", "k", "q", "k", "x", "ks", "tz", "z", "ts", "z",
	"ou", "u", "oo", "u", "ee", "i", "ae", "a", "oe", "o", "ue", "u",
)

// kinConsonants merges what scripts without vowels do not tell apart.
var kinConsonants = strings.NewReplacer("p", "b", "f", "b", "g", "k", "z", "s", "S", "s", "d", "t", "v", "", "h", "")

// sound is the same for most romanisations of a word.
func sound(text string) string {
	text = strings.ToLower(text)
	if stem, found := strings.CutSuffix(text, "ff"); found && len(stem) > 3 {
		text = stem + "v" // Lavroff
	}
	return squeeze(romanisations.Replace(text), false)
}

// kinVowels merges the short vowels that Arabic does not tell apart.
var kinVowels = strings.NewReplacer("o", "u", "e", "i")

// consonants is what is left of a sound in a script such as Arabic.
func consonants(sound string) string { return squeeze(kinConsonants.Replace(sound), true) }

// squeeze writes doubled letters once.
func squeeze(text string, dropVowels bool) string {
	out := make([]byte, 0, len(text))
	for _, c := range []byte(text) {
		if (!dropVowels || !isVowel(c)) && (len(out) == 0 || out[len(out)-1] != c) {
			out = append(out, c)
		}
	}
	return string(out)
}

func isVowel(c byte) bool { return c == 'a' || c == 'e' || c == 'i' || c == 'o' || c == 'u' }

// oneSlip reports whether at most one substitution, insertion, deletion or transposition turns a into b.
func oneSlip(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}

// These bound the work of distance, which answers tooFar for anything beyond two edits.
const (
	longestWord = 47
	tooFar      = 5
)

// distance counts edits in halves. A vowel for a vowel, or a digit for the letter that it resembles, is one half.
func distance(a, b string) int {
	if len(b) > longestWord || len(a) > len(b)+2 || len(b) > len(a)+2 || lacksTooMuch(a, b) {
		return tooFar
	}
	var rows [3][longestWord + 2]uint8
	older, last, row := &rows[0], &rows[1], &rows[2]
	last[1], last[2], last[3] = 2, 4, tooFar
	for i := range len(a) {
		// Two edits stay within two places of the diagonal.
		from, to := max(0, i-2), min(len(b), i+3)
		row[from], row[to+1] = uint8(min(2*(i+1), tooFar)), tooFar
		least := row[from]
		for j := from; j < to; j++ {
			halves := min(last[j]+substitution(a[i], b[j]), last[j+1]+2, row[j]+2)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				halves = min(halves, older[j-1]+2)
			}
			row[j+1], least = halves, min(least, halves)
		}
		if least >= tooFar {
			return tooFar
		}
		older, last, row = last, row, older
	}
	return int(min(last[len(b)], tooFar))
}

// lacksTooMuch is true where the letters that only one word has already cost tooFar: half an edit for a vowel, and a whole one for any other.
func lacksTooMuch(a, b string) bool {
	const vowels = 1<<('a'%64) | 1<<('e'%64) | 1<<('i'%64) | 1<<('o'%64) | 1<<('u'%64)
	var has [2]uint64
	for i, text := range [...]string{a, b} {
		for _, c := range []byte(text) {
			if c <= '9' {
				return false // A digit can stand for a consonant at a half.
			}
			has[i] |= 1 << (c % 64)
		}
	}
	cost := func(lacked uint64) int { return bits.OnesCount64(lacked) + bits.OnesCount64(lacked&^vowels) }
	return max(cost(has[0]&^has[1]), cost(has[1]&^has[0])) >= tooFar
}

func substitution(a, b byte) uint8 {
	const resembled = "oizeasgtbg"
	low, high := min(a, b), max(a, b)
	switch {
	case a == b:
		return 0
	case isVowel(a) && isVowel(b), '0' <= low && low <= '9' && resembled[low-'0'] == high:
		return 1
	}
	return 2
}
