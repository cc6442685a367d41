package payins

import (
	"regexp"
	"slices"
)

const controls = `\x{061c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2066}-\x{2069}`

var (
	// An override lasts until it is popped, or to the end of the line.
	overridden = regexp.MustCompile(`[\x{202d}\x{202e}][^\x{202c}\n]*`)
	// Other controls move whole words, which matters to no match, unless they cut a word into pieces.
	cutWord = regexp.MustCompile(`[\pL\pM]+(?:[` + controls + `]+[\pL\pM]+)+`)
)

// asShown reports whether direction controls may show a text's letters in another order than they are stored in,
// and gives the likeliest such order. Controls can be nested to give any, so this is help for an analyst and no proof.
func asShown(text string) (shown string, reordered bool) {
	for _, span := range []*regexp.Regexp{overridden, cutWord} {
		if span.MatchString(text) {
			return span.ReplaceAllStringFunc(text, backwards), true
		}
	}
	return text, false
}

func backwards(text string) string {
	letters := []rune(text)
	slices.Reverse(letters)
	return string(letters)
}
