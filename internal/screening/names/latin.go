package names

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mozillazg/go-unidecode"
	"golang.org/x/text/unicode/norm"
)

// token is a run of letters and digits, in lower-case ASCII.
type token struct {
	text string
	// vowelless is set for a script that leaves vowels unwritten, or whose vowels unidecode loses.
	vowelless bool
	// beforeComma marks the family name in "FAMILY, Given".
	beforeComma bool
}

var vowellessScripts = []*unicode.RangeTable{
	unicode.Arabic, unicode.Hebrew, unicode.Devanagari, unicode.Bengali, unicode.Gujarati, unicode.Gurmukhi,
	unicode.Tamil, unicode.Telugu, unicode.Thai, unicode.Khmer, unicode.Myanmar,
}

// Each Cyrillic or Greek letter here is drawn like the Latin one at the same place.
var (
	foreignTwins = []rune("АВЕКМНОРСТУХІЈЅаеорсухіјѕԁһӏкΑΒΕΖΗΙΚΜΝΟΡΤΥΧοινρακυ")
	latinTwins   = []rune("ABEKMHOPCTYXIJSaeopcyxijsdhlkABEZHIKMNOPTYXoivpaku")
)

// tokenize reduces a name in any script to its tokens.
func tokenize(name string) []token {
	name = norm.NFKC.String(strings.Map(visible, name))
	comma, hasLatin := strings.Contains(name, ","), strings.ContainsFunc(name, isLatin)
	var tokens []token
	for i, part := range strings.Split(name, ",") {
		for _, field := range strings.FieldsFunc(strings.ReplaceAll(part, "&", " and "), isSeparator) {
			if hasLatin {
				field = unmask(field)
			}
			vowelless := strings.ContainsFunc(field, func(r rune) bool { return r > unicode.MaxASCII && unicode.In(r, vowellessScripts...) })
			for _, text := range strings.Fields(romanize(field)) {
				tokens = append(tokens, token{text: text, vowelless: vowelless, beforeComma: comma && i == 0})
			}
		}
	}
	return tokens
}

// visible drops what takes no room on a screen, and apostrophes, which do not end a word.
func visible(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case strings.ContainsRune("'`´‘’ʻʼʾʿ", r),
		unicode.In(r, unicode.Cf, unicode.Cc, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return -1
	}
	return r
}

func isLatin(r rune) bool     { return unicode.Is(unicode.Latin, r) }
func isSeparator(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) }

// unmask reads look-alike letters as Latin, unless the word has a letter that is plainly foreign.
func unmask(field string) string {
	letters := []rune(field)
	for i, r := range letters {
		if !unicode.In(r, unicode.Cyrillic, unicode.Greek) {
			continue
		}
		twin := slices.Index(foreignTwins, r)
		if twin < 0 {
			return field
		}
		letters[i] = latinTwins[twin]
	}
	return string(letters)
}

// romanize returns one word, or several where a script does not space its words.
func romanize(field string) string {
	if rest, article := strings.CutPrefix(field, "ال"); article && len([]rune(rest)) > 2 {
		field = "al " + rest
	}
	var out strings.Builder
	for _, r := range field {
		switch {
		case r <= unicode.MaxASCII:
			out.WriteRune(r)
		case unicode.Is(unicode.Hangul, r):
			// Korean names are mostly listed by syllable, in the older spelling.
			out.WriteString(olderKorean.Replace(" " + unidecode.Unidecode(string(r)) + " "))
		case r == 'ا':
			out.WriteByte('a')
		default:
			out.WriteString(unidecode.Unidecode(string(r)))
		}
	}
	return strings.Map(func(r rune) rune {
		if r = unicode.ToLower(r); r == ' ' || 'a' <= r && r <= 'z' || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, out.String())
}

var olderKorean = strings.NewReplacer(" g", " k", " d", " t", " b", " p", "ng ", "ng ", "g ", "k ", "b ", "p ", "eo", "o", "eu", "u")
