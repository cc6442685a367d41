package statement

import (
	"cmp"
	"io"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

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
		return f.open.raw(func(file io.Reader) error { return readCamt(&input{Text: bounded.Decoded(file, encoding.Nop)}, v) })
	case formatBAI2:
		return f.Pass(func(in *input) error { return readBAI(in, strings.TrimSpace(f.Head), v) })
	case formatMT:
		return f.Pass(func(in *input) error { return readMT(in, v) })
	case formatCSV:
		return readCSV(*f, o, v)
	default:
		return Unreadable{Cause: "the file is not text: unpack an archive that is not a zip, save a workbook as CSV, or give its --encoding"}
	}
}

// textFile is a file of lines, which has no means to declare its encoding.
type textFile struct {
	open Source
	table.Text
}

func openText(open Source, o Options) (textFile, error) {
	charset, err := bounded.Encoding(cmp.Or(o.Encoding, "UTF-8"))
	if err != nil {
		return textFile{}, err
	}
	text, err := table.OpenText(open.raw, charset)
	return textFile{open, text}, err
}
