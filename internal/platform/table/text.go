// Package table reads tables as people and banks save them: it decodes the text, finds the separator and the
// headings, and takes amounts apart. What the columns mean is for its callers, which read statements and batches.
package table

import (
	"cmp"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
)

// headBytes is how much of a file is looked at to tell its format, and to find its headings.
const headBytes = 64 << 10

// ReadBytes goes through a file once. A failure of the file itself, or bounded.TooLarge, goes before what read made of it.
func ReadBytes(open func() (io.ReadCloser, error), limit int64, read func(io.Reader) error) error {
	content, err := open()
	if err != nil {
		return err
	}
	defer content.Close()
	file := &bounded.File{Content: content, Limit: limit}
	err = read(file)
	return cmp.Or(file.Failure, err)
}

// Text is a file of lines, which has no means to declare its encoding.
type Text struct {
	// Head is the text's beginning.
	Head string

	bytes   func(read func(io.Reader) error) error
	charset encoding.Encoding
	// bareReturns is set if lines end in CR alone, as Excel for Mac writes them.
	bareReturns bool
}

// OpenText reads a file's head. Each call of bytes goes through the file once. A byte-order mark overrules the charset.
func OpenText(bytes func(read func(io.Reader) error) error, charset encoding.Encoding) (Text, error) {
	t := Text{bytes: bytes, charset: charset}
	err := t.Pass(func(in *bounded.Pieces) error {
		head, err := io.ReadAll(io.LimitReader(in, headBytes))
		t.Head = string(head)
		return err
	})
	if t.bareReturns = strings.Count(t.Head, "\r") > 2*strings.Count(t.Head, "\n"); t.bareReturns {
		t.Head = strings.Map(returnToNewline, t.Head)
	}
	return t, err
}

// Pass goes through the text once.
func (t *Text) Pass(read func(*bounded.Pieces) error) error {
	return t.bytes(func(file io.Reader) error {
		text := bounded.Decoded(file, t.charset)
		if t.bareReturns {
			text = transform.NewReader(text, runes.Map(returnToNewline))
		}
		return read(&bounded.Pieces{Text: text})
	})
}

func returnToNewline(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
}
