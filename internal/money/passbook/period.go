package passbook

import (
	"cmp"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
)

const day = 24 * time.Hour

// ParsePeriod reads its first and its last moment, each a day in UTC or a time. One that is empty sets no limit.
func ParsePeriod(from, to string) (ledger.Period, error) {
	var problems process.Problems
	first, last := moment("from", from, &problems), moment("to", to, &problems)
	if len(problems) == 0 && !first.From.Before(last.Until) {
		problems.Add("from", "is after to")
	}
	return ledger.Period{From: first.From, Until: last.Until}, problems.Err()
}

// moment is a day, or the microsecond of a time: entries have no finer ones.
func moment(field, text string, problems *process.Problems) ledger.Period {
	if text == "" {
		return ledger.Always
	}
	if t, err := time.Parse(time.DateOnly, text); err == nil {
		return ledger.Period{From: t, Until: t.Add(day)}
	}
	// A query turns the plus of a zone into a space.
	t, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "+", 1))
	if err != nil {
		problems.Add(field, "%.40q is not a day such as 2027-01-28, or a time such as 2027-01-28T09:30:00Z", text)
	}
	t = t.Truncate(time.Microsecond)
	return ledger.Period{From: t, Until: t.Add(time.Microsecond)}
}

// ParseDays reads a statement's first and last day in UTC. They default to the month so far.
func ParseDays(from, to string, now time.Time) (ledger.Period, error) {
	var problems process.Problems
	date := func(field, text string, otherwise time.Time) time.Time {
		t, err := time.Parse(time.DateOnly, cmp.Or(text, otherwise.Format(time.DateOnly)))
		if err != nil || t.Year() == 0 {
			problems.Add(field, "%.40q is not a day such as 2027-01-28", text)
			return otherwise
		}
		return t
	}
	last := date("to", to, now.UTC())
	first := date("from", from, last.AddDate(0, 0, 1-last.Day()))
	if len(problems) == 0 && first.After(last) {
		problems.Add("from", "is after the last day, %s", last.Format(time.DateOnly))
	}
	return ledger.Period{From: first, Until: last.Add(day)}, problems.Err()
}
