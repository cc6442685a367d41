package statement

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"

	"golang.org/x/text/encoding"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
)

// input is a file's text.
type input = bounded.Pieces

// pass goes through the file once.
func (open Source) pass(e encoding.Encoding, read func(*input) error) error {
	return open.raw(func(file io.Reader) error { return read(&input{Text: bounded.Decoded(file, e)}) })
}

// raw goes through its bytes once.
func (open Source) raw(read func(io.Reader) error) error {
	content, err := open()
	if err != nil {
		return err
	}
	defer content.Close()
	file := &bounded.File{Content: content, Limit: bounded.StatementBytes}
	err = read(file)
	if limit, over := errors.AsType[bounded.TooLarge](file.Failure); over {
		return Unreadable{Cause: limit.Error()}
	}
	return cmp.Or(file.Failure, err)
}

func place(line int) string { return "line " + strconv.Itoa(line) }

func faultAt(line int, format string, args ...any) error {
	return Unreadable{Place: place(line), Cause: fmt.Sprintf(format, args...)}
}

// quote makes a piece of the file short and safe to print.
func quote(value string) string { return fmt.Sprintf("%.60q", value) }
