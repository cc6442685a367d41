package statement

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// input is a file's text.
type input = bounded.Pieces

// raw goes through the file's bytes once.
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
