package statement

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding"
)

// headBytes is how much of a file is looked at to tell its format, and to find a CSV file's headings.
const headBytes = 64 << 10

// Read streams a file of any known format to a visitor, in memory that does not grow with the file.
// A fault of the file is an Unreadable, and may be found after the visitor has been given the lines before it.
func Read(open Source, o Options, v Visitor) error {
	var head []byte
	err := open.pass(encoding.Nop, func(in *input) (err error) {
		head, err = io.ReadAll(io.LimitReader(in, headBytes))
		return err
	})
	if err != nil {
		return err
	}
	switch start := bytes.TrimSpace(head); {
	case len(start) == 0:
		return Unreadable{Cause: "the file is empty"}
	case start[0] == '<':
		return open.pass(encoding.Nop, func(in *input) error { return readCamt(in, v) })
	}
	return errors.New("no format is known")
}
