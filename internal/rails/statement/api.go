package statement

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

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
