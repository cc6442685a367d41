package payments

import (
	"strings"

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
	given := 0
	for _, way := range []string{b.GetIban(), b.GetRoutingNumber(), b.GetSortCode(), b.GetAccount()} {
		given += min(1, len(way))
	}
	switch numbered := b.GetRoutingNumber() != "" || b.GetSortCode() != ""; {
	case given != 1 || b.GetAccountNumber() != "" && !numbered:
		problems.Add(field+".iban", "give either an iban, a routingNumber and an accountNumber, a sortCode and an accountNumber, or one of your own accounts")
	case b.GetRoutingNumber() != "":
		b.RoutingNumber = problems.Parsed(field+".routingNumber", b.GetRoutingNumber(), bank.ParseRoutingNumber)
		b.AccountNumber = problems.Parsed(field+".accountNumber", b.GetAccountNumber(), bank.ParseAccountNumber)
	case b.GetSortCode() != "":
		b.SortCode = problems.Parsed(field+".sortCode", b.GetSortCode(), bank.ParseSortCode)
		b.AccountNumber = problems.Parsed(field+".accountNumber", b.GetAccountNumber(), bank.ParseUKAccountNumber)
	case b.GetAccount() != "":
		problems.Check(field+".account", process.CheckName(b.GetAccount()))
	default:
		b.Iban = problems.Parsed(field+".iban", b.GetIban(), bank.ParseIBAN)
	}
	if b.GetAccount() == "" || b.GetName() != "" {
		b.Name = problems.Name(field+".name", b.GetName())
	}
	if b.GetAccountType() != pb.AccountType_ACCOUNT_TYPE_UNSPECIFIED && b.GetRoutingNumber() == "" {
		problems.Add(field+".accountType", "goes only with a routingNumber")
	}
	b.Bic = problems.Optional(field+".bic", b.GetBic(), bank.ParseBIC)
	b.Address = problems.Address(field+".address", b.GetAddress())
}

// AccountPaid is the beneficiary's bank account, in one spelling. Banks pass over an account number's leading zeros.
func AccountPaid(b *pb.Beneficiary) string {
	// A British account has two spellings.
	if sortCode, number := bank.UKAccountIn(b.GetIban()); sortCode != "" {
		b = &pb.Beneficiary{SortCode: sortCode, AccountNumber: number}
	}
	if b.GetAccountNumber() == "" {
		return b.GetIban()
	}
	return b.GetRoutingNumber() + b.GetSortCode() + "/" + strings.TrimLeft(b.GetAccountNumber(), "0")
}

// Parties implements process.Kind.
func (Kind) Parties(s *pb.Status) []process.Party {
	to := s.GetPayment().GetBeneficiary()
	if to.GetAccount() != "" {
		// The money stays with its owner.
		return nil
	}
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
