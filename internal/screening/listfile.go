package screening

import (
	"bytes"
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

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sluice-gateway/sluice/internal/names"
)

const (
	maxFileBytes = 64 << 20
	maxTitleRows = 5
	endMark      = "\x1a"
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
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return listFile{}, err
	}
	if len(content) > maxFileBytes {
		return listFile{}, fmt.Errorf("%s is larger than %d MiB", path, maxFileBytes>>20)
	}
	// A spreadsheet saves the mark as a row of its own, with empty fields after it.
	body, after, marked := bytes.Cut(content, []byte(endMark))
	if len(bytes.Trim(after, endMark+"\",;|\t\r\n ")) > 0 {
		return listFile{}, fmt.Errorf("%s goes on after its end mark (0x1A)", path)
	}
	if bytes.HasSuffix(body, []byte("\n\"")) {
		body = body[:len(body)-1]
	}
	rows, err := l.parse(body)
	if err == nil && !marked && !wholeEnd.Match(body[max(0, len(body)-16):]) {
		err = errors.New("truncated: the last row has no line end (if the row is whole, add one)")
	}
	if err != nil {
		return listFile{}, fmt.Errorf("%s: %w", path, err)
	}
	return listFile{rows: rows, marked: marked, digest: sha256.Sum256(content)}, nil
}

var (
	lineEnds       = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	wholeEnd       = regexp.MustCompile(`(\n|\r|"|` + null + `) *$`)
	firstSeparator = regexp.MustCompile(`(?m)^ *"? *\d+ *"? *([,;|\t])`)
)

func (l layout) parse(body []byte) (rows []row, err error) {
	body = []byte(lineEnds.Replace(string(body)))
	reader := csv.NewReader(bytes.NewReader(body))
	reader.FieldsPerRecord = -1
	if m := firstSeparator.FindSubmatch(body); m != nil {
		reader.Comma = rune(m[1][0])
	}
	reader.TrimLeadingSpace = reader.Comma != '\t'
	for titles := 0; ; {
		fields, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF) && len(rows) == 0:
			return nil, errors.New("empty: no row begins with an entry number")
		case errors.Is(err, io.EOF):
			return rows, nil
		case err != nil:
			return nil, fmt.Errorf("truncated or damaged: %w", err)
		case !slices.ContainsFunc(fields, filled):
			continue
		}
		r, err := l.row(fields)
		if errors.Is(err, errNoNumber) && len(rows) == 0 && titles < maxTitleRows && l.isTitle(fields) {
			titles++
			continue
		}
		if err != nil {
			line, _ := reader.FieldPos(0)
			return nil, fmt.Errorf("line %d %w", line, err)
		}
		rows = append(rows, r)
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
