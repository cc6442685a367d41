package screening

import (
	"bytes"
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strings"
)

// layout is the form of one of OFAC's files. One that is not read has no columns.
type layout struct {
	role                role
	columns, nameColumn int
}

var (
	entriesLayout = layout{role: holdsEntries, columns: 12, nameColumn: 1}
	aliasesLayout = layout{role: holdsAliases, columns: 5, nameColumn: 3}
	detailsLayout = layout{role: holdsDetails}
)

// ofacNames decide only when the content does not, so that an error page saved as sdn.csv is a damaged list
// and not just a stray file.
var ofacNames = map[string]layout{
	"sdn.csv": entriesLayout, "alt.csv": aliasesLayout, "add.csv": detailsLayout, "sdn_comments.csv": detailsLayout,
	"cons_prim.csv": entriesLayout, "cons_alt.csv": aliasesLayout, "cons_add.csv": detailsLayout, "cons_comments.csv": detailsLayout,
}

// nonSDNProgram is on nearly every row of the consolidated list and on few of the SDN list, whose layout it shares.
var nonSDNProgram = regexp.MustCompile(`\b(NS-|FSE-|CMIC|CAPTA|561-Related|UKRAINE-EO13662)`)

var (
	firstSeparator = regexp.MustCompile(`(?m)^ *"? *\d+ *"? *([,;|\t])`)
	number         = regexp.MustCompile(`^\d+$`)
)

func rowReader(text io.Reader, head []byte) *csv.Reader {
	reader := csv.NewReader(text)
	reader.FieldsPerRecord = -1
	if m := firstSeparator.FindSubmatch(head); m != nil {
		reader.Comma = rune(m[1][0])
	}
	reader.TrimLeadingSpace = reader.Comma != '\t'
	return reader
}

// layoutOf judges a file by its first rows.
func layoutOf(name string, head []byte) layout {
	named := ofacNames[strings.ToLower(name)]
	reader := rowReader(bytes.NewReader(head), head)
	for range 4 * maxTitleRows {
		fields, _ := reader.Read()
		// A row of entries that was cut short can look like a comment.
		if l := layoutOfRow(fields); l.columns > 0 || l == detailsLayout && named.columns == 0 {
			return l
		}
	}
	return named
}

func layoutOfRow(fields []string) layout {
	if len(fields) < 2 || !number.MatchString(cell(fields[0])) {
		return layout{}
	}
	has := func(columns int) bool {
		return len(fields) >= columns && !slices.ContainsFunc(fields[columns:], filled)
	}
	among := func(column int, words ...string) bool {
		return slices.Contains(words, strings.ToLower(cell(fields[column])))
	}
	numbered := number.MatchString(cell(fields[1]))
	switch {
	case has(aliasesLayout.columns) && numbered && among(2, "aka", "fka", "nka"):
		return aliasesLayout
	case has(entriesLayout.columns) && among(typeColumn, "", "individual", "entity", "vessel", "aircraft"):
		return entriesLayout
	case has(6) && numbered && strings.Contains(strings.Join(fields, ""), null), has(2) && strings.Contains(fields[1], "; "):
		return detailsLayout
	}
	return layout{}
}
