package statement

import (
	"reflect"

	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// maxHeldBytes bounds the rows that wait in memory for their statement's turn.
const maxHeldBytes = 16 << 20

// csvStatement is one pair of account and currency, whose rows may lie among those of others.
type csvStatement struct {
	Statement
	lastLine  int
	held      []csvRow
	heldBytes int
}

// csvPass gives the first statement's rows as they come, and holds those of the later ones as far as there
// is room. So a file takes another pass only if it is large and its accounts are mixed.
type csvPass struct {
	*csvReader
	visitor Visitor
	// The statements from current up to end are this pass's.
	current, end int
	heldBytes    int
}

func (c *csvReader) visitAll(v Visitor) error {
	for done := 0; done < len(c.statements); {
		p := &csvPass{csvReader: c, visitor: v, current: done, end: len(c.statements)}
		if err := c.eachRow(p.take); err != nil {
			return err
		}
		if done = p.current; done < p.end {
			return faultAt(c.statements[done].lastLine, table.ChangedMeanwhile)
		}
	}
	return nil
}

func (p *csvPass) take(row *csvRow) error {
	own, err := p.statementOf(row)
	if err != nil {
		return err
	}
	switch number, known := p.numbers[own]; {
	case !known || row.line > p.statements[number].lastLine:
		return faultAt(row.line, table.ChangedMeanwhile)
	case number < p.current || number >= p.end:
	case number > p.current:
		p.hold(&p.statements[number], row)
	default:
		if err := p.visitRow(own, row, p.visitor); err != nil {
			return err
		}
		return p.advance(row.line)
	}
	return nil
}

// hold leaves the last statements to another pass when there is no more room.
func (p *csvPass) hold(s *csvStatement, row *csvRow) {
	// The cells share one string with the rest of their row.
	size := int(reflect.TypeFor[csvRow]().Size())
	for _, cell := range row.all {
		size += len(cell)
	}
	s.held = append(s.held, csvRow{cells: row.cells, line: row.line})
	s.heldBytes += size
	for p.heldBytes += size; p.heldBytes > maxHeldBytes; {
		p.end--
		p.release(&p.statements[p.end])
	}
}

func (p *csvPass) release(s *csvStatement) (held []csvRow) {
	p.heldBytes -= s.heldBytes
	held, s.held, s.heldBytes = s.held, nil, 0
	return held
}

// advance ends each statement that has no row after a line, and catches up with the next.
func (p *csvPass) advance(line int) error {
	for ; p.current < p.end; p.current++ {
		s := &p.statements[p.current]
		held := p.release(s)
		for i := range held {
			if err := p.visitRow(s.Statement, &held[i], p.visitor); err != nil {
				return err
			}
		}
		if s.lastLine > line {
			return nil
		}
		if err := p.visitor.End(s.Statement); err != nil {
			return err
		}
	}
	return nil
}
