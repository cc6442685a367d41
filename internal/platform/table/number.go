package table

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/sluice-gateway/sluice/internal/money"
)

var (
	// grouped is a whole number in thousands or in lakhs, with an underscore for each separator.
	grouped = regexp.MustCompile(`^[1-9]\d{0,2}(_\d{3})+$|^[1-9]\d?(_\d\d)+_\d{3}$`)
	// amountAffix is a word or a symbol beside the number.
	amountAffix = regexp.MustCompile(`\pL+\.?|\S`)
)

// Written is an amount's cell taken apart.
type Written struct {
	Number, Currency string
	// Symbol is a sign that several currencies share, such as $.
	Symbol string
	// Worded is set if a word, such as CR, gives the sign.
	Negative, Worded bool
}

// Decimal is a number's digits before and after its mark.
type Decimal struct{ Whole, Fraction string }

// SplitAmount takes the sign and the currency off a number.
func SplitAmount(cell string) (w Written, ok bool) {
	cell = strings.TrimPrefix(cell, "'")
	start, end := strings.IndexAny(cell, "0123456789"), strings.LastIndexAny(cell, "0123456789")+1
	if start < 0 {
		return w, false
	}
	if start > 0 && strings.ContainsAny(cell[start-1:start], ".,") {
		start--
	}
	w.Number = cell[start:end]
	if w.Number == cell {
		return w, true
	}
	around, signs := cell[:start]+" "+cell[end:], 0
	for _, affix := range amountAffix.FindAllString(around, -1) {
		switch code := CurrencyIn(affix); {
		case code != "":
			w.Currency = code
		case affix == "(" && strings.Contains(cell[end:], ")"), affix == "−", affix == "–", SignOf(affix) < 0:
			w.Negative = true
			signs++
		case SignOf(affix) > 0:
			w.Worded = affix != "+"
			signs++
		case affix == ")" && w.Negative, strings.TrimSpace(affix) == "":
		case unicode.Is(unicode.Sc, []rune(affix)[0]):
			w.Symbol = affix
		default:
			return w, false
		}
	}
	return w, signs <= 1
}

// ParseDecimal is false unless whatever else is between the digits stands where a thousands separator would.
func ParseDecimal(number, mark string) (Decimal, bool) {
	whole, fraction, _ := strings.Cut(number, mark)
	if AllDigits(whole) {
		return Decimal{whole, fraction}, AllDigits(fraction)
	}
	whole = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(".,'’", r) {
			return '_'
		}
		return r
	}, whole)
	return Decimal{strings.ReplaceAll(whole, "_", ""), fraction}, grouped.MatchString(whole) && AllDigits(fraction)
}

// IsBlankAmount also knows the dash that accountants write for nothing.
func IsBlankAmount(cell string) bool { return cell == "" || cell == "-" || cell == "–" }

// ExactAmount reads the digits on both sides of a decimal mark. Zeros beyond the currency's decimals are harmless.
func ExactAmount(currency money.Currency, whole, fraction string) (money.Amount, error) {
	if whole+fraction == "" || !AllDigits(whole) || !AllDigits(fraction) {
		return money.Amount{}, fmt.Errorf("the amount %s is not an unsigned decimal", Quote(strings.TrimSuffix(whole+"."+fraction, ".")))
	}
	if whole == "" {
		whole = "0"
	}
	if fraction = strings.TrimRight(fraction, "0"); fraction != "" {
		whole += "." + fraction
	}
	amount, err := currency.ParseSigned(whole)
	if err != nil {
		return amount, fmt.Errorf("the amount %w", err)
	}
	return amount, nil
}

// MayBeThousands is true of a number such as 1,250 that was read with three decimals, which the currency has not.
func (d Decimal) MayBeThousands(currency money.Currency) bool {
	return len(d.Fraction) == 3 && len(d.Whole) <= 3 && currency.Decimals() < 3
}
