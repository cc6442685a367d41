package statement

import (
	"cmp"
	"math/big"
	"regexp"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/table"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Day is the booking day, or empty if the entry has none.
func (l Line) Day() string {
	if l.Undated {
		return ""
	}
	return l.Date.Format(time.DateOnly)
}

// Whole is a line as one transfer, whatever parts it has.
func (l Line) Whole() Part { return Part{Amount: l.Amount, Detail: l.Detail} }

// Written gives a batch's parts, or else the whole line, as the bank wrote them.
func (l Line) Written() []Part {
	if len(l.Parts) == 0 {
		return []Part{l.Whole()}
	}
	return l.Parts
}

// Transfers gives what each of the written parts means, and after them the bank's charges as a fee of their own.
// It tells whether they make up the line's amount.
func (l Line) Transfers() (parts []Part, addUp bool) {
	fee := Part{Amount: money.Amount{Currency: l.Amount.Currency}, Detail: Detail{Fee: true, Reference: feeReference}}
	if len(l.Parts) > 0 {
		fee.Amount.Minor = -l.Charges
	}
	for _, part := range l.Written() {
		if part.Fee = part.Fee || part.Charges > 0 && part.Charges == -part.Amount.Minor; part.Fee {
			if named := cmp.Or(part.Order, quoted.FindString(strings.ToUpper(part.Reference))); named != "" {
				// It only quotes the payment that it is for.
				part.Reference, part.Text = feeReference, table.OneLine(named, part.Text)
			}
		} else {
			part.Amount.Minor, fee.Amount.Minor = part.Amount.Minor+part.Charges, fee.Amount.Minor-part.Charges
			if part.Reversal || cmp.Or(part.Amount.Minor, l.Amount.Minor) < 0 {
				part.Reference = cmp.Or(part.Order, part.Reference)
			}
		}
		parts = append(parts, part)
	}
	if fee.Amount.Minor != 0 {
		parts = append(parts, fee)
	}
	rest := big.NewInt(l.Amount.Minor)
	for _, part := range parts {
		if part.Amount.Currency != l.Amount.Currency {
			return parts, false
		}
		rest.Sub(rest, big.NewInt(part.Amount.Minor))
	}
	return parts, rest.Sign() == 0
}

// feeReference keeps a fee from being matched to some payment by its amount, as a line with no reference may be.
const feeReference = "CHARGES"

var quoted = regexp.MustCompile(process.ReferencePattern)

// orderIn returns the first id that has the form of Sluice's references. Some banks change its case.
func orderIn(ids ...string) string {
	for _, id := range ids {
		if id = strings.ToUpper(id); id != "" && quoted.FindString(id) == id {
			return id
		}
	}
	return ""
}
