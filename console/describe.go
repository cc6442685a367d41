package console

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/display"
	"github.com/sluice-gateway/sluice/internal/process"
)

func stateOf(s *pb.Status) string { return capital(display.State(s)) }

func factsOf(s *pb.Status) display.Facts {
	f := display.FactsOf(s)
	f.Add("Id", s.GetId())
	f.Add("Reference", s.GetReference())
	f.Add("Started by", process.StarterOf(s).String())
	return f
}

func historyOf(s *pb.Status) []display.Event {
	events := display.History(s)
	for i := range events {
		events[i].What = capital(events[i].What)
	}
	return events
}

func whereIsTheMoney(s *pb.Status) string {
	p, done := s.GetPayment(), s.GetState() == pb.State_STATE_COMPLETED
	switch {
	case p != nil:
		return whereIsThePayment(s, p)
	case s.GetPayIn() != nil && done:
		return display.Amount(s.GetPayIn().GetAmount()) + " was credited"
	case s.GetPayIn() != nil && s.GetReason() == pb.Reason_REASON_COMPLIANCE_REJECTED:
		return "Blocked, and credited to no customer"
	case s.GetReason() == pb.Reason_REASON_BOOKED_ELSEWHERE:
		return "Booked under another report of the bank's"
	case s.GetReason() == pb.Reason_REASON_DIRECTED_ELSEWHERE:
		return "Given to an account outside this org"
	case s.GetReason() == pb.Reason_REASON_POSSIBLE_DUPLICATE:
		return "Not booked: the bank may have reported it before"
	case s.GetPayIn() != nil && process.Ended(s):
		return "Left in suspense"
	case s.GetPayIn() != nil:
		return "Received, and not credited yet"
	case s.GetReturn() != nil && done:
		return "Back from the bank, and booked"
	case s.GetReturn() != nil:
		return "Nothing has been credited"
	case s.GetCase().GetProposal() != nil && done:
		return display.Amount(s.GetCase().GetProposal().GetAmount()) + " moved to " + s.GetCase().GetProposal().GetTo()
	default:
		return "No money has moved"
	}
}

func whereIsThePayment(s *pb.Status, p *pb.Payment) string {
	held := display.Amount(p.GetAmount()) + " is held in account " + p.GetAccount()
	switch {
	case s.GetState() == pb.State_STATE_RETURNED:
		return display.Amount(p.GetReturnedAmount()) + " came back to account " + p.GetAccount()
	case process.Paid(s):
		return "Paid to " + p.GetBeneficiary().GetName()
	case len(s.GetEntries()) == 0:
		return "Still available in account " + p.GetAccount()
	case process.Ended(s):
		return "Released, and available in account " + p.GetAccount()
	case p.GetSettledAmount() != nil:
		return held + "; the bank moved " + display.Amount(p.GetSettledAmount())
	case reached(s, stage{step: pb.Step_STEP_SUBMIT}):
		return held + ", and may have left the bank"
	default:
		return held
	}
}

func whoMustAct(s *pb.Status) string {
	switch wait := s.GetWait().GetKind(); {
	case process.Ended(s):
		return "Nobody: it has ended"
	case wait == pb.Wait_WAIT_UNSPECIFIED:
		return "Nobody: Sluice is working on it"
	case wait == pb.Wait_WAIT_APPROVAL && s.GetWatcher() != nil:
		return "An operator"
	case wait == pb.Wait_WAIT_APPROVAL && s.GetPolicy().GetApprovals() > 1:
		return "Two approvers, neither of them " + s.GetStartedBy()
	case wait == pb.Wait_WAIT_APPROVAL:
		return "An approver other than " + s.GetStartedBy()
	case wait == pb.Wait_WAIT_COMPLIANCE:
		return "A compliance analyst"
	case wait == pb.Wait_WAIT_VERIFICATION:
		return "The identity partner"
	case wait == pb.Wait_WAIT_SETTLEMENT:
		return "The bank"
	case wait == pb.Wait_WAIT_INFORMATION:
		return "The applicant, with an answer"
	case len(process.Proposer(s)) > 0:
		return "An operator other than " + process.Proposer(s)[0]
	default:
		return "An operator"
	}
}
