package screening

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/screening/names"
)

const (
	// headBytes is how much of a file is looked at to find its separator.
	headBytes    = 64 << 10
	maxTitleRows = 5
	null         = "-0-"
)

// layout is the form of one of OFAC's files.
type layout struct {
	file                string
	columns, nameColumn int
}

var (
	sdnLayout = layout{file: "sdn.csv", columns: 12, nameColumn: 1}
	altLayout = layout{file: "alt.csv", columns: 5, nameColumn: 3}
)

// typeColumn has an entry's type in sdn.csv.
const typeColumn = 2

var kinds = map[string]names.Kind{"individual": names.Person, "vessel": names.Craft, "aircraft": names.Craft}

// listFile is the content of one file. The zero value stands for a file that is not there.
type listFile struct {
	rows   []row
	marked bool
	digest [sha256.Size]byte
}

type row struct {
	id, name string
	kind     names.Kind
}

func (l layout) read(path string) (listFile, error) {
	f, err := os.Open(path)
	if err != nil {
		return listFile{}, err
	}
	defer f.Close()
	file, digest := &bounded.File{Content: f, Limit: bounded.ListBytes}, sha256.New()
	body := &listBody{text: bufio.NewReader(io.TeeReader(bounded.Decoded(file, encoding.Nop), digest))}
	rows, err := l.parse(body)
	if err == nil {
		err = body.checkEnd()
	}
	if err = cmp.Or(file.Failure, err); err != nil {
		return listFile{}, fmt.Errorf("%s: %w", path, err)
	}
	return listFile{rows: rows, marked: body.marked, digest: [sha256.Size]byte(digest.Sum(nil))}, nil
}

var firstSeparator = regexp.MustCompile(`(?m)^ *"? *\d+ *"? *([,;|\t])`)

func (l layout) parse(body io.Reader) (rows []row, err error) {
	head, err := io.ReadAll(io.LimitReader(body, headBytes))
	if err != nil {
		return nil, err
	}
	in := &bounded.Pieces{Text: io.MultiReader(bytes.NewReader(head), body)}
	reader := csv.NewReader(in)
	reader.FieldsPerRecord = -1
	if m := firstSeparator.FindSubmatch(head); m != nil {
		reader.Comma = rune(m[1][0])
	}
	reader.TrimLeadingSpace = reader.Comma != '\t'
	for titles, line := 0, 0; ; {
		fields, err := in.Row(reader)
		switch _, damaged := errors.AsType[*csv.ParseError](err); {
		case errors.Is(err, io.EOF) && len(rows) == 0:
			return nil, errors.New("empty: no row begins with an entry number")
		case errors.Is(err, io.EOF):
			return rows, nil
		case damaged:
			return nil, fmt.Errorf("truncated or damaged: %w", err)
		case err != nil:
			return nil, fmt.Errorf("line %d: %w", line+1, err)
		}
		if line, _ = reader.FieldPos(0); !slices.ContainsFunc(fields, filled) {
			continue
		}
		r, err := l.row(fields)
		if errors.Is(err, errNoNumber) && len(rows) == 0 && titles < maxTitleRows && l.isTitle(fields) {
			titles++
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("line %d %w", line, err)
		}
		if rows = append(rows, r); len(rows) > bounded.HeldRecords {
			return nil, bounded.ErrManyRecords
		}
	}
}

var errNoNumber = errors.New("does not begin with an entry number")

// isTitle tells a title or a header from an entry whose number is damaged, which must not be skipped.
func (l layout) isTitle(fields []string) bool {
	if len(fields) < l.columns || !filled(fields[l.nameColumn]) {
		return true
	}
	return strings.Contains(strings.ToLower(fields[l.nameColumn]), "name") && !strings.Contains(strings.Join(fields, ""), null)
}

func filled(field string) bool { return strings.TrimSpace(field) != "" }

func (l layout) row(fields []string) (row, error) {
	id, err := strconv.ParseUint(strings.TrimSpace(fields[0]), 10, 64)
	switch {
	case err != nil:
		return row{}, errNoNumber
	case len(fields) < l.columns:
		return row{}, fmt.Errorf("is truncated: it has %d of %d columns", len(fields), l.columns)
	case slices.ContainsFunc(fields[l.columns:], filled):
		return row{}, fmt.Errorf("has %d columns, and OFAC's %s has %d", len(fields), l.file, l.columns)
	}
	// The clone lets go of the rest of the row, which is ten times as long.
	name := strings.Clone(strings.TrimSpace(fields[l.nameColumn]))
	switch {
	case name == "" || name == null:
		return row{}, fmt.Errorf("has no name in column %d", l.nameColumn+1)
	case !utf8.ValidString(name):
		return row{}, errors.New("is not UTF-8: save the file as UTF-8")
	case utf8.RuneCountInString(name) > maxNameLength:
		return row{}, fmt.Errorf("cannot be used: %w", errNameTooLong)
	}
	return row{id: strconv.FormatUint(id, 10), name: name, kind: kinds[strings.ToLower(strings.TrimSpace(fields[typeColumn]))]}, nil
}
