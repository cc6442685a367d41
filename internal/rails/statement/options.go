package statement

import (
	"fmt"
	"slices"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// Options say what a file leaves open. Most are for CSV alone.
type Options struct {
	// Columns gives the heading of the "date", "amount", "debit", "credit", "direction", "currency",
	// "reference", "account", "text", "counterparty", "status" or "id" column, where it is not a usual one.
	// An empty heading says that there is no such column.
	Columns map[string]string
	// Currency and Account are for a file that has no such column.
	Currency, Account string
	// DateOrder is "dmy", "mdy" or "ymd", for dates that could be several.
	DateOrder string
	// Decimal is "." or ",", for amounts that could have either.
	Decimal string
	// Encoding is an IANA name, for a CSV, MT940 or BAI2 file that is not UTF-8.
	Encoding string
	// UnpackedBytes bounds the files of a zip together. Zero is bounded.StatementBytes.
	UnpackedBytes int64 `json:"-"`
}

// OptionsOf is a request's options in the readers' terms.
func OptionsOf(o *pb.ReadOptions) Options {
	return Options{
		Columns: o.GetColumns(), Currency: o.GetCurrency(), Account: o.GetAccount(),
		DateOrder: o.GetDateOrder(), Decimal: o.GetDecimal(), Encoding: o.GetEncoding(),
	}
}

// Proto is the options as a request has them.
func (o Options) Proto() *pb.ReadOptions {
	return &pb.ReadOptions{Columns: o.Columns, Currency: o.Currency, Account: o.Account, DateOrder: o.DateOrder, Decimal: o.Decimal, Encoding: o.Encoding}
}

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
