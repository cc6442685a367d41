package screening

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/table"
)

const (
	maxBirths = 100
	// nearYears is how far apart two years of birth may be, and yet be one person's.
	nearYears = 2
	// otherBirthCost is what a contradicting birth date takes from a score.
	otherBirthCost = 0.15
)

// birth is a listed date of birth. One that is approximate, or cannot be read, has no years and rules out nobody.
type birth struct {
	text        string
	first, last int
}

var dateForms = []struct{ read, shown string }{
	{time.DateOnly, time.DateOnly}, {"2 Jan 2006", time.DateOnly}, {"2/1/2006", time.DateOnly},
	{"Jan 2006", "2006-01"}, {"1/2006", "2006-01"}, {"2006-1", "2006-01"}, {"2006", "2006"},
}

// unknownParts is how the UK writes a day or a month that it does not know.
var unknownParts = regexp.MustCompile(`(?i)^(?:(?:dd|00|\d\d?)/(?:mm|00)/|(?:dd|00)/)`)

// birthOf reads a date, a month or a year in any list's spelling, or a range "A to B" of them.
func birthOf(text string, circa bool) birth {
	var b birth
	var shown []string
	for end := range strings.SplitSeq(table.OneLine(text), " to ") {
		date, year := readDate(end)
		if shown = append(shown, date); len(shown) == 1 {
			b.first = year
		}
		b.last = year
	}
	// An earlier year is of another calendar.
	if circa || b.first < 1800 || b.last < b.first {
		b = birth{}
	}
	if b.text = fmt.Sprintf("%.80s", strings.Join(shown, " to ")); circa {
		b.text = "circa " + b.text
	}
	return b
}

func readDate(text string) (shown string, year int) {
	known := unknownParts.ReplaceAllString(text, "")
	for _, form := range dateForms {
		if date, err := time.Parse(form.read, known); err == nil {
			return date.Format(form.shown), date.Year()
		}
	}
	return text, 0
}

func (r *record) addBirth(text string, circa bool) {
	if strings.TrimSpace(text) != "" {
		r.births = append(r.births, birthOf(text, circa))
	}
}

// contradicts reports whether a date or a year is far from all the listed ones. Only years count,
// since days and months are often swapped or made up.
func contradicts(given string, listed []birth) bool {
	digits, _, _ := strings.Cut(given, "-")
	year, err := strconv.Atoi(digits)
	return err == nil && len(listed) > 0 && !slices.ContainsFunc(listed, func(b birth) bool {
		return b.first == 0 || b.first-nearYears <= year && year <= b.last+nearYears
	})
}

// lower marks a hit that a birth date speaks against. It stays a hit, since the date is the applicant's own word.
func (h *Hit) lower(given string) {
	h.Score = rounded(max(0, h.Score-otherBirthCost))
	h.Why += "; lowered, since the birth date " + given + " differs from the list's"
}
