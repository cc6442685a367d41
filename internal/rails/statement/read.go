package statement

import (
	"cmp"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
)

// headBytes is how much of a file is looked at to tell its format, and to find a CSV file's headings.
const headBytes = 64 << 10

// Read streams a file of any known format to a visitor, in memory that does not grow with the file.
// A fault of the file is an Unreadable, and may be found after the visitor has been given the lines before it.
func Read(open Source, o Options, v Visitor) error {
	if err := o.Check(); err != nil {
		return err
	}
	file, err := openText(open, o)
	if err != nil {
		return err
	}
	return file.read(o, v)
}

func (f *textFile) read(o Options, v Visitor) error {
	switch f.format() {
	case formatEmpty:
		return Unreadable{Cause: "the file is empty"}
	case formatZip:
		return readZip(f.open, o, v)
	case formatCamt:
		return f.open.pass(encoding.Nop, func(in *input) error { return readCamt(in, v) })
	case formatBAI2:
		return f.pass(func(in *input) error { return readBAI(in, strings.TrimSpace(f.head), v) })
	case formatMT:
		return f.pass(func(in *input) error { return readMT(in, v) })
	case formatCSV:
		return readCSV(*f, o, v)
	default:
		return Unreadable{Cause: "the file is not text: unpack an archive that is not a zip, save a workbook as CSV, or give its --encoding"}
	}
}

// textFile is a file of lines, which has no means to declare its encoding.
type textFile struct {
	open    Source
	charset encoding.Encoding
	head    string
	// bareReturns is set if lines end in CR alone, as Excel for Mac writes them.
	bareReturns bool
}

func openText(open Source, o Options) (f textFile, err error) {
	f.open = open
	if f.charset, err = bounded.Encoding(cmp.Or(o.Encoding, "UTF-8")); err == nil {
		err = f.readHead()
	}
	return f, err
}

func (f *textFile) readHead() error {
	return f.pass(func(in *input) error {
		head, err := io.ReadAll(io.LimitReader(in, headBytes))
		f.head = string(head)
		if f.bareReturns = strings.Count(f.head, "\r") > 2*strings.Count(f.head, "\n"); f.bareReturns {
			f.head = strings.Map(returnToNewline, f.head)
		}
		return err
	})
}

func (f *textFile) pass(read func(*input) error) error {
	return f.open.pass(f.charset, func(in *input) error {
		if f.bareReturns {
			in.Text = transform.NewReader(in.Text, runes.Map(returnToNewline))
		}
		return read(in)
	})
}

func returnToNewline(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
}
