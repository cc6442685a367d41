package nacha

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
)

const recordWidth = 94

// A file begins with its header. Some banks leave that out, and the batch's too.
var start = regexp.MustCompile(`^\s*(1\d\d.{20}\d{6}.{5}094|52\d\d.{46}[A-Z]{3}.{25}\d{9}|6[2-5]\d{10}.{17}\d{10}.{39}[01]\d{15})`)

// Is reports whether a file is an ACH file, from its first 512 bytes or more.
func Is(head []byte) bool {
	text, _ := io.ReadAll(bounded.Decoded(bytes.NewReader(head), encoding.Nop)) // a character may be cut at the end
	return start.Match(text)
}

// records cuts a text into records, whether or not it has line ends, and whether or not lines keep their last spaces.
type records struct {
	text *bufio.Reader
	// count is the number of the last one.
	count int
}

// next returns a record of full width, or io.EOF.
func (r *records) next() (string, error) {
	record := make([]rune, 0, recordWidth)
	for len(record) < recordWidth {
		char, size, err := r.text.ReadRune()
		if errors.Is(err, io.EOF) && len(record) > 0 {
			break
		} else if err != nil {
			return "", err
		}
		if char == unicode.ReplacementChar && size == 1 {
			// A byte that is not UTF-8 is a letter of Latin-1.
			_ = r.text.UnreadRune()
			b, _ := r.text.ReadByte()
			char = rune(b)
		}
		if len(record) == 0 && (unicode.IsSpace(char) || unicode.IsControl(char) || char == '\uFEFF') {
			continue
		}
		if char == '\n' || char == '\r' {
			break
		}
		record = append(record, char)
	}
	r.count++
	return fmt.Sprintf("%-*s", recordWidth, string(record)), nil
}

// columns returns a field by its positions in Nacha's layouts, which count from 1.
func columns(record string, from, to int) string {
	return strings.TrimSpace(string([]rune(record)[from-1 : to]))
}
