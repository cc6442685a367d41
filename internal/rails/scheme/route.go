package scheme

import (
	"cmp"
	"slices"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Bank is a partner that carries payments, as the config describes it.
type Bank struct {
	Name process.Partner
	// Currencies are those that it names. With AnyCurrency it also carries what no other bank does.
	Currencies  []money.Currency
	AnyCurrency bool
	Schemes     []Name
	// Lenient is a partner with an API that names no scheme. It is left to judge lengths and addresses itself.
	Lenient bool
	// Account is the platform's own there, if the config has it. LacksAddress says that the config has no address for that.
	Account      Account
	LacksAddress bool
	Letters      Letters
	// Zone and CutOffs are the bank's own, where the config gives them. A cut-off is a time of day.
	Zone    *time.Location
	CutOffs map[Name]time.Duration
}

// Banks are all that carry payments.
type Banks []Bank

// Named finds a bank. One that is not there has the schemes' usual days.
func (all Banks) Named(name process.Partner) Bank {
	if i := slices.IndexFunc(all, func(b Bank) bool { return b.Name == name }); i >= 0 {
		return all[i]
	}
	return Bank{Name: name}
}

func (b Bank) names(currency money.Currency) bool { return slices.Contains(b.Currencies, currency) }

// Carrying lists the banks that carry a currency: those that name it, and then those that take any.
func (all Banks) Carrying(currency money.Currency) Banks {
	return append(slices.DeleteFunc(slices.Clone(all), func(b Bank) bool { return !b.names(currency) }),
		slices.DeleteFunc(slices.Clone(all), func(b Bank) bool { return b.names(currency) || !b.AnyCurrency })...)
}

// Choose returns the first of some schemes that a bank carries and that fits, and that bank.
func (all Banks) Choose(among []Name, amount money.Amount, to Account) (Bank, Name, error) {
	banks := all.Carrying(amount.Currency)
	if len(banks) == 0 {
		return Bank{}, "", process.Invalid("payment.amount.currency", "no partner is configured to carry %s", amount.Currency)
	}
	var misfit error
	// A bank that names the currency comes before one that takes any, whatever the scheme.
	for _, named := range []bool{true, false} {
		for _, n := range among {
			i := slices.IndexFunc(banks, func(b Bank) bool { return b.names(amount.Currency) == named && slices.Contains(b.Schemes, n) })
			if i < 0 {
				continue
			}
			err := n.misfit(amount, to)
			if err == nil {
				return banks[i], n, nil
			}
			// Why the scheme of another currency does not fit would say nothing.
			if misfit == nil && cmp.Or(n.Currency(), amount.Currency) == amount.Currency {
				misfit = err
			}
		}
	}
	return Bank{}, "", cmp.Or(misfit, among[0].misfit(amount, to),
		process.Invalid("payment.scheme", "no partner is configured to carry %s by %s", amount.Currency, among[0]))
}

// Route implements process.Router.
func (all Banks) Route(p *pb.Payment, now time.Time) error {
	amount, payee := money.Of(p.GetAmount()), p.GetBeneficiary()
	to, among := Account{payee.GetIban(), payee.GetRoutingNumber(), payee.GetSortCode()}, All
	if asked := Of(p.GetScheme()); asked != "" {
		among = []Name{asked}
	}
	b, n, err := all.Choose(among, amount, to)
	if err == nil && (!b.Lenient || len(among) == 1) {
		err = b.check(n, p, to)
	}
	if err == nil {
		p.Rail, p.Scheme, p.ExecutionDate = string(b.Name), n.Proto(), b.Slot(n, amount.Currency, now).Day
	}
	return err
}

// check finds what the bank would refuse, or would have to cut short.
func (b Bank) check(n Name, p *pb.Payment, to Account) error {
	var problems process.Problems
	r, payee, at := schemes[n], p.GetBeneficiary(), p.GetBeneficiary().GetAddress()
	fits := func(field, text string, limit int) {
		problems.Check("payment."+field, b.Letters.Fit(text, limit, string(n)))
	}
	fits("beneficiary.name", payee.GetName(), r.name)
	remittance := p.GetMemo()
	if n == ACH {
		// They share an entry's one addendum.
		remittance = p.GetCreditorReference() + " " + remittance
	}
	fits("memo", remittance, r.memo)
	for _, part := range process.AddressParts(at) {
		fits("beneficiary.address."+part.Field, *part.Text, part.Limit)
	}
	if r.oneRemittance && p.GetMemo() != "" && p.GetCreditorReference() != "" {
		problems.Add("payment.memo", "does not go with a creditorReference: %s carries only one of them", n)
	}
	if r.needsAddresses(b.Account, to) {
		if at == nil {
			problems.Add("payment.beneficiary.address", "is required for this payment by %s, with at least a town and a country", n)
		}
		if b.LacksAddress {
			problems.Add("payment.scheme", "this payment by %s needs the sender's address, which the operator has not configured (partners.%s.files.debtor.address)", n, b.Name)
		}
	}
	return problems.Err()
}
