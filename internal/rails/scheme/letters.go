package scheme

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/mozillazg/go-unidecode"

	"github.com/sluice-gateway/sluice/internal/process"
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

// Fit says why a text would not reach the bank whole in a field of so many characters, or is nil.
func (l Letters) Fit(text string, limit int, carrier string) error {
	switch spelled := l.Spell(text); {
	case process.IsName(text) && !process.IsName(spelled):
		return errors.New("cannot be written in the Latin letters that the bank takes")
	case utf8.RuneCountInString(spelled) > limit:
		return fmt.Errorf("has %d characters as the bank gets it, and %s carries %d", utf8.RuneCountInString(spelled), carrier, limit)
	}
	return nil
}

var standIns = map[string]string{"&": "+", "_": "-", `"`: "'", "@": "(at)", "[": "(", "]": ")", ";": ","}
