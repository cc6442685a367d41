package statement

import (
	"slices"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// maxCSVStatements bounds the pairs of account and currency in a file, and so the passes over it.
const maxCSVStatements = 100

// spelling finds the one way of reading that suits all of a file's values.
type spelling[T comparable] struct {
	flag  string
	parse func(value, way string) (T, bool)
	// ways are those that have suited every value so far.
	ways []string
	// doubts has, for a pair of ways, the first value that they read differently.
	doubts map[[2]string]doubt
	last   string
}

type doubt struct {
	line  int
	value string
}

func newSpelling[T comparable](flag, given string, ways []string, parse func(value, way string) (T, bool)) *spelling[T] {
	if given != "" {
		ways = []string{given}
	}
	return &spelling[T]{flag: flag, parse: parse, ways: ways, doubts: map[[2]string]doubt{}}
}

// see passes over a value that suits no way. The reading of its row will name it.
func (s *spelling[T]) see(line int, value string) {
	if len(s.ways) == 1 || value == s.last {
		return
	}
	s.last = value
	var suited []string
	var readings []T
	for _, way := range s.ways {
		reading, ok := s.parse(value, way)
		if !ok {
			continue
		}
		for i, other := range readings {
			if pair := [2]string{suited[i], way}; other != reading && s.doubts[pair].line == 0 {
				s.doubts[pair] = doubt{line, value}
			}
		}
		suited, readings = append(suited, way), append(readings, reading)
	}
	if suited != nil {
		s.ways = suited
	}
}

func (s *spelling[T]) settle() (string, error) {
	for _, other := range s.ways[1:] {
		if d, ok := s.doubts[[2]string{s.ways[0], other}]; ok {
			return "", faultAt(d.line, "%s is ambiguous, and no other row settles it: give %s %q or %s %q",
				table.Quote(d.value), s.flag, s.ways[0], s.flag, other)
		}
	}
	return s.ways[0], nil
}

// survey is what only the whole of a CSV file can tell.
type survey struct {
	dates   *spelling[time.Time]
	amounts *spelling[table.Decimal]
	// signed and unsigned tell in which columns there are numbers, other than zero, with and without a minus.
	signed, unsigned [roleCount]bool
	directionWords   bool
	// otherWords and debitWords tell, by column, of cells that are no word for a direction, and that say debit.
	otherWords, debitWords []bool
}

func (c *csvReader) survey() (err error) {
	s := survey{
		dates:   newSpelling("--date-order", c.options.DateOrder, dateOrders, customaryDate),
		amounts: newSpelling("--decimal", c.options.Decimal, decimalMarks, table.ParseDecimal),

		otherWords: make([]bool, len(c.header.Headings)), debitWords: make([]bool, len(c.header.Headings)),
	}
	if err := c.eachRow(func(row *csvRow) error { return c.surveyRow(&s, row) }); err != nil {
		return err
	}
	if c.isVague(roleDirection, vagueDirectionHeadings) && (s.signed[roleAmount] || !s.directionWords) {
		c.header.columns[roleDirection] = absent
	}
	if err := c.refuseUnnamedDirection(&s); err != nil {
		return err
	}
	c.debitsSigned = !s.unsigned[roleDebit]
	if c.dateOrder, err = s.dates.settle(); err != nil {
		return err
	}
	c.mark, err = s.amounts.settle()
	return err
}

func (c *csvReader) surveyRow(s *survey, row *csvRow) error {
	s.dates.see(row.line, row.cells[roleDate])
	for _, r := range amountRoles {
		if written, ok := table.SplitAmount(row.cells[r]); ok && strings.ContainsAny(written.Number, "123456789") {
			s.amounts.see(row.line, written.Number)
			s.signed[r], s.unsigned[r] = s.signed[r] || written.Negative, s.unsigned[r] || !written.Negative
		}
	}
	s.directionWords = s.directionWords || table.SignOf(row.cells[roleDirection]) != 0
	for i, cell := range row.all[:min(len(row.all), len(s.otherWords))] {
		if !s.otherWords[i] {
			sign := table.SignOf(cell)
			s.otherWords[i], s.debitWords[i] = sign == 0, s.debitWords[i] || sign < 0 && cell != "-"
		}
	}
	statement, err := c.statementOf(row)
	if err != nil {
		return err
	}
	number, known := c.numbers[statement]
	if !known {
		if number = len(c.statements); number == maxCSVStatements {
			return faultAt(row.line, "the file has more than %d pairs of account and currency", maxCSVStatements)
		}
		c.numbers[statement], c.statements = number, append(c.statements, csvStatement{Statement: statement})
	}
	c.statements[number].lastLine = row.line
	return nil
}

// refuseUnnamedDirection keeps debits from being read as credits because their column has an unusual heading.
func (c *csvReader) refuseUnnamedDirection(s *survey) error {
	if _, named := c.options.Columns["direction"]; named || c.header.has(roleDirection) || !c.header.has(roleAmount) || s.signed[roleAmount] {
		return nil
	}
	for i, heading := range c.header.Headings {
		if s.debitWords[i] && !s.otherWords[i] && !slices.Contains(c.header.columns[:], i) {
			return faultAt(c.header.Line, "no amount has a sign, and the column %s seems to tell debits from credits: "+
				"give --column direction=HEADING, or --column direction= to ignore it", table.Quote(heading))
		}
	}
	return nil
}

// isVague is true if a column has its role only by a heading that could mean something else.
func (c *csvReader) isVague(r role, headings []string) bool {
	return c.header.has(r) && c.options.Columns[roleNames[r]] == "" && slices.Contains(headings, table.Fold(c.header.heading(r)))
}
