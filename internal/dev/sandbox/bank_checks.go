package sandbox

import (
	"cmp"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/rails/bank"
)

// Reasons from ISO 20022's external code sets.
const (
	wrongAccount      = "AC01"
	wrongDebtor       = "AC02"
	accountClosed     = "AC04"
	wrongCurrency     = "AM03"
	wrongSum          = "AM10"
	wrongCount        = "AM18"
	noAddress         = "BE04"
	wrongDate         = "DT01"
	duplicateFile     = "DU01"
	duplicateTransfer = "DU04"
)

// fault is the reason to reject a whole file, or empty.
func (f pain001) fault(fresh bool, currency money.Currency) string {
	count, sum := 0, money.Amount{Currency: currency}
	for _, block := range f.Blocks {
		for _, t := range block.Transfers {
			if t.Amount.Currency != currency {
				return wrongCurrency
			} else if t.amount().Minor <= 0 {
				return wrongSum
			}
			count, sum.Minor = count+1, sum.Minor+t.amount().Minor
		}
	}
	switch stated, _ := currency.Parse(f.Sum); {
	case !fresh:
		return duplicateFile
	case count != f.Count || count == 0:
		return wrongCount
	case stated != sum:
		return wrongSum
	}
	return ""
}

func (b painBlock) fault(account string) string {
	switch _, err := time.Parse(time.DateOnly, b.Day); {
	case cmp.Or(b.IBAN, b.Number) != account:
		return wrongDebtor
	case err != nil:
		return wrongDate
	}
	return ""
}

func (t painTransfer) fault(fresh bool, serviceLevel string) string {
	_, badIBAN := bank.ParseIBAN(t.IBAN)
	_, badRouting := bank.ParseRoutingNumber(t.Routing)
	switch {
	case !fresh:
		return duplicateTransfer
	case badIBAN != nil && badRouting != nil:
		return wrongAccount
	case serviceLevel != "SEPA" && (t.Town == "" || t.Country == ""):
		return noAddress
	}
	return ""
}
