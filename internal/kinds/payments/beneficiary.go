package payments

import (
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
	"github.com/sluice-gateway/sluice/internal/rails/bank"
)

func normaliseBeneficiary(b *pb.Beneficiary, problems *process.Problems) {
	const field = "payment.beneficiary"
	if b == nil {
		problems.Add(field, "is required")
		return
	}
	b.Name = problems.Name(field+".name", b.GetName())
	if b.GetBic() != "" {
		b.Bic = problems.Parsed(field+".bic", b.GetBic(), bank.ParseBIC)
	}
	b.Address = normaliseAddress(field+".address", b.GetAddress(), problems)
	switch american := b.GetRoutingNumber() != "" || b.GetAccountNumber() != ""; {
	case american == (b.GetIban() != ""):
		problems.Add(field+".iban", "give either an iban, or a routingNumber and an accountNumber")
	case american:
		b.RoutingNumber = problems.Parsed(field+".routingNumber", b.GetRoutingNumber(), bank.ParseRoutingNumber)
		b.AccountNumber = problems.Parsed(field+".accountNumber", b.GetAccountNumber(), bank.ParseAccountNumber)
	default:
		b.Iban = problems.Parsed(field+".iban", b.GetIban(), bank.ParseIBAN)
	}
}

// normaliseAddress has the lengths of ISO 20022's PostalAddress24. An empty address is none.
func normaliseAddress(field string, a *pb.Address, problems *process.Problems) *pb.Address {
	a = &pb.Address{
		Street: problems.Line(field+".street", a.GetStreet(), 70), Building: problems.Line(field+".building", a.GetBuilding(), 16),
		PostalCode: problems.Line(field+".postalCode", a.GetPostalCode(), 16), Town: problems.Line(field+".town", a.GetTown(), 35),
		Region: problems.Line(field+".region", a.GetRegion(), 35), Country: problems.Country(field+".country", a.GetCountry()),
	}
	if proto.Size(a) == 0 {
		return nil
	}
	if a.GetTown() == "" {
		problems.Add(field+".town", "is required in an address")
	}
	if a.GetCountry() == "" {
		problems.Add(field+".country", "is required in an address")
	}
	return a
}

// AccountPaid is the beneficiary's bank account, in one spelling. Banks pass over an account number's leading zeros.
func AccountPaid(b *pb.Beneficiary) string {
	if b.GetIban() != "" {
		return b.GetIban()
	}
	return b.GetRoutingNumber() + "/" + strings.TrimLeft(b.GetAccountNumber(), "0")
}

// Parties implements process.Kind.
func (Kind) Parties(s *pb.Status) []process.Party {
	to := s.GetPayment().GetBeneficiary()
	at := to.GetAddress()
	payee := process.Party{Account: AccountPaid(to)}
	payee.Add(process.Screenable{Field: "beneficiary.name", Sort: process.Name, Text: to.GetName(), Country: at.GetCountry()})
	payee.Add(process.Screenable{Field: "memo", Sort: process.Prose, Text: s.GetPayment().GetMemo()})
	payee.Add(process.Screenable{
		Field: "beneficiary.address", Sort: process.Prose, Text: display.Joined(", ", at.GetStreet(), at.GetBuilding(), at.GetTown(), at.GetRegion()),
	})
	payee.Add(process.Screenable{Field: "beneficiary.iban", Sort: process.Country, Text: bank.CountryOfIBAN(to.GetIban())})
	payee.Add(process.Screenable{Field: "beneficiary.bic", Sort: process.Country, Text: bank.CountryOfBIC(to.GetBic())})
	payee.Add(process.Screenable{Field: "beneficiary.address.country", Sort: process.Country, Text: at.GetCountry()})
	return []process.Party{payee}
}

// Review implements process.Kind.
func (Kind) Review(s *pb.Status) process.Findings {
	p := s.GetPayment()
	return process.Findings{Hits: p.GetHits(), ListVersion: p.GetListVersion(), Account: AccountPaid(p.GetBeneficiary())}
}
