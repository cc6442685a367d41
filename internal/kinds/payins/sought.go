package payins

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Sought implements process.Kind.
func (Kind) Sought(s *pb.Status) process.Sought {
	in := s.GetPayIn()
	texts := append([]string{in.GetSender().GetName(), in.GetTransferId(), in.GetDetails().GetSenderReference()}, in.GetDetails().GetRemittance()...)
	for _, party := range in.GetDetails().GetParties() {
		texts = append(texts, party.GetName(), party.GetIban())
	}
	return process.Sought{Texts: texts, Accounts: []string{in.GetAccount()}, Amount: in.GetAmount()}
}
