package statement

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/platform/table"
)

const absent = -1

// csvHeader is a row of headings, and what it says of the rows below.
type csvHeader struct {
	table.Header
	columns [roleCount]int
	// currency and account come from a heading or a title row.
	currency, account string
}

// findHeader takes the first row that names a date and an amount, with whichever separator makes it do so.
func findHeader(head string, named map[string]string) (csvHeader, error) {
	h := csvHeader{Header: table.FindHeader(head, func(cells []string) (int, bool) {
		row := csvHeader{Header: table.Header{Headings: cells}}
		row.assign(named)
		return row.score(), row.complete()
	})}
	h.assign(named)
	h.readTitles(h.Titles)
	return h, h.check(named)
}

func (h *csvHeader) has(r role) bool { return h.columns[r] != absent }

func (h *csvHeader) heading(r role) string { return strings.TrimSpace(h.Headings[h.columns[r]]) }

func (h *csvHeader) complete() bool {
	return h.has(roleDate) && (h.has(roleAmount) || h.has(roleDebit) || h.has(roleCredit))
}

// score prefers a complete row, and else the one that comes nearest, to name it in a message.
func (h *csvHeader) score() (score int) {
	if h.complete() {
		score = int(roleCount)
	}
	for r := range roleCount {
		if h.has(r) {
			score++
		}
	}
	return score
}

func (h *csvHeader) assign(named map[string]string) {
	whole, bare := make([]string, len(h.Headings)), make([]string, len(h.Headings))
	for i, heading := range h.Headings {
		name, _ := table.SplitUnit(heading)
		whole[i], bare[i] = table.Fold(heading), table.Fold(name)
	}
	for r := range roleCount {
		h.columns[r] = absent
		if heading := named[roleNames[r]]; heading != "" {
			h.columns[r] = indexOfHeading(h.Headings, heading)
		}
	}
	for r := range roleCount {
		if _, isNamed := named[roleNames[r]]; isNamed {
			continue
		}
		for _, usual := range usualHeadings[r] {
			for _, folded := range [][]string{whole, bare} {
				if i := slices.Index(folded, usual); i != absent && !h.has(r) && !slices.Contains(h.columns[:], i) {
					h.columns[r] = i
				}
			}
		}
	}
	// One way to give amounts is enough, and a pair of columns says more than a single one.
	paired := h.has(roleDebit) && h.has(roleCredit) || named["debit"]+named["credit"] != ""
	if h.has(roleAmount) && (named["amount"] != "" || !paired) {
		h.columns[roleDebit], h.columns[roleCredit] = absent, absent
	} else {
		h.columns[roleAmount], h.columns[roleDirection] = absent, absent
	}
}

// readTitles finds the currency and the account in rows such as "Account: 123", or in the amount's heading.
func (h *csvHeader) readTitles(titles [][]string) {
	for _, cells := range titles {
		label, value, _ := strings.Cut(cells[0], ":")
		if value = strings.TrimSpace(value); value == "" && len(cells) > 1 {
			value = strings.TrimSpace(cells[1])
		}
		switch label = table.Fold(label); {
		case slices.Contains(usualHeadings[roleAccount], label):
			h.account = value
		case slices.Contains(usualHeadings[roleCurrency], label):
			h.currency = table.CurrencyIn(value)
		}
	}
	for _, r := range amountRoles {
		if h.has(r) {
			_, unit := table.SplitUnit(h.heading(r))
			h.currency = cmp.Or(unit, h.currency)
		}
	}
}

func (h *csvHeader) check(named map[string]string) error {
	if err := refuseGarbled(h.Line, h.Headings...); err != nil {
		return err
	}
	for _, name := range roleNames {
		if named[name] != "" && indexOfHeading(h.Headings, named[name]) == absent {
			return faultAt(h.Line, "no column is headed %s, as --column %s says", table.Quote(named[name]), name)
		}
	}
	if h.Headings == nil || !h.complete() {
		return faultAt(h.Line, "the file is not camt, MT940 or BAI2, and no row has the headings of a date and an amount: "+
			"name them, as in --column date=HEADING --column amount=HEADING (this row is %s)", table.Quote(strings.Join(h.Headings, string(h.Separator))))
	}
	for _, r := range []role{roleDate, roleAmount, roleDebit, roleCredit, roleReference} {
		if h.has(r) && indexOfHeading(h.Headings[h.columns[r]+1:], h.heading(r)) != absent {
			return faultAt(h.Line, "two columns are headed %s: rename the one that is not the %s", table.Quote(h.heading(r)), roleNames[r])
		}
	}
	return nil
}

func indexOfHeading(headings []string, wanted string) int {
	return slices.IndexFunc(headings, func(heading string) bool { return strings.EqualFold(table.OneLine(heading), table.OneLine(wanted)) })
}
