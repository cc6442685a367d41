package batches

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Brief implements process.Briefer.
func (Kind) Brief(s *pb.Status) process.Brief {
	return process.Brief{Memo: s.GetBatch().GetName(), Warnings: payments.Warnings(s, s.GetBatch().GetWarnings())}
}
