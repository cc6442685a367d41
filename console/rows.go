package console

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice-gateway/sluice/internal/process"
)

// The controls above and below a field's rows.
const (
	rowsHeading process.FieldType = "rows"
	moreRows    process.FieldType = "more"
)

// rowsAtOnce is how many a form begins with, and how many its button adds.
const rowsAtOnce = 2

func cellName(f process.Field, row int, column process.Field) string {
	return fmt.Sprintf("%s[%d].%s", f.Path, row, column.Path)
}

// countName is the field that says how many rows are shown.
func countName(f process.Field) string { return "rows:" + f.Path }

// cellsOf leaves out blank rows, so that a row has the number that the API gives it.
func cellsOf(f process.Field, typed url.Values) (rows [][]string) {
	for i := range f.Rows.Most {
		var row []string
		for _, column := range f.Rows.Columns {
			row = append(row, strings.TrimSpace(typed.Get(cellName(f, i, column))))
		}
		if slices.Max(row) != "" {
			rows = append(rows, row)
		}
	}
	return rows
}

// rowControls adds rows if more is set, and gives the first blank one the focus.
func rowControls(f process.Field, typed url.Values, more bool) []field {
	filled := len(cellsOf(f, typed))
	count, _ := strconv.Atoi(typed.Get(countName(f)))
	count = min(max(count, filled, rowsAtOnce), f.Rows.Most)
	heading := controlOf(f)
	heading.Type = rowsHeading
	shown := []field{heading}
	for i := range count {
		for j, column := range f.Rows.Columns {
			shown = append(shown, field{
				Name: cellName(f, i, column), Label: fmt.Sprintf(column.Label, i+1), Options: column.Options,
				Fold: f.Fold, Columns: len(f.Rows.Columns), Focus: more && i == filled && j == 0,
			})
		}
	}
	if count < f.Rows.Most {
		shown = append(shown, field{Name: countName(f), Label: f.Rows.More, Type: moreRows, Fold: f.Fold, Value: strconv.Itoa(count)})
	}
	return shown
}
