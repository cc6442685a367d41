package statement

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// csvReader reads a partner's report: once to learn how it is spelt, and then for its lines.
type csvReader struct {
	file    textFile
	options Options
	header  csvHeader

	statements []csvStatement
	// numbers finds a statement among them.
	numbers         map[Statement]int
	dateOrder, mark string
	// debitsSigned is set if the debit column writes all of its amounts with a minus.
	debitsSigned bool
}

func readCSV(file textFile, o Options, v Visitor) error {
	header, err := findHeader(file.Head, o.Columns)
	if err != nil {
		return err
	}
	c := &csvReader{file: file, options: o, header: header, numbers: map[Statement]int{}}
	if c.isVague(roleAccount, vagueAccountHeadings) && cmp.Or(o.Account, header.account) != "" {
		c.header.columns[roleAccount] = absent
	}
	if err := c.survey(); err != nil {
		return err
	}
	if len(c.statements) == 0 {
		currency, _ := table.CurrencyOf(cmp.Or(header.currency, o.Currency))
		return v.End(Statement{Account: cmp.Or(o.Account, header.account), Currency: currency})
	}
	return c.visitAll(v)
}

func (c *csvReader) eachRow(visit func(*csvRow) error) error {
	return c.file.Pass(func(in *input) error { return c.header.rows(in, visit) })
}

// statementOf gives the row's account and currency.
func (c *csvReader) statementOf(row *csvRow) (Statement, error) {
	code := row.cells[roleCurrency]
	if len(code) > 3 && isDate(code) { // "Valuta" is the currency in some languages, and the value date in German.
		code = ""
	}
	for _, r := range amountRoles {
		if code == "" {
			written, _ := table.SplitAmount(row.cells[r])
			code = written.Currency
		}
	}
	if code = cmp.Or(code, c.header.currency, c.options.Currency); code == "" {
		return Statement{}, faultAt(row.line, "the row has no currency: give --currency, or --column currency=HEADING")
	}
	currency, err := table.CurrencyOf(cmp.Or(table.CurrencyIn(code), code))
	if err != nil {
		return Statement{}, faultAt(row.line, "%v", err)
	}
	return Statement{Account: cmp.Or(row.cells[roleAccount], c.options.Account, c.header.account), Currency: currency}, nil
}

func (c *csvReader) visitRow(s Statement, row *csvRow, v Visitor) error {
	if err := refuseGarbled(row.line, row.cells[:]...); err != nil {
		return err
	}
	date, ok := parseDate(row.cells[roleDate], c.dateOrder)
	if !ok {
		return faultAt(row.line, "%s is not a date such as 2026-03-01, or one in the order %s (--date-order sets that)",
			table.Quote(row.cells[roleDate]), c.dateOrder)
	}
	amount, err := c.amount(row, s.Currency)
	if err != nil {
		return faultAt(row.line, "%v", err)
	}
	return v.Line(s, Line{
		Place: place(row.line), Date: date, Amount: amount,
		Pending: slices.Contains(unbookedWords, table.Fold(row.cells[roleStatus])),
		Detail: Detail{
			Reference: reference(row.cells[roleReference]), BankReference: reference(row.cells[roleID]),
			Counterparty: table.OneLine(row.cells[roleCounterparty]), Text: table.OneLine(row.cells[roleText]),
		},
	})
}

func (c *csvReader) amount(row *csvRow, currency money.Currency) (money.Amount, error) {
	var amounts [roleCount]money.Amount
	given := false
	for _, r := range amountRoles {
		if table.IsBlankAmount(row.cells[r]) {
			continue
		}
		var err error
		if amounts[r], err = c.cellAmount(row.cells[r], currency); err != nil {
			return money.Amount{}, err
		}
		given = true
	}
	debit, credit := amounts[roleDebit].Minor, amounts[roleCredit].Minor
	switch {
	case !given:
		return money.Amount{}, errors.New("the row has no amount")
	case c.header.has(roleDirection):
		return directed(amounts[roleAmount], row.cells[roleDirection])
	case c.header.has(roleAmount):
		return amounts[roleAmount], nil
	case debit != 0 && credit != 0:
		return money.Amount{}, errors.New("the row has both a debit and a credit")
	case debit < 0 && !c.debitsSigned:
		return money.Amount{}, fmt.Errorf("the debit %s has a minus and others have none, so it may be a debit or the reversal of one",
			table.Quote(row.cells[roleDebit]))
	}
	return money.Amount{Minor: credit - max(debit, -debit), Currency: currency}, nil
}

func directed(amount money.Amount, word string) (money.Amount, error) {
	switch sign := table.SignOf(word); {
	case sign == 0:
		return amount, fmt.Errorf("the direction %s is neither debit nor credit (--column direction= ignores the column)", table.Quote(word))
	case sign > 0 && amount.Minor < 0:
		return amount, fmt.Errorf("the amount is negative, but its direction is %s", table.Quote(word))
	default:
		return signed(amount, sign < 0 && amount.Minor > 0), nil
	}
}
