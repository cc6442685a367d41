package batches

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Sought implements process.Kind. An amount finds its items.
func (Kind) Sought(s *pb.Status) process.Sought {
	return process.Sought{Texts: []string{s.GetBatch().GetName()}, Accounts: []string{s.GetBatch().GetAccount()}}
}
