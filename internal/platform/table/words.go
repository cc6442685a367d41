package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mozillazg/go-unidecode"
)

var (
	debitWords = strings.Fields(`- d dr db dbit debit debited out outgoing outbound withdrawal payout
		s soll belastung af debet debe cargo debito dare`)
	creditWords = strings.Fields(`+ c cr crdt credit credited in incoming inbound deposit payin
		h haben gutschrift bij kredit haber abono credito avere`)
)

// Fold keeps letters and digits, in lower case and without accents.
func Fold(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		text = unidecode.Unidecode(text)
	}
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// SignOf is -1 for a word for debit, 1 for a word for credit, and else 0.
func SignOf(word string) int {
	if word != "-" && word != "+" {
		word = Fold(word)
	}
	switch {
	case slices.Contains(debitWords, word):
		return -1
	case slices.Contains(creditWords, word):
		return 1
	}
	return 0
}

// OneLine joins pieces of text with single spaces.
func OneLine(pieces ...string) string {
	return strings.Join(strings.Fields(strings.Join(pieces, " ")), " ")
}

// AllDigits is true of an empty text too.
func AllDigits(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

// Quote makes a piece of the file short and safe to print.
func Quote(value string) string { return fmt.Sprintf("%.60q", value) }
