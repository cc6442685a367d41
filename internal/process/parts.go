package process

import (
	"strings"

	"golang.org/x/text/language"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Party checks a person or a company.
func (p *Problems) Party(field string, typed *pb.Party) *pb.Party {
	return &pb.Party{Name: p.Name(field+".name", typed.GetName()), Country: p.Country(field+".country", typed.GetCountry())}
}

// Country checks a code that may be empty.
func (p *Problems) Country(field, code string) string {
	if code = strings.TrimSpace(code); code == "" {
		return ""
	}
	region, err := language.ParseRegion(code)
	if err != nil || !region.IsCountry() {
		p.Add(field, "%.20q is not an ISO 3166 code such as GB", code)
	}
	return region.Canonicalize().String()
}

// Correction checks one that may be nil.
func (p *Problems) Correction(field string, c *pb.Correction) *pb.Correction {
	if c == nil {
		return nil
	}
	_, errFrom := ParseAccountKey(c.GetFrom())
	_, errTo := ParseAccountKey(c.GetTo())
	p.Check(field+".from", errFrom)
	if p.Check(field+".to", errTo) && c.GetFrom() == c.GetTo() {
		p.Add(field+".to", "is the same account as from")
	}
	return &pb.Correction{From: c.GetFrom(), To: c.GetTo(), Amount: p.Money(field+".amount", c.GetAmount())}
}

// InPlatform checks a request for a kind that belongs to no customer.
func (p *Problems) InPlatform(s *pb.Status) {
	if Org(s.GetOrg()) != Platform {
		p.Add("org", "must be %s for a %s", Platform, TraitsOf(s).Word)
	}
}
