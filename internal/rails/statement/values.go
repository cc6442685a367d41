package statement

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
)

func currencyOf(code string) (money.Currency, error) {
	currency, err := money.ParseCurrency(code)
	switch {
	case err == nil:
		return currency, nil
	case money.Currency(code).Unlisted():
		return money.Currency(code), nil
	}
	return "", fmt.Errorf("the currency %w", err)
}

// exactAmount reads the digits on both sides of a decimal mark. Zeros beyond the currency's decimals are harmless.
func exactAmount(currency money.Currency, whole, fraction string) (money.Amount, error) {
	if whole+fraction == "" || !allDigits(whole) || !allDigits(fraction) {
		return money.Amount{}, fmt.Errorf("the amount %s is not an unsigned decimal", quote(strings.TrimSuffix(whole+"."+fraction, ".")))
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

func allDigits(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

func signed(amount money.Amount, debit bool) money.Amount {
	if debit {
		amount.Minor = -amount.Minor
	}
	return amount
}

// reference is empty for the words with which banks say that there is none.
func reference(value string) string {
	value = strings.TrimSpace(value)
	for _, none := range []string{"NOTPROVIDED", "NOT PROVIDED", "NONREF", "NOREF", "N/A", "-"} {
		if strings.EqualFold(value, none) {
			return ""
		}
	}
	return value
}

// oneLine joins pieces of text with single spaces.
func oneLine(pieces ...string) string {
	return strings.Join(strings.Fields(strings.Join(pieces, " ")), " ")
}

// calendarDay is false for a day that does not exist.
func calendarDay(year, month, day int) (time.Time, bool) {
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return t, t.Day() == day && int(t.Month()) == month
}

// fullYear puts a year of two digits between 1980 and 2079.
func fullYear(digits string) int {
	if len(digits) != 2 {
		return number(digits)
	}
	return 1980 + (number(digits)+20)%100
}

// number reads a few characters that are known to be digits.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// refuseGarbled is for values that must not be kept with bytes that could not be decoded.
func refuseGarbled(line int, values ...string) error {
	for _, value := range values {
		if strings.Contains(value, "\uFFFD") {
			return faultAt(line, "%s has bytes that are not text: name the file's encoding, as in --encoding windows-1252", quote(value))
		}
	}
	return nil
}
