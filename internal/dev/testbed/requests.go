package testbed

import (
	"hash/crc32"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/load"
)

// CaseOf starts a case.
func CaseOf(id string, c *pb.Case) *pb.StartRequest {
	c.Title = "Many small payments"
	return &pb.StartRequest{Id: id, Process: &pb.StartRequest_Case{Case: c}}
}

// Application asks for a GBP account with the same id as the process.
func Application(id, holder string, owners ...string) *pb.StartRequest {
	o := &pb.Onboarding{Account: id, Currency: "GBP", Holder: &pb.Party{Name: holder, Country: "GB"}}
	for _, owner := range owners {
		o.Owners = append(o.Owners, &pb.Party{Name: owner})
	}
	return &pb.StartRequest{Id: id, Process: &pb.StartRequest_Onboarding{Onboarding: o}}
}

// ExpiresIn makes a payment wait this long for approval.
func ExpiresIn(d time.Duration) func(*pb.Payment) {
	return func(p *pb.Payment) { p.RequireApproval, p.ApprovalTimeout = true, durationpb.New(d) }
}

// Payment is 100 EUR that needs no approval, with changes.
func Payment(changes ...func(*pb.Payment)) *pb.Payment {
	p := &pb.Payment{
		Account: "eur", Amount: &pb.Money{Value: "100.00", Currency: "EUR"},
		Beneficiary: &pb.Beneficiary{Name: "Ada Tiles GmbH", Iban: "DE89370400440532013000"},
	}
	for _, change := range changes {
		change(p)
	}
	return p
}

// NeedsApproval makes a payment wait for a second person.
func NeedsApproval(p *pb.Payment) { p.RequireApproval = true }

// Sanctioned gives a payment a payee who is on the sandbox's list. The account is its own, since a hit stays on that.
func Sanctioned(p *pb.Payment) {
	p.Beneficiary.Name, p.Beneficiary.Iban = "Sanctioned Trading Ltd", "FR1420041010050500013M02606"
}

// ToAccountOf pays a bank account that is made from a word, and so shares no hit with another word's.
func ToAccountOf(word string) func(*pb.Payment) {
	return func(p *pb.Payment) { p.Beneficiary.Iban = load.GermanIBAN(1, uint64(crc32.ChecksumIEEE([]byte(word)))) }
}

// Memo sets a payment's memo, by which the sandbox partner chooses what to do.
func Memo(text string) func(*pb.Payment) { return func(p *pb.Payment) { p.Memo = text } }

// Amount sets a payment's value.
func Amount(value string) func(*pb.Payment) { return func(p *pb.Payment) { p.Amount.Value = value } }

// VerdictOn addresses the open wait by its id, as an operator must.
func VerdictOn(s *pb.Status, verdict pb.Verdict) *pb.DecideRequest {
	return &pb.DecideRequest{Id: s.GetId(), Wait: s.GetWait().GetKind(), WaitId: s.GetWait().GetId(), Verdict: verdict, Comment: "asked the bank"}
}
