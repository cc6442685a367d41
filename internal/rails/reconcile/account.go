package reconcile

import (
	"regexp"
	"strings"

	"github.com/sluice-gateway/sluice/internal/process"
)

// Account is a bank account in capitals and digits, with a slash between its parts. It is empty if a file names none.
type Account string

var (
	punctuation = regexp.MustCompile(`[^\pL\pN/]`)
	iban        = regexp.MustCompile(`^[A-Z]{2}\d\d[A-Z0-9]{11,30}$`)
	// MT940 has "BANK/NUMBER", where the bank is a BIC or a national code. The currency may follow.
	accountParts = regexp.MustCompile(`^(?:([^/]*)/)?([^/]+?)(?:/?[A-Z]{3})?$`)
)

// AccountOf puts an account in its normal form.
func AccountOf(written string) Account {
	return Account(punctuation.ReplaceAllString(strings.ToUpper(process.Tidy(written, process.MaxName)), ""))
}

// is reports whether two spellings are of one account.
func (a Account) is(b Account) bool { return a == b || a.spells(b) || b.spells(a) }

func (a Account) spells(whole Account) bool {
	const shortestNumber = 5
	parts := accountParts.FindStringSubmatch(string(a))
	if parts == nil {
		return false
	}
	bank, number := parts[1], strings.TrimLeft(parts[2], "0")
	before, ends := strings.CutSuffix(string(whole), number)
	switch {
	case !ends || len(number) < shortestNumber || !strings.ContainsAny(number, "0123456789"):
		return false
	case strings.Trim(before, "0") == "":
		return true
	case !iban.MatchString(string(whole)):
		return false
	case bank != "" && strings.Trim(bank, "0123456789") == "":
		return strings.Contains(before, bank) && strings.HasSuffix(strings.TrimRight(before, "0"), strings.TrimRight(bank, "0"))
	}
	// With no bank code to go by, the number must be too long to be the end of another by chance.
	return len(number) >= 7
}

// SpeltAs reports whether a file's way of writing an account stands for this one.
func (a Account) SpeltAs(written string) bool { return written != "" && a.is(AccountOf(written)) }
