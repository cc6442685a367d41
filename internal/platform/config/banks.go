package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/bank"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

// Banks lists the partners that carry payments.
func (c Config) Banks() scheme.Banks { return c.banks(new(process.Problems)) }

func (c Config) banks(problems *process.Problems) (all scheme.Banks) {
	type route struct {
		currency money.Currency
		scheme   scheme.Name
	}
	taken := map[route]process.Partner{}
	for _, name := range slices.Sorted(maps.Keys(c.Partners)) {
		field := "partners." + string(name)
		if len(c.Partners[name].Currencies) == 0 {
			continue
		}
		b := c.Partners[name].bank(problems, field)
		b.Name = name
		currencies := b.Currencies
		if b.AnyCurrency {
			currencies = append(slices.Clone(currencies), anyCurrency)
		}
		for _, currency := range currencies {
			own := slices.DeleteFunc(slices.Clone(b.Schemes), func(n scheme.Name) bool {
				return currency != anyCurrency && cmp.Or(n.Currency(), currency) != currency
			})
			if len(own) == 0 {
				problems.Add(field+".currencies", "none of the partner's schemes carries %s", currency)
			}
			for _, n := range own {
				if other := taken[route{currency, n}]; other != "" {
					problems.Add(field+".currencies", "%s is already carried by %s, as %s; give each its own schemes", currency, other, n)
					break
				}
				taken[route{currency, n}] = name
			}
		}
		all = append(all, b)
	}
	return all
}

const anyCurrency money.Currency = "*"

func (p Partner) bank(problems *process.Problems, field string) scheme.Bank {
	b := scheme.Bank{Lenient: p.Files == nil && len(p.Schemes) == 0, CutOffs: map[scheme.Name]time.Duration{}}
	for _, code := range p.Currencies {
		if code == string(anyCurrency) {
			b.AnyCurrency = true
		} else if currency, err := money.ParseCurrency(code); problems.Check(field+".currencies", err) {
			b.Currencies = append(b.Currencies, currency)
		}
	}
	possible := scheme.All
	if p.Files != nil {
		b.Account, b.LacksAddress, b.Letters = p.Files.Debtor.At(), p.Files.Debtor.Address == rail.Address{}, p.Files.Letters()
		possible = p.Files.schemes()
	}
	for _, written := range p.Schemes {
		if n := schemeNamed(problems, field+".schemes", written); n != "" && !slices.Contains(possible, n) {
			problems.Add(field+".schemes", "%s does not go with this format and debtor, which can have %v", n, possible)
		} else if n != "" {
			b.Schemes = append(b.Schemes, n)
		}
	}
	if len(p.Schemes) == 0 {
		// A bank that takes files takes instant payments only by agreement.
		b.Schemes = slices.DeleteFunc(slices.Clone(possible), func(n scheme.Name) bool { return n == scheme.SEPAInstant && p.Files != nil })
	}
	if p.TimeZone != "" {
		var err error
		b.Zone, err = zoneNamed(p.TimeZone)
		problems.Check(field+".timeZone", err)
	}
	for written, clock := range p.CutOffs {
		at, err := time.Parse("15:04", clock)
		sinceMidnight := time.Duration(at.Hour())*time.Hour + time.Duration(at.Minute())*time.Minute
		if b.CutOffs[schemeNamed(problems, field+".cutOffs", written)] = sinceMidnight; err != nil || sinceMidnight == 0 {
			problems.Add(field+".cutOffs."+string(written), `must be a time of day from "00:01" to "23:59"`)
		}
	}
	return b
}

// MaxNACHAName is the room for the debtor's name in a file's header.
const MaxNACHAName = 23

// checkDebtorFits refuses a name or an address that the partner's files would cut short or lose.
func (p Partner) checkDebtorFits(problems *process.Problems, field string) {
	b, debtor := p.bank(new(process.Problems), ""), p.Files.Debtor
	bySEPA := slices.Contains(b.Schemes, scheme.SEPA) || slices.Contains(b.Schemes, scheme.SEPAInstant)
	limit, carrier := process.MaxName, "a pain.001"
	switch {
	case p.Files.Format == NACHA:
		problems.Check(field+".name", b.Letters.Fit(debtor.Name, MaxNACHAName, "a NACHA file"))
		return // It has no address.
	case bySEPA && (b.AnyCurrency || slices.Contains(b.Currencies, scheme.SEPA.Currency())):
		limit, carrier = scheme.MaxSEPAName, "SEPA"
	}
	problems.Check(field+".name", b.Letters.Fit(debtor.Name, limit, carrier))
	for _, part := range process.AddressParts(debtor.address()) {
		problems.Check(field+".address."+part.Field, b.Letters.Fit(*part.Text, part.Limit, "a pain.001"))
	}
}

// zoneNamed takes a name such as Europe/Berlin, or a fixed offset from UTC.
func zoneNamed(written string) (*time.Location, error) {
	for _, layout := range []string{"-07:00", "-07:00:00"} {
		if at, err := time.Parse(layout, written); err == nil {
			_, offset := at.Zone()
			return time.FixedZone(written, offset), nil
		}
	}
	return time.LoadLocation(written)
}

func schemeNamed(problems *process.Problems, field string, written scheme.Name) scheme.Name {
	if n := scheme.Name(strings.TrimPrefix(strings.ToUpper(string(written)), "SCHEME_")); slices.Contains(scheme.All, n) {
		return n
	}
	problems.Add(field, "%.30q is none of %v", written, scheme.All)
	return ""
}

// schemes are those that such files can order from the debtor's account.
func (f Files) schemes() []scheme.Name {
	if f.Format == NACHA {
		return []scheme.Name{scheme.ACH}
	}
	at := f.Debtor.At()
	american := at.IBAN == "" && bank.CountryOfBIC(f.Debtor.BIC) == "US"
	return slices.DeleteFunc(slices.Clone(scheme.All), func(n scheme.Name) bool { return !n.Reaches(at) && (!american || n.Currency() != "USD") })
}
