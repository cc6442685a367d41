package table

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sluice-gateway/sluice/internal/money"
)

// ErrAmbiguous is in the error for an amount such as 1,250.
var ErrAmbiguous = errors.New("is ambiguous")

// sharedSymbols are signs that may not tell their currency, with those that use them.
var sharedSymbols = map[string]string{
	"$": "USD CAD AUD NZD SGD HKD MXN ARS CLP COP TWD UYU DOP JMD TTD BBD BSD BZD BMD FJD KYD XCD NAD",
	"¥": "JPY CNY", "￥": "JPY CNY", "₹": "INR", "₩": "KRW", "₪": "ILS", "₺": "TRY", "₴": "UAH", "₦": "NGN", "₱": "PHP", "฿": "THB", "₫": "VND",
	"R$": "BRL", "zł": "PLN", "Kč": "CZK", "лв": "BGN", "kr": "SEK NOK DKK ISK", "Ft": "HUF", "Fr": "CHF", "lei": "RON MDL",
}

// Suits is false if the amount's code or symbol is that of another currency.
func (w Written) Suits(currency money.Currency) bool {
	return (w.Currency == "" || w.Currency == string(currency)) && (w.Symbol == "" || strings.Contains(sharedSymbols[w.Symbol], string(currency)))
}

// TypedAmount reads one amount, such as 1,250.00, 1.250,00 or € 125,50, if it can mean only one thing.
// It may be zero or negative. Nothing is rounded.
func TypedAmount(typed string, currency money.Currency) (money.Amount, error) {
	return AmountInColumn(typed, "", currency)
}

// AmountInColumn is TypedAmount where other amounts have shown the decimal mark, which settles one such as 1,250.
func AmountInColumn(cell, mark string, currency money.Currency) (money.Amount, error) {
	written, ok := SplitAmount(withoutDash(cell))
	point, isPoint := ParseDecimal(written.Number, ".")
	comma, isComma := ParseDecimal(written.Number, ",")
	switch {
	case !ok || written.Worded || !isPoint && !isComma:
		return money.Amount{}, fmt.Errorf("%s is not an amount such as 1250.50", Quote(cell))
	case !written.Suits(currency):
		return money.Amount{}, fmt.Errorf("%s is not in %s, and Sluice converts no currency", Quote(cell), currency)
	}
	digits := point
	switch doubtful := isPoint && isComma && point != comma; {
	case !isPoint, doubtful && mark == ",":
		digits = comma
	case !doubtful, mark == ".":
	case currency.Decimals() == 0:
		digits = Decimal{Whole: point.Whole + point.Fraction}
	case currency.Decimals() < 3 || point.Fraction == "":
		return money.Amount{}, fmt.Errorf("%s %w: it may mean %s, so write it with two decimals", Quote(cell), ErrAmbiguous, readings(point, comma))
	}
	if digits.MayBeThousands(currency) || len(strings.TrimRight(digits.Fraction, "0")) > currency.Decimals() {
		return money.Amount{}, fmt.Errorf("%s has too many decimals: %s has %d, and Sluice does not round", Quote(cell), currency, currency.Decimals())
	}
	amount, err := ExactAmount(currency, digits.Whole, digits.Fraction)
	if written.Negative {
		amount.Minor = -amount.Minor
	}
	return amount, err
}

// readings spells out both meanings of a number whose mark may set off thousands or decimals.
func readings(large, small Decimal) string {
	if large.Fraction != "" {
		large, small = small, large
	}
	return large.Whole + ".00 or " + small.Whole + "." + small.Fraction[:2] + strings.TrimSuffix(small.Fraction[2:], "0")
}

// MarkOf is the decimal mark that an amount shows beyond doubt, and else empty.
func MarkOf(cell string) string {
	written, ok := SplitAmount(withoutDash(cell))
	_, isPoint := ParseDecimal(written.Number, ".")
	_, isComma := ParseDecimal(written.Number, ",")
	switch {
	case !ok || isPoint == isComma:
		return ""
	case isPoint:
		return "."
	}
	return ","
}

// withoutDash spells out the dash that stands for no cents, as in 1.250,-.
func withoutDash(cell string) string {
	cell = strings.TrimSpace(cell)
	if bare := strings.TrimRight(cell, "-–"); bare != cell && (strings.HasSuffix(bare, ",") || strings.HasSuffix(bare, ".")) {
		return bare + "00"
	}
	return cell
}
