package statement

import (
	"cmp"
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strings"
)

const absent = -1

var (
	// headingUnit is a currency or a remark at a heading's end, as in "Amount (EUR)" or "Betrag in €".
	headingUnit   = regexp.MustCompile(`(?:[ _]+in)?(?:\s*[(\[](.*)[)\]]|[ _]+([A-Za-z]{3})|\s*([€£$]))$`)
	separatorHint = regexp.MustCompile(`^"?sep=.`)
)

// csvHeader is a row of headings, and what it says of the rows below.
type csvHeader struct {
	separator rune
	headings  []string
	columns   [roleCount]int
	// line is where the headings are. The rows begin after skipBytes, which hold skipLines.
	line, skipLines int
	skipBytes       int64
	// currency and account come from a heading or a title row.
	currency, account string
}

// findHeader takes the first row that names a date and an amount, with whichever separator makes it do so.
func findHeader(head string, named map[string]string) (csvHeader, error) {
	best := csvHeader{line: 1}
	bestScore := -1
	for _, separator := range ",;\t|" {
		reader := newCSVReader(strings.NewReader(head), separator)
		reader.LazyQuotes, reader.ReuseRecord = true, false
		var titles [][]string
		for cells, err := reader.Read(); err == nil; cells, err = reader.Read() {
			h := csvHeader{separator: separator, headings: cells, skipBytes: reader.InputOffset()}
			h.line, _ = reader.FieldPos(0)
			h.assign(named)
			if score := h.score(); score > bestScore && !separatorHint.MatchString(cells[0]) {
				h.skipLines = strings.Count(head[:h.skipBytes], "\n")
				best, bestScore = h, score
				best.readTitles(titles)
			}
			if h.complete() {
				break
			}
			titles = append(titles, cells)
		}
	}
	return best, best.check(named)
}

func newCSVReader(text io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

func (h *csvHeader) has(r role) bool { return h.columns[r] != absent }

func (h *csvHeader) heading(r role) string { return strings.TrimSpace(h.headings[h.columns[r]]) }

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
	whole, bare := make([]string, len(h.headings)), make([]string, len(h.headings))
	for i, heading := range h.headings {
		name, _ := splitUnit(heading)
		whole[i], bare[i] = fold(heading), fold(name)
	}
	for r := range roleCount {
		h.columns[r] = absent
		if heading := named[roleNames[r]]; heading != "" {
			h.columns[r] = indexOfHeading(h.headings, heading)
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

// splitUnit gives a heading's name, and its currency if it has one.
func splitUnit(heading string) (name, currency string) {
	heading = strings.TrimSpace(heading)
	match := headingUnit.FindStringSubmatch(heading)
	if match == nil {
		return heading, ""
	}
	currency = currencyInText(cmp.Or(match[1:]...))
	if match[2] != "" && currency == "" {
		return heading, ""
	}
	return strings.TrimSuffix(heading, match[0]), currency
}

// readTitles finds the currency and the account in rows such as "Account: 123", or in the amount's heading.
func (h *csvHeader) readTitles(titles [][]string) {
	for _, cells := range titles {
		label, value, _ := strings.Cut(cells[0], ":")
		if value = strings.TrimSpace(value); value == "" && len(cells) > 1 {
			value = strings.TrimSpace(cells[1])
		}
		switch label = fold(label); {
		case slices.Contains(usualHeadings[roleAccount], label):
			h.account = value
		case slices.Contains(usualHeadings[roleCurrency], label):
			h.currency = currencyInText(value)
		}
	}
	for _, r := range amountRoles {
		if h.has(r) {
			_, unit := splitUnit(h.heading(r))
			h.currency = cmp.Or(unit, h.currency)
		}
	}
}

func (h *csvHeader) check(named map[string]string) error {
	if err := refuseGarbled(h.line, h.headings...); err != nil {
		return err
	}
	for _, name := range roleNames {
		if named[name] != "" && indexOfHeading(h.headings, named[name]) == absent {
			return faultAt(h.line, "no column is headed %s, as --column %s says", quote(named[name]), name)
		}
	}
	if h.headings == nil || !h.complete() {
		return faultAt(h.line, "the file is neither camt nor MT940, and no row has the headings of a date and an amount: "+
			"name them, as in --column date=HEADING --column amount=HEADING (this row is %s)", quote(strings.Join(h.headings, string(h.separator))))
	}
	for _, r := range []role{roleDate, roleAmount, roleDebit, roleCredit, roleReference} {
		if h.has(r) && indexOfHeading(h.headings[h.columns[r]+1:], h.heading(r)) != absent {
			return faultAt(h.line, "two columns are headed %s: rename the one that is not the %s", quote(h.heading(r)), roleNames[r])
		}
	}
	return nil
}

func indexOfHeading(headings []string, wanted string) int {
	return slices.IndexFunc(headings, func(heading string) bool { return strings.EqualFold(oneLine(heading), oneLine(wanted)) })
}
