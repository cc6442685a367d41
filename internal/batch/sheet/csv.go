package sheet

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

func readCSV(file source, read func(grid) error) error {
	charset, err := file.charset()
	if err != nil {
		return err
	}
	text, err := table.OpenText(file, charset)
	switch start := strings.TrimSpace(text.Head); {
	case err != nil:
		return err
	case start == "":
		return faultf("the file is empty")
	case strings.Contains(start, "\x00"):
		return faultf("the file is neither a workbook nor text in a known encoding: %s", saveAs)
	case start[0] == '<', start[0] == '{':
		return faultf("the file is XML, HTML or JSON, whatever its name says: %s", saveAs)
	}
	header := table.FindHeader(text.Head, judgeHeadings)
	g := grid{titles: header.Titles, headings: header.Headings, number: header.Number, separator: header.Separator}
	if _, complete := judgeHeadings(g.headings); !complete {
		return noHeadings(g.headings)
	}
	g.lines = func(visit func(*line) error) error {
		var l line
		err := text.Pass(func(in *bounded.Pieces) error {
			return header.Rows(in, func(row table.Row) error {
				l.number, l.cells = row.Number, l.cells[:0]
				for _, value := range row.Cells {
					l.cells = append(l.cells, cell{text: table.Value(value)})
				}
				return visit(&l)
			})
		})
		if broken, ok := errors.AsType[table.Broken](err); ok {
			return faultf("row %d: %s", broken.Number, broken.Cause)
		}
		return err
	}
	if g.width, err = paddedWidth(g); err != nil {
		return err
	}
	return read(g)
}

// charset tells apart Excel's two sorts of CSV, since an upload has no means to say which it is.
// A stray byte does not make a file Windows-1252: it spoils only its own row.
func (file source) charset() (encoding.Encoding, error) {
	lead := 0
	err := file(func(r io.Reader) error {
		for in := bufio.NewReaderSize(r, 64<<10); ; {
			switch char, size, err := in.ReadRune(); {
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
				return err
			case size > 1:
				lead++
			case char == utf8.RuneError:
				lead--
			}
		}
	})
	if lead < 0 {
		return charmap.Windows1252, err
	}
	return unicode.UTF8, err
}

// paddedWidth is more than the headings if all of the first rows end in spare separators.
func paddedWidth(g grid) (int, error) {
	const sample = 50
	width := 0
	err := g.lines(func(l *line) error {
		if n := len(l.cells); n >= len(g.headings) && (width == 0 || n < width) {
			width = n
		}
		if l.number > g.number+sample {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return max(width, len(g.headings)), err
}
