package payins

import (
	"cmp"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

var _ process.Mover = Kind{}

// EntryWords implements process.Mover.
func (Kind) EntryWords(s *pb.Status, e *pb.Entry) process.EntryWords {
	in := s.GetPayIn()
	details := in.GetDetails()
	words := process.EntryWords{
		Description:  cmp.Or(strings.Join(details.GetRemittance(), " "), details.GetSenderReference()),
		Counterparty: in.GetSender().GetName(), CounterpartyAccount: senderIn(details).GetIban(),
	}
	if org := process.Org(e.GetOrg()); org != process.Platform && e.GetOrg() != s.GetOrg() {
		words.StandIn = process.KeyOf(Directed(s, process.AccountKey{Org: org, ID: process.AccountID(e.GetAccount())})).ID
	}
	return words
}
