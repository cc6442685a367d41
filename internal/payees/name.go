package payees

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mozillazg/go-unidecode"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// longestName is in characters. One character can unfold to eighteen, and PostgreSQL refuses a key of some 2,700 bytes.
const longestName = 400

// folded is a name without its case, accents, punctuation, spacing and word order. It is stored, so it must not change.
func folded(name string) string {
	var bare strings.Builder
	for _, c := range cases.Fold().String(norm.NFKD.String(name)) {
		switch {
		case strings.ContainsRune("'’ʼ`", c):
		case c <= unicode.MaxASCII:
			bare.WriteRune(c)
		case unicode.In(c, unicode.Inherited, unicode.Cf):
			// These are the marks that scripts share. A script's own, such as an Indian vowel, is a letter of the name.
		case unicode.Is(unicode.Latin, c):
			// The strokes of ø and ł are no marks.
			bare.WriteString(strings.ToLower(unidecode.Unidecode(string(c))))
		default:
			bare.WriteRune(c)
		}
	}
	words := strings.FieldsFunc(bare.String(), func(c rune) bool { return !unicode.In(c, unicode.L, unicode.M, unicode.N) })
	slices.Sort(words)
	return fmt.Sprintf("%.*s", longestName, strings.Join(words, " "))
}
