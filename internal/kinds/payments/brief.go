package payments

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Brief implements process.Briefer.
func (Kind) Brief(s *pb.Status) process.Brief {
	return process.Brief{Memo: s.GetPayment().GetMemo(), Warnings: Warnings(s, s.GetPayment().GetWarnings())}
}

// Warnings puts those of a payment or a batch into words.
func Warnings(s *pb.Status, warnings []pb.Warning) (words []string) {
	for _, warning := range warnings {
		words = append(words, WarningWords(s, warning))
	}
	return words
}
