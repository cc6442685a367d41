package payments

import (
	"cmp"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

var _ process.Mover = Kind{}

// EntryWords implements process.Mover.
func (Kind) EntryWords(s *pb.Status, e *pb.Entry) process.EntryWords {
	p := s.GetPayment()
	to := p.GetBeneficiary()
	words := process.EntryWords{
		Description:  display.Joined(" ", p.GetMemo(), p.GetCreditorReference()),
		Counterparty: cmp.Or(to.GetAccount(), to.GetName()), CounterpartyAccount: display.BankDetails(to),
	}
	switch {
	case e.GetKind() == pb.EntryKind_ENTRY_KIND_BLOCK:
		words.Description = display.Joined(": ", "Blocked, and not paid", words.Description)
	case e.GetAccount() == to.GetAccount():
		words.Counterparty = p.GetAccount()
	}
	return words
}
