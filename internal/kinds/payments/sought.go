package payments

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Sought implements process.Kind.
func (Kind) Sought(s *pb.Status) process.Sought {
	p := s.GetPayment()
	to := p.GetBeneficiary()
	texts := []string{to.GetName(), to.GetIban(), to.GetRoutingNumber(), to.GetAccountNumber(), p.GetMemo(), p.GetCreditorReference()}
	if code := to.GetSortCode(); len(code) == 6 {
		// People write it as 20-00-00.
		texts = append(texts, code, code[:2], code[2:4], code[4:])
	}
	return process.Sought{Texts: texts, Accounts: []string{p.GetAccount(), to.GetAccount()}, Amount: p.GetAmount()}
}
