// Package money holds exact amounts: whole minor units inside, decimal strings outside. Nothing here rounds.
package money

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/bojanz/currency"
)

// MaxMinor is the largest amount or balance, in minor units. It has ISO 20022's 18 digits,
// so the sum of two never overflows.
const MaxMinor = 999_999_999_999_999_999

// Currency is an ISO 4217 code.
type Currency string

// ParseCurrency reads a code in either letter case.
func ParseCurrency(code string) (Currency, error) {
	code = strings.ToUpper(strings.TrimSpace(code))
	if code == "" {
		return "", errors.New("is required")
	}
	if !currency.IsValid(code) {
		return "", fmt.Errorf("%.10q is not an ISO 4217 currency", code)
	}
	return Currency(code), nil
}

// Decimals is the number of digits in the currency's minor unit.
func (c Currency) Decimals() int {
	if digits, listed := currency.GetDigits(string(c)); listed {
		return int(digits)
	}
	return unlisted[c]
}

// unlisted has the decimals of codes that statements carry although ISO 4217 has withdrawn them or never had them.
var unlisted = map[Currency]int{
	"ANG": 2, "ATS": 2, "BEF": 0, "BGN": 2, "BYR": 0, "CNH": 2, "CUC": 2, "CYP": 2, "DEM": 2, "EEK": 2, "ESP": 0, "FIM": 2, "FRF": 2, "GRD": 2, "HRK": 2,
	"IEP": 2, "ITL": 0, "LTL": 2, "LUF": 0, "LVL": 2, "MRO": 2, "MTL": 2, "NLG": 2, "PTE": 2, "SIT": 2, "SKK": 2, "SLL": 2, "STD": 2, "VEF": 2, "ZMK": 2, "ZWL": 2,
}

// Unlisted reports whether it is a code that may be read in a statement, and not paid in.
func (c Currency) Unlisted() bool {
	_, known := unlisted[c]
	return known
}

// Amount is a signed number of a currency's minor units.
type Amount struct {
	Minor    int64
	Currency Currency
}

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// ParseSigned reads a decimal that may be zero or negative.
func (c Currency) ParseSigned(value string) (Amount, error) {
	value = strings.TrimSpace(value)
	if value == "" {
		return Amount{}, errors.New("is required")
	}
	whole, fraction, hasPoint := strings.Cut(value, ".")
	if !isDigits(strings.TrimPrefix(whole, "-")) || hasPoint && !isDigits(fraction) {
		return Amount{}, fmt.Errorf("%.30q is not a plain decimal such as 1250.50", value)
	}
	// Trailing zeros count: 1.500 EUR may well mean fifteen hundred.
	missing := c.Decimals() - len(fraction)
	if missing < 0 {
		return Amount{}, fmt.Errorf("%.30q has too many decimals: %s has %d", value, c, c.Decimals())
	}
	minor, err := strconv.ParseInt(whole+fraction+strings.Repeat("0", missing), 10, 64)
	if err != nil || minor > MaxMinor || minor < -MaxMinor {
		return Amount{}, fmt.Errorf("is too large: the most is %s", Amount{MaxMinor, c})
	}
	return Amount{minor, c}, nil
}

// Parse reads a decimal greater than zero.
func (c Currency) Parse(value string) (Amount, error) {
	amount, err := c.ParseSigned(value)
	if err == nil && amount.Minor <= 0 {
		return Amount{}, errors.New("must be greater than zero")
	}
	return amount, err
}

// Value is the decimal, with all of the currency's digits.
func (a Amount) Value() string {
	digits, negative := strings.CutPrefix(strconv.FormatInt(a.Minor, 10), "-")
	if n := a.Currency.Decimals(); n > 0 {
		digits = strings.Repeat("0", max(0, n+1-len(digits))) + digits
		digits = digits[:len(digits)-n] + "." + digits[len(digits)-n:]
	}
	if negative {
		return "-" + digits
	}
	return digits
}

func (a Amount) String() string { return a.Value() + " " + string(a.Currency) }

// Currencies lists every currency in use.
func Currencies() []Currency {
	var all []Currency
	for _, code := range currency.GetCurrencyCodes() {
		all = append(all, Currency(code))
	}
	return all
}
