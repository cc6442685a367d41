package returns

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

var _ process.Mover = Kind{}

// EntryWords implements process.Mover.
func (Kind) EntryWords(s *pb.Status, _ *pb.Entry) process.EntryWords {
	back := s.GetReturn()
	return process.EntryWords{Description: display.Joined(": ", "Return of "+back.GetPayment(), process.ReasonWords(back.GetBankReason()))}
}
