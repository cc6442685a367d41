package names

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mozillazg/go-unidecode"
	"golang.org/x/text/unicode/norm"
)

// token is a run of letters and digits, in ASCII. It is in lower case, unless it comes from Arabic or Hebrew.
type token struct {
	text string
	// vowelless is set for a script that leaves vowels unwritten, or whose vowels unidecode loses.
	vowelless bool
	// beforeComma marks the family name in "FAMILY, Given".
	beforeComma bool
	// syllable is the reading of a Chinese character or a Hangul block.
	syllable string
}

var vowellessScripts = []*unicode.RangeTable{
	unicode.Arabic, unicode.Hebrew, unicode.Tamil, unicode.Thai, unicode.Khmer, unicode.Myanmar,
}

// Each Cyrillic or Greek letter here is drawn like the Latin one at the same place.
var (
	foreignTwins = []rune("АВЕКМНОРСТУХІЈЅаеорсухіјѕԁһӏкΑΒΕΖΗΙΚΜΝΟΡΤΥΧοινρακυ")
	latinTwins   = []rune("ABEKMHOPCTYXIJSaeopcyxijsdhlkABEZHIKMNOPTYXoivpaku")
)

// tokenize reduces a name in any script to its tokens.
func tokenize(name string) []token {
	if name != "" && !strings.ContainsFunc(name, func(r rune) bool { return !isPlain(r) }) {
		return []token{{text: strings.ToLower(name)}}
	}
	name = norm.NFKC.String(strings.Map(visible, name))
	comma, hasLatin := strings.Contains(name, ","), strings.ContainsFunc(name, isLatin)
	var tokens []token
	for i, part := range strings.Split(name, ",") {
		for _, field := range strings.FieldsFunc(strings.ReplaceAll(part, "&", " and "), isSeparator) {
			if hasLatin {
				field = unmask(field)
			}
			vowelless := strings.ContainsFunc(field, func(r rune) bool { return r > unicode.MaxASCII && unicode.In(r, vowellessScripts...) })
			texts, syllables := strings.Fields(romanize(field)), []rune(nil)
			if !strings.ContainsFunc(field, func(r rune) bool { return !isHangul(r) && !unicode.Is(unicode.Han, r) }) {
				syllables = []rune(field)
			}
			for j, text := range texts {
				t := token{text: text, vowelless: vowelless, beforeComma: comma && i == 0}
				if len(syllables) == len(texts) {
					t.syllable = readSyllable(syllables[j])
				}
				tokens = append(tokens, t)
			}
		}
	}
	return tokens
}

// visible drops what takes no room on a screen, and apostrophes, which do not end a word.
func visible(r rune) rune {
	switch {
	case isPlain(r):
	case unicode.IsSpace(r):
		return ' '
	case strings.ContainsRune("'`´‘’ʻʼʾʿ", r),
		unicode.In(r, unicode.Cf, unicode.Cc, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return -1
	}
	return r
}

// isPlain is true of an ASCII letter or digit. Most text is that, and needs none of Unicode's tables.
func isPlain(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

func isLatin(r rune) bool     { return unicode.Is(unicode.Latin, r) }
func isHangul(r rune) bool    { return unicode.Is(unicode.Hangul, r) }
func isSeparator(r rune) bool { return !isPlain(r) && !unicode.In(r, unicode.L, unicode.M, unicode.N) }

// unmask reads look-alike letters as Latin, unless the word has a letter that is plainly foreign.
func unmask(field string) string {
	if utf8.RuneCountInString(field) == len(field) {
		return field
	}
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
	switch first, _ := utf8.DecodeRuneInString(field); {
	case first <= unicode.MaxASCII:
	case isAbjad(first):
		return romanizeAbjad(field)
	case isIndic(first):
		field = romanizeIndic(field)
	}
	var out strings.Builder
	for _, r := range field {
		switch {
		case r <= unicode.MaxASCII:
			out.WriteRune(r)
		case isHangul(r):
			// Korean names are mostly listed by syllable, in the older spelling.
			out.WriteString(olderKorean.Replace(" " + unidecode.Unidecode(string(r)) + " "))
		default:
			out.WriteString(unidecode.Unidecode(string(r)))
		}
	}
	return strings.Map(func(r rune) rune {
		if r == ' ' {
			return r
		}
		return letterOrDigit(r)
	}, out.String())
}

// letterOrDigit lowers an ASCII letter, keeps a digit, and drops the rest.
func letterOrDigit(r rune) rune {
	if r = unicode.ToLower(r); 'a' <= r && r <= 'z' || unicode.IsDigit(r) {
		return r
	}
	return -1
}

var olderKorean = strings.NewReplacer(" c", " ch", " g", " k", " d", " t", " b", " p", "ng ", "ng ", "g ", "k ", "b ", "p ", "eo", "o", "eu", "u")
