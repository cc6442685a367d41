package statement

import (
	"cmp"
	"fmt"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

var (
	decimalMarks = []string{".", ","}
	amountRoles  = []role{roleAmount, roleDebit, roleCredit}
)

// cellAmount reads one cell, with its own sign.
func (c *csvReader) cellAmount(cell string, currency money.Currency) (money.Amount, error) {
	written, ok := table.SplitAmount(cell)
	digits, isDecimal := table.ParseDecimal(written.Number, c.mark)
	switch {
	case !ok || !isDecimal:
		return money.Amount{}, fmt.Errorf("%s is not an amount with %q as its decimal mark (--decimal sets that)", table.Quote(cell), c.mark)
	case cmp.Or(written.Currency, string(currency)) != string(currency):
		return money.Amount{}, fmt.Errorf("the amount %s is not in the row's currency, %s", table.Quote(cell), currency)
	case c.options.Decimal == "" && digits.MayBeThousands(currency):
		return money.Amount{}, fmt.Errorf("%s has more decimals than %s, and may mean thousands: correct it, or give --decimal", table.Quote(cell), currency)
	}
	amount, err := table.ExactAmount(currency, digits.Whole, digits.Fraction)
	return signed(amount, written.Negative), err
}
