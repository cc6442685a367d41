package statement

import (
	"strconv"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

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
			return faultAt(line, "%s has bytes that are not text: name the file's encoding, as in --encoding windows-1252", table.Quote(value))
		}
	}
	return nil
}
