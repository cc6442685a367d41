package table

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/sluice-gateway/sluice/internal/money"
)

// headingUnit is a currency or a remark at a heading's end, as in "Amount (EUR)" or "Betrag in €".
var headingUnit = regexp.MustCompile(`(?:[ _]+in)?(?:\s*[(\[](.*)[)\]]|[ _]+([A-Za-z]{3})|\s*([€£$]))$`)

// CurrencyOf reads a code, which may be one that is no longer paid in.
func CurrencyOf(code string) (money.Currency, error) {
	currency, err := money.ParseCurrency(code)
	switch {
	case err == nil:
		return currency, nil
	case money.Currency(code).Unlisted():
		return money.Currency(code), nil
	}
	return "", fmt.Errorf("the currency %w", err)
}

// CurrencyIn is the code for a code or for a symbol that only one currency has, and else empty.
func CurrencyIn(text string) string {
	switch text = strings.TrimSpace(text); strings.ToLower(text) {
	case "€", "euro", "euros":
		return "EUR"
	case "£":
		return "GBP"
	}
	currency, _ := CurrencyOf(text)
	return string(currency)
}

// SplitUnit gives a heading's name, and its currency if it has one.
func SplitUnit(heading string) (name, currency string) {
	heading = strings.TrimSpace(heading)
	match := headingUnit.FindStringSubmatch(heading)
	if match == nil {
		return heading, ""
	}
	currency = CurrencyIn(cmp.Or(match[1:]...))
	if match[2] != "" && currency == "" {
		return heading, ""
	}
	return strings.TrimSuffix(heading, match[0]), currency
}
