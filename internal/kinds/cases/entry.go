package cases

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

var _ process.Mover = Kind{}

// EntryWords implements process.Mover.
func (Kind) EntryWords(s *pb.Status, e *pb.Entry) process.EntryWords {
	made := s.GetCase().GetProposal()
	other := made.GetFrom()
	if other == e.GetOrg()+"/"+e.GetAccount() {
		other = made.GetTo()
	}
	return process.EntryWords{Description: display.Joined(": ", "Correction", s.GetCase().GetTitle()), Counterparty: other}
}
