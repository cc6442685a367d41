package reconciliations

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Sought implements process.Kind.
func (Kind) Sought(s *pb.Status) process.Sought {
	return process.Sought{Texts: []string{s.GetReconciliation().GetName()}}
}
