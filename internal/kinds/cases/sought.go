package cases

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Sought implements process.Kind.
func (Kind) Sought(s *pb.Status) process.Sought {
	c := s.GetCase()
	return process.Sought{Texts: []string{c.GetTitle(), c.GetAbout(), c.GetAboutReference(), c.GetPayeeAccount()}, Accounts: []string{c.GetAccount()}, Amount: c.GetCorrection().GetAmount()}
}
