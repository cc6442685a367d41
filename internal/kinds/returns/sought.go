package returns

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Sought implements process.Kind. The bank's own words are for staff alone.
func (Kind) Sought(s *pb.Status) process.Sought {
	back := s.GetReturn()
	return process.Sought{Texts: []string{back.GetPayment(), back.GetPaymentReference()}, Accounts: []string{back.GetAccount()}, Amount: back.GetAmount()}
}
