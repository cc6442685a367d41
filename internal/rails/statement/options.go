package statement

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"

	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// Check refuses options that no file could be read with. Its error is an Unreadable that names the flag.
func (o Options) Check() error {
	for name := range o.Columns {
		if !slices.Contains(roleNames[:], name) {
			return badFlag("--column", "%s is none of %s", table.Quote(name), strings.Join(roleNames[:], ", "))
		}
	}
	if o.DateOrder != "" && !slices.Contains(dateOrders, o.DateOrder) {
		return badFlag("--date-order", "%s is none of %s", table.Quote(o.DateOrder), strings.Join(dateOrders, ", "))
	}
	if o.Decimal != "" && !slices.Contains(decimalMarks, o.Decimal) {
		return badFlag("--decimal", "%s is neither a point nor a comma", table.Quote(o.Decimal))
	}
	if _, err := table.CurrencyOf(o.Currency); o.Currency != "" && err != nil {
		return badFlag("--currency", "%v", err)
	}
	if _, err := bounded.Encoding(o.Encoding); o.Encoding != "" && err != nil {
		return badFlag("--encoding", "%v", err)
	}
	return nil
}

func badFlag(flag, format string, args ...any) error {
	return Unreadable{Place: flag, Cause: fmt.Sprintf(format, args...)}
}
