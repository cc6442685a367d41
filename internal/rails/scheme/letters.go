package scheme

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/mozillazg/go-unidecode"
)

// Letters are the characters that a bank takes. The zero value is any.
type Letters struct{ beyond *regexp.Regexp }

var (
	// BasicLatin is SEPA's basic character set, which is also SWIFT's.
	BasicLatin = Letters{regexp.MustCompile(`[^A-Za-z0-9/?:().,'+ -]`)}
	// ASCII is what an ACH file holds.
	ASCII = Letters{regexp.MustCompile(`[^ -~]`)}
)

// Spell writes a text in these letters. It may get longer, and is never cut.
func (l Letters) Spell(text string) string {
	if l.beyond != nil {
		text = l.beyond.ReplaceAllStringFunc(unidecode.Unidecode(text), func(char string) string { return cmp.Or(standIns[char], " ") })
	}
	return strings.Join(strings.Fields(text), " ")
}

var standIns = map[string]string{"&": "+", "_": "-", `"`: "'", "@": "(at)", "[": "(", "]": ")", ";": ","}
