package statement

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/sluice-gateway/sluice/internal/money"
)

var (
	decimalMarks = []string{".", ","}
	amountRoles  = []role{roleAmount, roleDebit, roleCredit}
	// grouped is a whole number in thousands or in lakhs, with an underscore for each separator.
	grouped = regexp.MustCompile(`^[1-9]\d{0,2}(_\d{3})+$|^[1-9]\d?(_\d\d)+_\d{3}$`)
	// amountAffix is a word or a symbol beside the number.
	amountAffix = regexp.MustCompile(`\pL+\.?|\S`)
)

// writtenAmount is a cell taken apart.
type writtenAmount struct {
	number, currency string
	negative         bool
}

// currencyInText is the code for a code or for a symbol that only one currency has, and else empty.
func currencyInText(text string) string {
	switch text = strings.TrimSpace(text); strings.ToLower(text) {
	case "€", "euro", "euros":
		return "EUR"
	case "£":
		return "GBP"
	}
	currency, _ := currencyOf(text)
	return string(currency)
}

// splitAmount takes the sign and the currency off a number.
func splitAmount(cell string) (w writtenAmount, ok bool) {
	cell = strings.TrimPrefix(cell, "'")
	start, end := strings.IndexAny(cell, "0123456789"), strings.LastIndexAny(cell, "0123456789")+1
	if start < 0 {
		return w, false
	}
	if start > 0 && strings.ContainsAny(cell[start-1:start], ".,") {
		start--
	}
	w.number = cell[start:end]
	if w.number == cell {
		return w, true
	}
	around, signs := cell[:start]+" "+cell[end:], 0
	for _, affix := range amountAffix.FindAllString(around, -1) {
		switch code := currencyInText(affix); {
		case code != "":
			w.currency = code
		case affix == "(" && strings.Contains(cell[end:], ")"), affix == "−", affix == "–", signOfWord(affix) < 0:
			w.negative = true
			signs++
		case signOfWord(affix) > 0:
			signs++
		case affix == ")" && w.negative, strings.TrimFunc(affix, isUnitOrSpace) == "":
		default:
			return w, false
		}
	}
	return w, signs <= 1
}

func isUnitOrSpace(r rune) bool { return unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) }

// decimal is a number's digits before and after its mark.
type decimal struct{ whole, fraction string }

// parseDecimal is false unless whatever else is between the digits stands where a thousands separator would.
func parseDecimal(number, mark string) (decimal, bool) {
	whole, fraction, _ := strings.Cut(number, mark)
	if allDigits(whole) {
		return decimal{whole, fraction}, allDigits(fraction)
	}
	whole = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(".,'’", r) {
			return '_'
		}
		return r
	}, whole)
	return decimal{strings.ReplaceAll(whole, "_", ""), fraction}, grouped.MatchString(whole) && allDigits(fraction)
}

// isBlankAmount also knows the dash that accountants write for nothing.
func isBlankAmount(cell string) bool { return cell == "" || cell == "-" || cell == "–" }

// cellAmount reads one cell, with its own sign.
func (c *csvReader) cellAmount(cell string, currency money.Currency) (money.Amount, error) {
	written, ok := splitAmount(cell)
	digits, isDecimal := parseDecimal(written.number, c.mark)
	switch {
	case !ok || !isDecimal:
		return money.Amount{}, fmt.Errorf("%s is not an amount with %q as its decimal mark (--decimal sets that)", quote(cell), c.mark)
	case cmp.Or(written.currency, string(currency)) != string(currency):
		return money.Amount{}, fmt.Errorf("the amount %s is not in the row's currency, %s", quote(cell), currency)
	case c.options.Decimal == "" && len(digits.fraction) == 3 && len(digits.whole) <= 3 && currency.Decimals() < 3:
		return money.Amount{}, fmt.Errorf("%s has more decimals than %s, and may mean thousands: correct it, or give --decimal", quote(cell), currency)
	}
	amount, err := exactAmount(currency, digits.whole, digits.fraction)
	return signed(amount, written.negative), err
}
