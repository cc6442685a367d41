package statement

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/table"
)

var dateOrders = []string{"dmy", "mdy", "ymd"}

var (
	timeOfDay = regexp.MustCompile(`(?:T|,? +(?:at )?)\d\d?:\d\d.*$`)
	datePart  = regexp.MustCompile(`\d+(?:st|nd|rd|th|er)?|\pL+`)
	weekdays  = strings.Fields("mon tue wed thu fri sat sun")
)

func isDate(value string) bool {
	return slices.ContainsFunc(dateOrders, func(order string) bool {
		_, ok := parseDate(value, order)
		return ok
	})
}

// parseDate gives the day as it is written, whatever the time and zone. The order matters only if the spelling leaves it open.
func parseDate(value, order string) (time.Time, bool) {
	if date, err := time.Parse(time.DateOnly, value); err == nil {
		return date, true
	}
	value = timeOfDay.ReplaceAllString(value, "")
	numbers, month, ok := splitDate(value)
	switch {
	case !ok:
	case month != 0 && len(numbers) == 2 && len(numbers[0]) == 4:
		return dateOf(numbers[0], month, numbers[1])
	case month != 0 && len(numbers) == 2:
		return dateOf(numbers[1], month, numbers[0])
	case month == 0 && len(numbers) == 1 && len(numbers[0]) == 8:
		return compactDate(numbers[0], order)
	case month == 0 && len(numbers) == 3:
		return orderedDate(numbers, order)
	}
	return time.Time{}, false
}

// splitDate gives a date's numbers, and its month if that is a word.
func splitDate(value string) (numbers []string, month int, ok bool) {
	for _, part := range datePart.FindAllString(value, 8) {
		if table.AllDigits(part[:1]) {
			numbers = append(numbers, strings.TrimRight(part, "stndrhe"))
			continue
		}
		word := table.Fold(part)
		if i := slices.IndexFunc(monthNames[:], func(names []string) bool { return beginsWithAny(word, names) }); i >= 0 {
			month = i + 1
		} else if word != "de" && word != "of" && !beginsWithAny(word, weekdays) {
			return nil, 0, false
		}
	}
	return numbers, month, true
}

func compactDate(digits, order string) (time.Time, bool) {
	if date, ok := dateOf(digits[:4], number(digits[4:6]), digits[6:]); ok {
		return date, true
	}
	return orderedDate([]string{digits[:2], digits[2:4], digits[4:]}, order)
}

func orderedDate(numbers []string, order string) (time.Time, bool) {
	if len(numbers[0]) == 4 {
		order = "ymd"
	}
	part := func(letter string) string { return numbers[strings.Index(order, letter)] }
	return dateOf(part("y"), number(part("m")), part("d"))
}

func dateOf(year string, month int, day string) (time.Time, bool) {
	y := fullYear(year)
	date, exists := calendarDay(y, month, number(day))
	return date, exists && len(day) <= 2 && y >= 1900 && y < 2200
}

// customaryDate is parseDate for a file whose order nobody has named. Nobody puts the month first in a date
// with points, or a short year first in one without hyphens.
func customaryDate(value, order string) (time.Time, bool) {
	date, ok := parseDate(value, order)
	day := timeOfDay.ReplaceAllString(value, "")
	if order == "mdy" && strings.Contains(day, ".") || order == "ymd" && !strings.Contains(day, "-") {
		dayFirst, isDayFirst := parseDate(value, "dmy")
		ok = ok && isDayFirst && date.Equal(dayFirst)
	}
	return date, ok
}
