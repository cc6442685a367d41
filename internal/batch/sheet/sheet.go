// Package sheet reads the rows of a batch from a CSV file or an xlsx workbook, as people save them.
// It never guesses who is paid or how much: what can be read in two ways is a row's Problem, or the file's Fault.
package sheet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

const (
	// MaxRows bounds the payments of a file, good and bad.
	MaxRows = 1_000_000
	// maxOtherRows bounds its blank rows, notes and totals.
	maxOtherRows = 2 * MaxRows
	maxFileBytes = 1 << 30
)

// Row is one payment, as the file has it.
type Row struct {
	// Number is as the spreadsheet numbers it.
	Number int
	// ID is empty if the file has none.
	ID string
	// Payment is never nil, and has yet to be normalised. Its amount is nil if that could not be read.
	Payment *pb.Payment
	// Problem says why the row must not be paid, where only the file can tell.
	Problem string
}

// Fault is the error for a file that cannot be read as a whole.
type Fault struct{ Cause string }

func (f Fault) Error() string { return f.Cause }

func faultf(format string, args ...any) error { return Fault{fmt.Sprintf(format, args...)} }

// Read gives each payment to visit, once and in order, in memory that does not grow with the file. A Fault may come
// after rows have been visited, since a total stands below them. Errors of open, its reader and visit are passed on.
// It may open the file several times, but never twice at once.
func Read(ctx context.Context, open func() (io.ReadCloser, error), currency money.Currency, visit func(Row) error) error {
	file := source(func(read func(io.Reader) error) error {
		err := table.ReadBytes(open, maxFileBytes, func(r io.Reader) error { return read(interruptible{ctx, r}) })
		if errors.Is(err, bounded.TooLarge(maxFileBytes)) {
			return Fault{err.Error()}
		}
		return err
	})
	start, err := file.start()
	if err != nil {
		return err
	}
	read := func(g grid) error { return readGrid(ctx, g, currency, visit) }
	switch {
	case strings.HasPrefix(start, "PK\x03\x04"), strings.HasPrefix(start, "PK\x05\x06"):
		return readWorkbook(ctx, file, read)
	case strings.HasPrefix(start, "\xd0\xcf\x11\xe0"):
		return faultf("the file is an old .xls workbook, or has a password: %s, with no password", saveAs)
	case strings.HasPrefix(start, "%PDF"):
		return faultf("the file is a PDF: open the spreadsheet that it was made from, and %s", saveAs)
	}
	return readCSV(file, read)
}

const saveAs = "save it as .xlsx or CSV"

// source goes through the file's bytes once.
type source func(read func(io.Reader) error) error

func (file source) start() (start string, err error) {
	err = file(func(r io.Reader) error {
		first, err := io.ReadAll(io.LimitReader(r, 4))
		start = string(first)
		return err
	})
	return start, err
}

// interruptible is a reader that stops with its context.
type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}

// grid is a table in either format.
type grid struct {
	titles   [][]string
	headings []string
	// number is the row of the headings.
	number int
	// separator is that of a CSV file, and width is how many cells its rows may have. A workbook has neither.
	separator rune
	width     int
	// lines goes through the rows below the headings, and may be called again.
	lines func(visit func(*line) error) error
}

// line is a row of any sort. The next one reuses it.
type line struct {
	number int
	cells  []cell
	hidden bool
}

// cell has more than its text only in a workbook.
type cell struct {
	text string
	// format is set if the cell is stored as a number.
	format *numberFormat
	// flaw says why it has no value.
	flaw string
}

func (l *line) at(column int) cell {
	if column < 0 || column >= len(l.cells) {
		return cell{}
	}
	return l.cells[column]
}

func (l *line) texts() []string {
	texts := make([]string, len(l.cells))
	for i, c := range l.cells {
		texts[i] = c.text
	}
	return texts
}

// errEnough ends a pass early.
var errEnough = errors.New("enough rows")
