package sheet

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// spilt is what is left of an amount after its comma.
var spilt = regexp.MustCompile(`^(\d\d?|\d{3}(\.\d+)?)( ?[€£$])?$`)

// draft is a line on its way to being a Row.
type draft struct {
	*reader
	line     *line
	problems []string
}

func (r *reader) row(l *line, amount money.Amount, unreadable error) Row {
	d := draft{reader: r, line: l}
	if l.hidden {
		d.problems = append(d.problems, "the row is hidden or filtered out: show it if it is to be paid, and else delete it")
	}
	p := &pb.Payment{
		Beneficiary: d.beneficiary(), Memo: d.text(roleMemo), Purpose: d.text(rolePurpose),
		CreditorReference: d.text(roleCreditorReference), Scheme: choice(&d, roleScheme, schemes, "sepa, sepa instant, ach, wire, uk, international or book"),
	}
	if len(p.GetPurpose()) > 4 && !r.columns.has(roleMemo) { // The purpose is in words, and no code.
		p.Memo, p.Purpose = p.GetPurpose(), ""
	}
	switch whole := d.checkShape(); {
	case !whole:
	case unreadable != nil:
		d.refuse(r.columns.of[roleAmount], "%v", unreadable)
	default:
		p.Amount = amount.Proto()
		d.checkAmount(amount)
	}
	d.checkStops()
	id := d.text(roleID)
	return Row{Number: l.number, ID: id, Payment: p, Problem: strings.Join(d.problems, "; ")}
}

func (d *draft) refuse(column int, format string, args ...any) {
	d.problems = append(d.problems, "column "+d.columns.heading(column)+": "+fmt.Sprintf(format, args...))
}

// text is a cell as it is shown, on one line.
func (d *draft) text(of role) string {
	c := d.cell(d.line, of)
	switch {
	case c.flaw != "":
		d.refuse(d.columns.of[of], "%s", c.flaw)
		return ""
	case c.text == "":
		return ""
	case c.format != nil:
		return strings.TrimSpace(c.format.before + c.format.show(c.text) + c.format.after)
	case strings.Contains(c.text, "\uFFFD"):
		d.refuse(d.columns.of[of], "%s has bytes that are not text: save the file as CSV UTF-8 or .xlsx", table.Quote(c.text))
	case strings.ContainsAny(c.text, "\r\n\t"):
		return table.OneLine(c.text)
	}
	return c.text
}

// checkShape is false if a separator in a value may have moved the cells, so that the amount is not to be believed.
func (d *draft) checkShape() bool {
	if d.grid.separator == 0 {
		return true
	}
	cells, column, headings := d.line.cells, d.columns.of[roleAmount], len(d.columns.headings)
	long := len(cells) > d.grid.width || slices.ContainsFunc(cells[min(headings, len(cells)):], func(c cell) bool { return c.text != "" })
	amount, next := d.line.at(column).text, d.line.at(column+1).text
	// A short row has room for the spill. It shows only where a small number has no business.
	unlikely := long || len(cells) > headings || column+1 < headings && (d.columns.headings[column+1] == "" || column+1 == d.columns.of[roleMemo])
	switch {
	case d.grid.separator == ',' && unlikely && amount != "" && table.MarkOf(amount) == "" && spilt.MatchString(next):
		d.refuse(column, "%s seems to have been cut in two at its comma: put it in quotes, or write it as 1250.50", table.Quote(amount+","+next))
	case long:
		d.problems = append(d.problems, fmt.Sprintf("the row has %d cells under %d headings: put a value that has a %q in quotes",
			len(cells), headings, d.grid.separator))
	default:
		return true
	}
	return false
}

func (d *draft) checkAmount(amount money.Amount) {
	column := d.columns.of[roleAmount]
	if amount.Minor <= 0 {
		d.refuse(column, "%s is not greater than zero: delete the row if nothing is to be paid", amount.Value())
	} else if name := d.cell(d.line, roleName).text; amount == d.sums.all && slices.Contains(totalWords, table.Fold(name)) {
		d.refuse(column, "this is the total of the rows above, yet the row has bank details: remove them")
	}
	if code := d.text(roleCurrency); code != "" && !d.namesCurrency(code) {
		d.refuse(d.columns.of[roleCurrency], "%s is not %s, the account's currency, and Sluice converts no currency", table.Quote(code), d.currency)
	}
}

// checkStops refuses a row that its own cells say is not to be paid.
func (d *draft) checkStops() {
	const stopped = "%s seems to say that the row is not to be paid: delete the row, or empty the cell"
	for _, column := range d.columns.all[roleHold] {
		if text := d.line.at(column).text; !table.IsBlankAmount(text) && !slices.Contains(noWords, table.Fold(text)) {
			d.refuse(column, stopped, table.Quote(text))
		}
	}
	for _, column := range d.columns.all[roleStatus] {
		if text := d.line.at(column).text; slices.Contains(stopWords, table.Fold(text)) {
			d.refuse(column, stopped, table.Quote(text))
		}
	}
}

var schemes = func() map[string]pb.Scheme {
	all := map[string]pb.Scheme{"fasterpayments": pb.Scheme_SCHEME_UK, "fedwire": pb.Scheme_SCHEME_WIRE, "swift": pb.Scheme_SCHEME_INTERNATIONAL}
	for name, scheme := range pb.Scheme_value {
		all[table.Fold(name)], all[table.Fold(strings.TrimPrefix(name, "SCHEME_"))] = pb.Scheme(scheme), pb.Scheme(scheme)
	}
	return all
}()

// choice reads a cell that is empty, or one of a few words.
func choice[T ~int32](d *draft, of role, words map[string]T, usual string) T {
	text := d.text(of)
	chosen, ok := words[table.Fold(text)]
	if !ok && cmp.Or(text, "-") != "-" {
		d.refuse(d.columns.of[of], "%s is not %s", table.Quote(text), usual)
	}
	return chosen
}
