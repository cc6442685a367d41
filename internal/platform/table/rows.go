package table

import (
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
)

// ChangedMeanwhile is the cause when two passes over a file disagree.
const ChangedMeanwhile = "the file has changed while it was read"

var separatorHint = regexp.MustCompile(`^"?sep=.?`)

// Place is where a row begins.
type Place struct {
	// Line is as a text editor counts, and Number as a spreadsheet does: a cell's line breaks begin no new row.
	Line, Number int
	lastLine     int
}

// next is the place of the row that has just been read, by a reader that began after so many lines.
func (p Place) next(reader *csv.Reader, cells []string, skipped int) Place {
	first, _ := reader.FieldPos(0)
	last, _ := reader.FieldPos(len(cells) - 1)
	return Place{skipped + first, p.Number + skipped + first - p.lastLine, skipped + last + strings.Count(cells[len(cells)-1], "\n")}
}

// Row is a row below the headings. The next row reuses Cells.
type Row struct {
	Place
	Cells []string
}

// Broken is the error for text that cannot be cut into cells.
type Broken struct {
	Place
	Cause string
}

func (b Broken) Error() string { return b.Cause }

// Header is a row of headings.
type Header struct {
	Place
	Separator rune
	Headings  []string
	// Titles are the rows above it.
	Titles [][]string
	// skipBytes is where the rows begin.
	skipBytes int64
}

// FindHeader takes the row with the best score, under whichever separator gives it that. It looks no further than
// a complete row. If there is none, the caller gets the nearest, to name it in a message.
func FindHeader(head string, judge func(cells []string) (score int, complete bool)) Header {
	best, bestScore := Header{Place: Place{Line: 1, Number: 1}}, -1
	for _, separator := range ",;\t|" {
		reader := newReader(strings.NewReader(head), separator)
		reader.LazyQuotes, reader.ReuseRecord = true, false
		var titles [][]string
		var at Place
		for cells, err := reader.Read(); err == nil; cells, err = reader.Read() {
			if at = at.next(reader, cells, 0); separatorHint.MatchString(cells[0]) {
				at.Number-- // A spreadsheet obeys this line, and does not show it.
				continue
			}
			score, complete := judge(cells)
			if score > bestScore {
				best, bestScore = Header{at, separator, cells, titles, reader.InputOffset()}, score
			}
			if complete {
				break
			}
			titles = append(titles, cells)
		}
	}
	return best
}

func newReader(text io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// Rows gives the rows below the headings, but for empty lines. Its own errors are Broken.
func (h *Header) Rows(in *bounded.Pieces, visit func(Row) error) error {
	if _, err := io.CopyN(io.Discard, in, h.skipBytes); err != nil {
		return Broken{h.Place, ChangedMeanwhile}
	}
	reader, at := newReader(in, h.Separator), h.Place
	for {
		cells, err := in.Row(reader)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return h.broken(err, at)
		}
		at = at.next(reader, cells, h.lastLine)
		if err := visit(Row{at, cells}); err != nil {
			return err
		}
	}
}

func (h *Header) broken(err error, after Place) Broken {
	line, cause := after.lastLine+1, err.Error()
	if parse, ok := errors.AsType[*csv.ParseError](err); ok {
		line, cause = h.lastLine+parse.StartLine, parse.Err.Error()+": put the value in quotes, and double those inside it"
	}
	return Broken{Place{Line: line, Number: after.Number + line - after.lastLine}, cause}
}

// Value is a cell without the spaces around it. Exports write ="007" to keep a spreadsheet from making a number of it.
func Value(cell string) string {
	cell = strings.TrimSpace(cell)
	if inner, ok := strings.CutPrefix(cell, `="`); ok {
		return strings.TrimSuffix(inner, `"`)
	}
	return cell
}
