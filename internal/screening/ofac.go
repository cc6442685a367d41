package screening

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

const (
	maxTitleRows = 5
	null         = "-0-"
)

// The columns of a file of entries, after the number and the name.
const (
	typeColumn    = 2
	programColumn = 3
	remarksColumn = 11
)

// readOFAC reads one of OFAC's files, which have no header and no date.
func (f *listFile) readOFAC(text *bufio.Reader) error {
	body := &listBody{text: text}
	head, err := io.ReadAll(io.LimitReader(body, headBytes))
	if err != nil {
		return err
	}
	l := layoutOf(f.name, head)
	if f.role = l.role; l.columns == 0 {
		return nil
	}
	in := &bounded.Pieces{Text: io.MultiReader(bytes.NewReader(head), body)}
	if err := f.readRows(l, in, rowReader(in, head)); err != nil {
		return err
	}
	f.marked = body.marked
	return body.checkEnd()
}

func (f *listFile) readRows(l layout, in *bounded.Pieces, reader *csv.Reader) error {
	for titles, line, nonSDN := 0, 0, 0; ; {
		fields, err := in.Row(reader)
		switch _, damaged := errors.AsType[*csv.ParseError](err); {
		case errors.Is(err, io.EOF) && len(f.records) == 0:
			return errors.New("empty: no row begins with an entry number")
		case errors.Is(err, io.EOF):
			if f.source = SDN; nonSDN > len(f.records)/2 {
				f.source = Consolidated
			}
			return nil
		case damaged:
			return fmt.Errorf("truncated or damaged: %w", err)
		case err != nil:
			return fmt.Errorf("line %d: %w", line+1, err)
		}
		if line, _ = reader.FieldPos(0); !slices.ContainsFunc(fields, filled) {
			continue
		}
		r, err := l.record(fields)
		if errors.Is(err, errNoNumber) && len(f.records) == 0 && titles < maxTitleRows && l.isTitle(fields) {
			titles++
			continue
		}
		if err != nil {
			return fmt.Errorf("line %d %w", line, err)
		}
		if l.role == holdsEntries && nonSDNProgram.MatchString(fields[programColumn]) {
			nonSDN++
		}
		if err := f.add(r); err != nil {
			return fmt.Errorf("line %d: %w", line, err)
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

func (l layout) record(fields []string) (record, error) {
	id, err := strconv.ParseUint(strings.TrimSpace(fields[0]), 10, 64)
	switch {
	case err != nil:
		return record{}, errNoNumber
	case len(fields) < l.columns:
		return record{}, fmt.Errorf("is truncated: it has %d of %d columns", len(fields), l.columns)
	case slices.ContainsFunc(fields[l.columns:], filled):
		return record{}, fmt.Errorf("has %d columns, and OFAC's file has %d", len(fields), l.columns)
	}
	for i := range fields {
		fields[i] = cell(fields[i])
	}
	name := fields[l.nameColumn]
	switch {
	case name == "":
		return record{}, fmt.Errorf("has no name in column %d", l.nameColumn+1)
	case !utf8.ValidString(name):
		return record{}, errors.New("is not UTF-8: save the file as UTF-8")
	}
	r := record{id: strconv.FormatUint(id, 10)}
	if l.role == holdsAliases {
		// The alias's own number says nothing of the party.
		r.said = fingerprint(fields[2:l.columns]...)
		r.addName(name, alias)
		return r, nil
	}
	r.kind, r.said = kinds[strings.ToLower(fields[typeColumn])], fingerprint(fields[1:l.columns]...)
	r.addName(name, primary)
	r.addRemarks(fields[remarksColumn])
	return r, nil
}

func cell(field string) string {
	if field = table.OneLine(field); field == null {
		return ""
	}
	return field
}

var (
	birthRemark = regexp.MustCompile(`^(?:alt\. )?DOB (circa )?(.+)`)
	aliasRemark = regexp.MustCompile(`^[afn]\.k\.a\. '(.+)'$`)
)

// addRemarks takes the birth dates and the weak aliases, which OFAC's files have nowhere else.
func (r *record) addRemarks(remarks string) {
	for remark := range strings.SplitSeq(strings.TrimSuffix(remarks, "."), "; ") {
		if m := birthRemark.FindStringSubmatch(remark); m != nil {
			r.addBirth(m[2], m[1] != "")
		} else if m := aliasRemark.FindStringSubmatch(remark); m != nil {
			r.addName(m[1], weak)
		}
	}
}
