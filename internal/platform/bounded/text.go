package bounded

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// File reads up to a limit, and then fails with TooLarge.
type File struct {
	Content io.Reader
	Limit   int64
	// Failure keeps that error or the content's own, which a parser would take for a fault of the text.
	Failure error

	read int64
}

func (f *File) Read(p []byte) (int, error) {
	n, err := f.Content.Read(p)
	if f.read += int64(n); f.read > f.Limit {
		err = TooLarge(f.Limit)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		f.Failure = err
	}
	return n, err
}

// Pieces stops a parser that takes more than PieceBytes of a text between two calls of Next.
type Pieces struct {
	Text io.Reader

	taken int
}

func (in *Pieces) Read(p []byte) (int, error) {
	if in.taken > PieceBytes {
		return 0, ErrLongPiece
	}
	n, err := in.Text.Read(p)
	in.taken += n
	return n, err
}

// Next says that the parser has let go of what it has read.
func (in *Pieces) Next() { in.taken = 0 }

// Row reads the next row from a CSV reader of these pieces.
func (in *Pieces) Row(reader *csv.Reader) ([]string, error) {
	in.Next()
	cells, err := reader.Read()
	switch {
	case in.taken > PieceBytes && err != nil:
		// The parser blames an open quote for the cut.
		return nil, ErrLongPiece
	case len(cells) > Elements:
		return nil, fmt.Errorf("a row has more than %d cells", Elements)
	}
	return cells, err
}

// Decoded gives a file's text as UTF-8. A byte-order mark overrules the encoding.
func Decoded(file io.Reader, e encoding.Encoding) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(e.NewDecoder()))
}

// Encoding finds an encoding by its IANA name.
func Encoding(name string) (encoding.Encoding, error) {
	e, _ := ianaindex.IANA.Encoding(name)
	if e == nil {
		return nil, fmt.Errorf("%.60q is not a known encoding, such as windows-1252 or ISO-8859-2", name)
	}
	return e, nil
}
