package statement

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
)

const changedMeanwhile = "the file has changed while it was read"

// csvRow has the cells of one entry by their roles.
type csvRow struct {
	cells [roleCount]string
	line  int
	// all has the cells of every column.
	all []string
}

// rows gives the entries below the headings.
func (h *csvHeader) rows(in *input, visit func(*csvRow) error) error {
	if _, err := io.CopyN(io.Discard, in, h.skipBytes); err != nil {
		return faultAt(h.line, changedMeanwhile)
	}
	reader, row, firstWidth := newCSVReader(in, h.separator), &csvRow{line: h.line}, 0
	for {
		cells, err := in.Row(reader)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return h.fault(err, row.line+1)
		}
		line, _ := reader.FieldPos(0)
		h.fill(row, cells, h.skipLines+line)
		if !h.isEntry(row, cells) {
			continue
		}
		if firstWidth == 0 {
			firstWidth = len(cells)
		}
		// Empty cells beyond the headings are padding only if every row has them.
		if n := len(h.headings); len(cells) > n && (len(cells) != firstWidth || oneLine(cells[n:]...) != "") {
			return faultAt(row.line, "the row has %d cells under %d headings: put a value that has a %q in quotes", len(cells), n, h.separator)
		}
		if err := visit(row); err != nil {
			return err
		}
	}
}

func (h *csvHeader) fault(err error, line int) error {
	var parse *csv.ParseError
	if errors.As(err, &parse) {
		return faultAt(h.skipLines+parse.StartLine, "%v: put the value in quotes, and double those inside it", parse.Err)
	}
	return faultAt(line, "%v", err)
}

func (h *csvHeader) fill(row *csvRow, cells []string, line int) {
	*row = csvRow{line: line, all: cells}
	for r, column := range h.columns {
		if column == absent || column >= len(cells) {
			continue
		}
		cell := strings.TrimSpace(cells[column])
		// Exports write ="007" to keep a spreadsheet from making a number of it.
		if inner, ok := strings.CutPrefix(cell, `="`); ok {
			cell = strings.TrimSuffix(inner, `"`)
		}
		row.cells[r] = cell
	}
}

// isEntry is false for blank rows, notes, repeated headings, totals and balances. Any other row has to be readable.
func (h *csvHeader) isEntry(row *csvRow, cells []string) bool {
	date := row.cells[roleDate]
	if date != "" && allDigits(date[:1]) || isDate(date) {
		return !slices.ContainsFunc([]role{roleText, roleReference, roleCounterparty}, func(r role) bool {
			return slices.Contains(balanceLabels, fold(row.cells[r]))
		})
	}
	if row.cells[roleAmount]+row.cells[roleDebit]+row.cells[roleCredit] == "" || date == h.heading(roleDate) {
		return false
	}
	for _, cell := range cells {
		if label := fold(cell); label != "" && !allDigits(label) && currencyInText(cell) == "" {
			firstWord := fold(strings.Fields(cell)[0])
			return !slices.Contains(summaryWords, firstWord) && !slices.Contains(summaryWords, label) && !slices.Contains(balanceLabels, label)
		}
	}
	return true
}
