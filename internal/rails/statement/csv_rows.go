package statement

import (
	"errors"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// csvRow has the cells of one entry by their roles.
type csvRow struct {
	cells [roleCount]string
	line  int
	// all has the cells of every column.
	all []string
}

// rows gives the entries below the headings.
func (h *csvHeader) rows(in *input, visit func(*csvRow) error) error {
	row, firstWidth := &csvRow{}, 0
	err := h.Rows(in, func(r table.Row) error {
		cells := r.Cells
		h.fill(row, cells, r.Line)
		if !h.isEntry(row, cells) {
			return nil
		}
		if firstWidth == 0 {
			firstWidth = len(cells)
		}
		// Empty cells beyond the headings are padding only if every row has them.
		if n := len(h.Headings); len(cells) > n && (len(cells) != firstWidth || table.OneLine(cells[n:]...) != "") {
			return faultAt(row.line, "the row has %d cells under %d headings: put a value that has a %q in quotes", len(cells), n, h.Separator)
		}
		return visit(row)
	})
	if broken, ok := errors.AsType[table.Broken](err); ok {
		return faultAt(broken.Line, "%s", broken.Cause)
	}
	return err
}

func (h *csvHeader) fill(row *csvRow, cells []string, line int) {
	*row = csvRow{line: line, all: cells}
	for r, column := range h.columns {
		if column == absent || column >= len(cells) {
			continue
		}
		row.cells[r] = table.Value(cells[column])
	}
}

// isEntry is false for blank rows, notes, repeated headings, totals and balances. Any other row has to be readable.
func (h *csvHeader) isEntry(row *csvRow, cells []string) bool {
	date := row.cells[roleDate]
	if date != "" && table.AllDigits(date[:1]) || isDate(date) {
		return !slices.ContainsFunc([]role{roleText, roleReference, roleCounterparty}, func(r role) bool {
			return slices.Contains(balanceLabels, table.Fold(row.cells[r]))
		})
	}
	if row.cells[roleAmount]+row.cells[roleDebit]+row.cells[roleCredit] == "" || date == h.heading(roleDate) {
		return false
	}
	for _, cell := range cells {
		if label := table.Fold(cell); label != "" && !table.AllDigits(label) && table.CurrencyIn(cell) == "" {
			firstWord := table.Fold(strings.Fields(cell)[0])
			return !slices.Contains(summaryWords, firstWord) && !slices.Contains(summaryWords, label) && !slices.Contains(balanceLabels, label)
		}
	}
	return true
}
