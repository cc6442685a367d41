package display

import (
	"maps"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// FactsOf lists a process's details.
func FactsOf(s *pb.Status) (f process.Facts) {
	kind := process.KindOf(s)
	f.Put(process.Fact{Label: "Account", Value: kind.Account(s), Account: s.GetOrg() + "/" + kind.Account(s)})
	f.Link("Part of", s.GetParent(), s.GetOrg(), s.GetParent())
	f = append(f, kind.Facts(s)...)
	for _, key := range slices.Sorted(maps.Keys(s.GetMetadata())) {
		f.Add("Metadata", key+"="+s.GetMetadata()[key])
	}
	return f
}

// WhoMustAct says whom a process waits for.
func WhoMustAct(s *pb.Status) string {
	proposer := process.KindOf(s).Proposal(s).By
	switch wait := s.GetWait().GetKind(); {
	case process.Ended(s):
		return "Nobody: it has ended"
	case wait == pb.Wait_WAIT_UNSPECIFIED:
		return "Nobody: Sluice is working on it"
	case wait == pb.Wait_WAIT_APPROVAL && s.GetStartedByStaff():
		return "An operator other than " + s.GetStartedBy()
	case wait == pb.Wait_WAIT_APPROVAL && process.OperatorApproves(s):
		return "An operator"
	case wait == pb.Wait_WAIT_APPROVAL && s.GetPolicy().GetApprovals() > 1 && len(process.Approvers(s)) > 0:
		return "One more approver, neither " + s.GetStartedBy() + " nor " + process.Approvers(s)[0][0]
	case wait == pb.Wait_WAIT_APPROVAL && s.GetPolicy().GetApprovals() > 1:
		return "Two approvers, neither of them " + s.GetStartedBy()
	case wait == pb.Wait_WAIT_APPROVAL:
		return "An approver other than " + s.GetStartedBy()
	case process.AwaitsFunds(s):
		return "Someone who can put money into account " + process.KindOf(s).Account(s)
	case wait == pb.Wait_WAIT_SCHEDULE:
		return "Nobody: it waits for its time"
	case wait == pb.Wait_WAIT_COMPLIANCE && len(proposer) > 0:
		return "A compliance analyst other than " + proposer[0]
	case wait == pb.Wait_WAIT_COMPLIANCE:
		return "A compliance analyst"
	case wait == pb.Wait_WAIT_VERIFICATION:
		return "The identity partner"
	case wait == pb.Wait_WAIT_SETTLEMENT:
		return "The bank"
	case wait == pb.Wait_WAIT_INFORMATION:
		return "The applicant, with an answer"
	case len(proposer) > 0:
		return "An operator other than " + proposer[0]
	default:
		return "An operator"
	}
}
