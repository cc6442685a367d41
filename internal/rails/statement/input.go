package statement

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"golang.org/x/text/encoding"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// input is a file's text.
type input = bounded.Pieces

// pass goes through the file once.
func (open Source) pass(e encoding.Encoding, read func(*input) error) error {
	return open.raw(func(file io.Reader) error { return read(&input{Text: bounded.Decoded(file, e)}) })
}

// raw goes through its bytes once.
func (open Source) raw(read func(io.Reader) error) error {
	err := table.ReadBytes(open, bounded.StatementBytes, read)
	if limit, over := errors.AsType[bounded.TooLarge](err); over {
		return Unreadable{Cause: limit.Error()}
	}
	return err
}

func place(line int) string { return "line " + strconv.Itoa(line) }

func faultAt(line int, format string, args ...any) error {
	return Unreadable{Place: place(line), Cause: fmt.Sprintf(format, args...)}
}
