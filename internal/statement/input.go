package statement

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errLongPiece = fmt.Errorf("a single element, field or row is longer than %d MiB", maxPieceBytes>>20)

// input is a file's text. It stops a parser that buffers too much of it between two calls of nextPiece.
type input struct {
	text       io.Reader
	pieceBytes int
}

func (in *input) Read(p []byte) (int, error) {
	if in.pieceBytes > maxPieceBytes {
		return 0, errLongPiece
	}
	n, err := in.text.Read(p)
	in.pieceBytes += n
	return n, err
}

func (in *input) nextPiece() { in.pieceBytes = 0 }

// boundedFile keeps its own failure, which a parser would take for a fault of the text.
type boundedFile struct {
	file      io.Reader
	readBytes int64
	failure   error
}

func (b *boundedFile) Read(p []byte) (int, error) {
	n, err := b.file.Read(p)
	if b.readBytes += int64(n); b.readBytes > MaxBytes {
		err = Unreadable{Cause: fmt.Sprintf("the file is larger than %d GiB", MaxBytes>>30)}
	}
	if err != nil && err != io.EOF {
		b.failure = err
	}
	return n, err
}

// pass goes through the file once.
func (open Source) pass(e encoding.Encoding, read func(*input) error) error {
	file, err := open()
	if err != nil {
		return err
	}
	defer file.Close()
	bounded := &boundedFile{file: file}
	err = read(&input{text: decoded(bounded, e)})
	return cmp.Or(bounded.failure, err)
}

// decoded lets a byte-order mark overrule the encoding.
func decoded(file io.Reader, e encoding.Encoding) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(e.NewDecoder()))
}

func encodingNamed(name string) (encoding.Encoding, error) {
	e, _ := ianaindex.IANA.Encoding(name)
	if e == nil {
		return nil, errors.New(quote(name) + " is not a known encoding, such as windows-1252 or ISO-8859-2")
	}
	return e, nil
}

func place(line int) string { return "line " + strconv.Itoa(line) }

func faultAt(line int, format string, args ...any) error {
	return Unreadable{Place: place(line), Cause: fmt.Sprintf(format, args...)}
}

// quote makes a piece of the file short and safe to print.
func quote(value string) string { return fmt.Sprintf("%.60q", value) }
