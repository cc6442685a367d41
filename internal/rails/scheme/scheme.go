// Package scheme knows what each payment scheme can carry and when it is open, and chooses a payment's route.
package scheme

import (
	"slices"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/bank"
)

// Name is a scheme as the config and partners spell it.
type Name string

// The schemes that banks carry.
const (
	SEPA          Name = "SEPA"
	SEPAInstant   Name = "SEPA_INSTANT"
	ACH           Name = "ACH"
	Wire          Name = "WIRE"
	UK            Name = "UK"
	International Name = "INTERNATIONAL"
)

// All lists the schemes, the cheapest first. That is the order in which one is chosen.
var All = []Name{SEPA, SEPAInstant, ACH, Wire, UK, International}

// Of is the name of the API's value. It is empty for none.
func Of(s pb.Scheme) Name {
	if s == pb.Scheme_SCHEME_UNSPECIFIED {
		return ""
	}
	return Name(strings.TrimPrefix(s.String(), "SCHEME_"))
}

// Proto is the scheme's form in the API.
func (n Name) Proto() pb.Scheme { return pb.Scheme(pb.Scheme_value["SCHEME_"+string(n)]) }

// Account is how a bank account is given: by one of these.
type Account struct{ IBAN, RoutingNumber, SortCode string }

// InSEPA reports whether it is an IBAN of one of SEPA's countries.
func (a Account) InSEPA() bool {
	return a.InEEA() || slices.Contains(sepaBeyondEEA, bank.CountryOfIBAN(a.IBAN))
}

// InEEA reports whether it is an IBAN of the European Economic Area, within which a transfer needs no addresses.
func (a Account) InEEA() bool { return slices.Contains(eea, bank.CountryOfIBAN(a.IBAN)) }

// These are SEPA's 41 countries since May 2025, and Gibraltar, which has its own IBANs:
// https://europeanwesternbalkans.com/2025/05/23/serbia-becomes-a-part-of-the-single-euro-payments-area-sepa/
var (
	eea           = strings.Fields(`AT BE BG CY CZ DE DK EE ES FI FR GR HR HU IE IS IT LI LT LU LV MT NL NO PL PT RO SE SI SK`)
	sepaBeyondEEA = strings.Fields(`AD AL CH GB GI MC MD ME MK RS SM VA`)
)

func (a Account) inUS() bool { return a.RoutingNumber != "" }

func (a Account) inUK() bool { return a.SortCode != "" || bank.CountryOfIBAN(a.IBAN) == "GB" }

// field is the one that says where the account is.
func (a Account) field() string {
	switch {
	case a.inUS():
		return "routingNumber"
	case a.SortCode != "":
		return "sortCode"
	default:
		return "iban"
	}
}

// rules are what a scheme can carry.
type rules struct {
	// currency is empty for any.
	currency money.Currency
	// reaches says which accounts it pays, and accounts says so in words.
	reaches  func(Account) bool
	accounts string
	// most is the largest amount, in minor units.
	most int64
	// name and memo are lengths, in characters.
	name, memo int
	// needsAddresses is for the beneficiary's and the debtor's.
	needsAddresses func(from, to Account) bool
	// oneRemittance is set if a transfer has a memo or a creditor's reference, and not both.
	// Between correspondents that is Swift's CBPR_Remittance_Mutually_Exclusive_FormalRule.
	oneRemittance bool
	days          days
}

func always(_, _ Account) bool { return true }
func never(_, _ Account) bool  { return false }

// MaxSEPAName is the length of any name in a SEPA transfer.
const MaxSEPAName = 70

var sepa = rules{
	currency: "EUR", reaches: Account.InSEPA, accounts: "an iban of a SEPA country", most: 999_999_999_99, name: MaxSEPAName, memo: 140, oneRemittance: true,
	needsAddresses: func(from, to Account) bool { return !to.InEEA() || from.IBAN != "" && !from.InEEA() },
}

var schemes = map[Name]rules{
	SEPA:        sepa.on(targetDays),
	SEPAInstant: sepa.on(everyDay),
	ACH:         {currency: "USD", reaches: Account.inUS, accounts: "a routingNumber", most: 99_999_999_99, name: 22, memo: 80, needsAddresses: never, days: achDays},
	Wire:        {currency: "USD", reaches: Account.inUS, accounts: "a routingNumber", most: 9_999_999_999_99, name: 140, memo: 140, needsAddresses: always, oneRemittance: true, days: fedwireDays},
	// The limit: https://newseventsinsights.wearepay.uk/media-centre/press-releases/1-million-faster-payments-now-possible
	UK: {currency: "GBP", reaches: Account.inUK, accounts: "a sortCode or a GB iban", most: 1_000_000_00, name: 40, memo: 140, needsAddresses: never, days: ukDays},
	International: {
		reaches: func(Account) bool { return true }, most: money.MaxMinor, name: 140, memo: 140, needsAddresses: always, oneRemittance: true, days: correspondentDays,
	},
}

func (r rules) on(d days) rules {
	r.days = d
	return r
}

// Currency is the one that the scheme carries, or empty for any.
func (n Name) Currency() money.Currency { return schemes[n].currency }

// Reaches reports whether the scheme pays such an account, or is open to it.
func (n Name) Reaches(a Account) bool { return schemes[n].reaches(a) }

// misfit says why a scheme cannot carry an amount to an account, or is nil.
func (n Name) misfit(amount money.Amount, to Account) error {
	switch r := schemes[n]; {
	case to.inUS() && amount.Currency != "USD", to.SortCode != "" && amount.Currency != "GBP":
		return process.Invalid("payment.beneficiary."+to.field(), "cannot be paid in %s: give an iban", amount.Currency)
	case r.currency != "" && r.currency != amount.Currency:
		return process.Invalid("payment.amount.currency", "is %s, and %s carries only %s", amount.Currency, n, r.currency)
	case !r.reaches(to):
		return process.Invalid("payment.beneficiary."+to.field(), "cannot be paid by %s, which needs %s", n, r.accounts)
	case amount.Minor > r.most:
		return process.Invalid("payment.amount.value", "is more than %s carries, which is %s", n, money.Amount{Minor: r.most, Currency: amount.Currency})
	default:
		return nil
	}
}
