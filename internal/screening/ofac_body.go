package screening

import (
	"bufio"
	"errors"
	"io"
	"regexp"
	"strings"
)

const endMark = '\x1a'

// listBody reads a list file up to OFAC's end mark, with each line end as a line feed.
type listBody struct {
	text   *bufio.Reader
	marked bool
	// tail is the last that was read.
	tail [16]byte
}

func (b *listBody) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if b.marked {
			return n, io.EOF
		}
		c, err := b.text.ReadByte()
		if err != nil {
			return n, err
		}
		switch {
		// A spreadsheet saves the mark as a row of its own, perhaps in quotes.
		case c == endMark, c == '"' && b.tail[len(b.tail)-1] == '\n' && b.nextIs(endMark):
			b.marked = true
			continue
		case c == '\r' && b.nextIs('\n'):
			continue
		case c == '\r':
			c = '\n'
		}
		copy(b.tail[:], b.tail[1:])
		b.tail[len(b.tail)-1], p[n] = c, c
		n++
	}
	return n, nil
}

func (b *listBody) nextIs(c byte) bool {
	next, _ := b.text.Peek(1)
	return len(next) == 1 && next[0] == c
}

var wholeEnd = regexp.MustCompile(`(\n|"|` + null + `) *$`)

// checkEnd reads what follows the body, which may only be the empty cells of the mark's row.
func (b *listBody) checkEnd() error {
	if !b.marked && !wholeEnd.Match(b.tail[:]) {
		return errors.New("truncated: the last row has no line end (if the row is whole, add one)")
	}
	for {
		switch c, err := b.text.ReadByte(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case c != endMark && !strings.ContainsRune("\",;|\t\r\n ", rune(c)):
			return errors.New("goes on after its end mark (0x1A)")
		}
	}
}
