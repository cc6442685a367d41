package onboardings

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Sought implements process.Kind.
func (Kind) Sought(s *pb.Status) process.Sought {
	o := s.GetOnboarding()
	names := []string{o.GetHolder().GetName()}
	for _, owner := range o.GetOwners() {
		names = append(names, owner.GetName())
	}
	return process.Sought{Texts: names, Accounts: []string{o.GetAccount()}}
}
