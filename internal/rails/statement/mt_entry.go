package statement

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// mtAmount also takes what some banks write against the standard: no mark, or a point that cannot be for thousands.
const mtAmount = `(\d+(?:,\d*|\.\d\d?)?|,\d+)`

// mtEntryForm is value date, entry date, mark, funds code, amount, transaction type and references.
var mtEntryForm = regexp.MustCompile(`^(\d{6})(\d{4})? *([RE]?[CD])[A-Z]? ?` + mtAmount + ` ?([NSF][A-Z0-9 ]{3})(.*)$`)

// pointersToNarrative stand in :61: where the reference itself is in :86:.
var pointersToNarrative = []string{"EREF", "KREF", "MARF", "MREF", "PREF"}

// mtEntry is a :61: field with the text that follows it.
type mtEntry struct {
	Line
	at             int
	narrative      []string
	narrativeBytes int
}

func parseMTEntry(f mtField, currency money.Currency) (*mtEntry, error) {
	// The padding is for a transaction type that ends in spaces, and the line with it.
	match := mtEntryForm.FindStringSubmatch(f.first() + "   ")
	if match == nil {
		return nil, fmt.Errorf("%s is not an entry such as 2603010301D12,50NTRFREF", table.Quote(f.first()))
	}
	mark, kind := match[3], match[5]
	date, err := bookingDate(match[1], match[2])
	if err != nil {
		return nil, err
	}
	amount, err := parseMTAmount(currency, match[4])
	if err != nil {
		return nil, err
	}
	own, banks, _ := strings.Cut(match[6], "//")
	own, name, _ := strings.Cut(strings.TrimSpace(own), "  ") // Some banks pad the reference, and put a name behind it.
	if slices.Contains(pointersToNarrative, strings.TrimSuffix(own, "+")) {
		own = ""
	}
	return &mtEntry{at: f.line, Line: Line{
		Place: place(f.line), Date: date, Pending: mark[0] == 'E',
		Amount: signed(amount, mark == "D" || mark == "ED" || mark == "RC"),
		Detail: Detail{
			Reference: reference(own), BankReference: reference(banks), Counterparty: table.OneLine(name),
			Text: table.OneLine(f.lines[1:]...), Reversal: mark[0] == 'R' || kind == "NRTI", Interest: kind == "NINT",
		},
	}}, nil
}

func (e *mtEntry) describe(f mtField) error {
	for _, text := range f.lines {
		e.narrativeBytes += len(text) + 1
	}
	if e.narrativeBytes > bounded.PieceBytes {
		return faultAt(f.line, "%v", bounded.ErrLongPiece)
	}
	if f.tag == "86" {
		e.narrative = append(e.narrative, f.lines...)
	}
	return nil
}

func (e *mtEntry) described() Line {
	line, told := e.Line, parseNarrative(e.narrative)
	line.Reference = cmp.Or(told.Reference, line.Reference)
	line.Counterparty = cmp.Or(told.Counterparty, line.Counterparty)
	line.Text = cmp.Or(told.Text, line.Text)
	line.Reversal, line.ReturnCode = line.Reversal || told.Reversal, told.ReturnCode
	return line
}

func parseMTAmount(currency money.Currency, value string) (money.Amount, error) {
	whole, fraction, _ := strings.Cut(strings.Replace(value, ".", ",", 1), ",")
	return table.ExactAmount(currency, whole, fraction)
}

// mtDate reads YYMMDD. Banks that count interest in months of 30 days write 30 February for that month's end.
func mtDate(digits string) (time.Time, error) {
	year, month, day := fullYear(digits[:2]), number(digits[2:4]), number(digits[4:])
	date, exists := calendarDay(year, month, day)
	switch {
	case exists:
		return date, nil
	case month == 2 && (day == 29 || day == 30):
		return date.AddDate(0, 0, -date.Day()), nil
	}
	return date, fmt.Errorf("%s is not a date in the form YYMMDD", table.Quote(digits))
}

// bookingDate gives the entry date, which has no year, the year that puts it nearest to the value date.
func bookingDate(valueDate, entryDate string) (time.Time, error) {
	valued, err := mtDate(valueDate)
	if err != nil || entryDate == "" || entryDate == "0000" {
		return valued, err
	}
	year := valued.Year()
	switch months := number(entryDate[:2]) - int(valued.Month()); {
	case months > 6:
		year--
	case months < -6:
		year++
	}
	booked, err := mtDate(fmt.Sprintf("%02d%s", year%100, entryDate))
	if err != nil {
		return booked, fmt.Errorf("%s is not an entry date in the form MMDD", table.Quote(entryDate))
	}
	return booked, nil
}
