package console

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/protoform"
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

// cellsOf goes as far as the last row that has anything in it. Blank ones stay, so that no row moves under its user.
func cellsOf(f process.Field, typed url.Values) (rows [][]string) {
	used := 0
	for i := range f.Rows.Most {
		var row []string
		for _, column := range f.Rows.Columns {
			row = append(row, strings.TrimSpace(typed.Get(cellName(f, i, column))))
		}
		if rows = append(rows, row); !protoform.Blank(row) {
			used = len(rows)
		}
	}
	return rows[:used]
}

// rowControls gives the first free row the focus, if more have just been asked for.
func rowControls(f process.Field, typed url.Values, more bool) []field {
	rows := cellsOf(f, typed)
	count, _ := strconv.Atoi(typed.Get(countName(f)))
	count = min(max(count, len(rows), rowsAtOnce), f.Rows.Most)
	heading := controlOf(f)
	heading.Type = rowsHeading
	shown, filled := []field{heading}, 0
	for i := range count {
		// The API is not sent the blank rows, so it numbers the others without them.
		item := -1
		if i < len(rows) && !protoform.Blank(rows[i]) {
			item, filled = filled, filled+1
		}
		for j, column := range f.Rows.Columns {
			shown = append(shown, field{
				Name: cellName(f, i, column), path: cellName(f, item, column), Label: fmt.Sprintf(column.Label, i+1), Options: column.Options,
				Fold: f.Fold, Columns: len(f.Rows.Columns), Focus: more && i == len(rows) && j == 0,
			})
		}
	}
	if count < f.Rows.Most {
		shown = append(shown, field{Name: countName(f), Label: f.Rows.More, Type: moreRows, Fold: f.Fold, Value: strconv.Itoa(count)})
	}
	return shown
}
