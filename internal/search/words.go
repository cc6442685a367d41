package search

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sluice-gateway/sluice/internal/rails/bank"
)

// longestWord is in characters. The rest of a word does not count.
const longestWord = 40

// words splits a text. Chinese and Japanese have no spaces, so each of their characters is a word.
func words(text string) []string {
	folded := Folded(text)
	if slices.ContainsFunc(folded, func(word string) bool { return strings.ContainsFunc(word, standsAlone) }) {
		var spaced strings.Builder
		for _, c := range strings.Join(folded, " ") {
			if standsAlone(c) {
				spaced.WriteString(" " + string(c) + " ")
			} else {
				spaced.WriteRune(c)
			}
		}
		folded = strings.Fields(spaced.String())
	}
	for i, word := range folded {
		if len(word) > longestWord {
			letters := []rune(word)
			folded[i] = string(letters[:min(len(letters), longestWord)])
		}
	}
	return folded
}

func standsAlone(c rune) bool {
	return c > unicode.MaxLatin1 && unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// joined makes one word of each IBAN or creditor's reference that is written in groups.
func joined(words []string) (all []string) {
	for len(words) > 0 {
		n := groupsOfNumber(words)
		all, words = append(all, strings.Join(words[:n], "")), words[n:]
	}
	return all
}

// groupsOfNumber counts the words at the start that make up such a number, or is 1.
func groupsOfNumber(words []string) int {
	const mostGroups = 9
	if head := words[0]; len(head) < 4 || !unicode.IsLetter(rune(head[0])) || !unicode.IsDigit(rune(head[2])) || !unicode.IsDigit(rune(head[3])) {
		return 1
	}
	for n := min(len(words), mostGroups); n > 1; n-- {
		whole := strings.Join(words[:n], "")
		if _, err := bank.ParseIBAN(whole); err == nil {
			return n
		}
		if _, err := bank.ParseCreditorReference(whole); err == nil && len(words[0]) == 4 {
			return n
		}
	}
	return 1
}

// begins reports whether a word of a query also finds longer ones. Invoice 104 is not invoice 1042, so a word with
// a digit must be long enough to be the start of an IBAN or a reference.
func begins(word string) bool {
	const fewestLetters, fewestMixed = 3, 12
	if !strings.ContainsFunc(word, unicode.IsDigit) {
		return len([]rune(word)) >= fewestLetters
	}
	return len(word) >= fewestMixed && strings.ContainsFunc(word, unicode.IsLetter)
}
