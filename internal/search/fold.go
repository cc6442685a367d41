package search

import (
	"strings"
	"unicode"

	"github.com/mozillazg/go-unidecode"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Folded gives a text's words without their case and accents. They are stored, so this must not change.
func Folded(text string) []string {
	if strings.ContainsFunc(text, func(c rune) bool { return c > unicode.MaxASCII }) {
		text = cases.Fold().String(norm.NFKD.String(text))
	} else {
		text = strings.ToLower(text)
	}
	var bare strings.Builder
	bare.Grow(len(text))
	for _, c := range text {
		switch {
		case c == '\'' || c == '’' || c == 'ʼ' || c == '`':
		case c <= unicode.MaxASCII:
			bare.WriteByte(byte(c))
		case unicode.In(c, unicode.Inherited, unicode.Cf):
			// These are the marks that scripts share. A script's own, such as an Indian vowel, is a letter of the word.
		case unicode.Is(unicode.Latin, c):
			// The strokes of ø and ł are no marks.
			bare.WriteString(strings.ToLower(unidecode.Unidecode(string(c))))
		default:
			bare.WriteRune(c)
		}
	}
	return strings.FieldsFunc(bare.String(), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsNumber(c) && !unicode.IsMark(c) })
}
