package sheet

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// reader makes payments of a grid's lines.
type reader struct {
	grid     grid
	columns  *columns
	currency money.Currency
	visit    func(Row) error

	// mark is the column's decimal mark, if the survey has found one.
	mark     string
	surveyed bool

	// done is the last line that has been dealt with, and lastPayment the last that was a payment or the headings.
	done, lastPayment int
	payments, others  int
	sums              sums
}

// errSurvey interrupts the reading at the first amount that only the whole column can settle. Most files have none.
var errSurvey = errors.New("the amounts need a survey")

func readGrid(ctx context.Context, g grid, currency money.Currency, visit func(Row) error) error {
	r := &reader{grid: g, columns: assign(g.headings), currency: currency, visit: visit, done: g.number, lastPayment: g.number}
	if err := r.columns.settle(); err != nil {
		return err
	}
	if err := r.checkUnit(); err != nil {
		return err
	}
	if err := r.checkTitles(); err != nil {
		return err
	}
	err := g.lines(r.take)
	if errors.Is(err, errSurvey) {
		if err = r.survey(); err == nil {
			err = g.lines(r.take)
		}
	}
	switch {
	case err != nil:
		return err
	case r.payments == 0:
		return faultf("there are no payments below the headings in row %d", g.number)
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return r.sums.finish()
}

// survey finds the decimal mark, if all amounts that show one agree.
func (r *reader) survey() error {
	seen := map[string]bool{}
	err := r.grid.lines(func(l *line) error {
		if c := r.cell(l, roleAmount); c.format == nil && l.number > r.grid.number {
			seen[table.MarkOf(c.text)] = true
		}
		return nil
	})
	if r.surveyed = true; seen["."] && !seen[","] {
		r.mark = "."
	} else if seen[","] && !seen["."] {
		r.mark = ","
	}
	return err
}

func (r *reader) cell(l *line, of role) cell { return l.at(r.columns.of[of]) }

func (r *reader) take(l *line) error {
	if l.number <= r.done {
		return nil
	}
	amount, unreadable := r.amount(r.cell(l, roleAmount))
	if errors.Is(unreadable, table.ErrAmbiguous) && !r.surveyed {
		return errSurvey
	}
	r.done = l.number
	switch other, err := r.isOther(l, amount, unreadable); {
	case err != nil:
		return err
	case other:
		if r.others++; r.others > maxOtherRows {
			return faultf("the file has more than %d rows that are no payments", maxOtherRows)
		}
		return nil
	}
	if r.payments++; r.payments > MaxRows {
		return faultf("the file has more than %d payments: split it", MaxRows)
	}
	for _, column := range r.columns.all[roleDate] {
		if l.at(column).text != "" {
			return faultf("the column %s may say when to pay, and a batch is paid on one day: give that day when you start the batch, "+
				"and remove the column, or rename it if it means something else", r.columns.heading(column))
		}
	}
	row := r.row(l, amount, unreadable)
	r.lastPayment = l.number
	r.sums.add(amount, row.Payment.GetAmount() != nil && !l.hidden)
	return r.visit(row)
}

// checkUnit looks at what follows the amount's heading, as in "Amount (USD)" or "Amount (cents)".
func (r *reader) checkUnit() error {
	column := r.columns.of[roleAmount]
	heading := strings.TrimSpace(r.columns.headings[column])
	name, code := table.SplitUnit(heading)
	unit := strings.Trim(heading[len(name):], " \n_()[]")
	if _, whole := meanings[table.Fold(heading)]; whole && table.Fold(unit) != "" || unit == "" || slices.Contains(netWords, table.Fold(unit)) {
		return nil
	}
	if code == "" && r.namesCurrency(strings.TrimPrefix(unit, "in ")) || code == string(r.currency) {
		return nil
	}
	return faultf(`the column %s does not seem to hold plain amounts in %s, the account's currency: if it does, head it "amount"`,
		r.columns.heading(column), r.currency)
}

// namesCurrency is true of the batch's currency, as a code, a word or a symbol.
func (r *reader) namesCurrency(text string) bool {
	if strings.EqualFold(text, string(r.currency)) {
		return true
	}
	written, ok := table.SplitAmount("1 " + text)
	return ok && written.Number == "1" && written.Currency+written.Symbol != "" && written.Suits(r.currency)
}

// checkTitles keeps a payment, or another currency, from being lost among the titles.
func (r *reader) checkTitles() error {
	for _, cells := range r.grid.titles {
		title := &line{}
		for _, text := range cells {
			title.cells = append(title.cells, cell{text: table.Value(text)})
		}
		text := table.OneLine(cells...)
		if _, isAmount := table.SplitAmount(r.cell(title, roleAmount).text); isAmount && r.hasAccountNumber(title) {
			return faultf("%s seems to be a payment, and stands above the headings in row %d: move it below them", table.Quote(text), r.grid.number)
		}
		if words := strings.Fields(strings.ReplaceAll(text, ":", " ")); len(words) == 2 {
			if m, ok := meaningOf(words[0]); ok && m.role == roleCurrency && !r.namesCurrency(words[1]) {
				return faultf("the title says %s, and the account holds %s", table.Quote(text), r.currency)
			}
		}
	}
	return nil
}
