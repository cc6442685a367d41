package console

import (
	"cmp"
	"fmt"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// summary says in a line what a process is about.
func summary(s *pb.Status) string {
	switch p := s.GetProcess().(type) {
	case *pb.Status_Payment:
		return amount(p.Payment.GetAmount()) + " to " + p.Payment.GetBeneficiary().GetName()
	case *pb.Status_Onboarding:
		return p.Onboarding.GetCurrency() + " account for " + p.Onboarding.GetHolder().GetName()
	case *pb.Status_Case:
		return p.Case.GetTitle()
	case *pb.Status_PayIn:
		return amount(p.PayIn.GetAmount()) + " from " + cmp.Or(p.PayIn.GetSender().GetName(), "an unnamed sender")
	case *pb.Status_Return:
		return amount(p.Return.GetAmount()) + " back from " + p.Return.GetPayment()
	case *pb.Status_Reconciliation:
		return "Statement " + cmp.Or(p.Reconciliation.GetName(), s.GetId())
	case *pb.Status_Watcher:
		if severity := p.Watcher.GetSeverity(); severity != pb.Severity_SEVERITY_UNSPECIFIED {
			return "Watcher run: " + process.Word(severity)
		}
		return "Watcher run"
	default:
		return s.GetId()
	}
}

func stateOf(s *pb.Status) string {
	switch {
	case s.GetState() == pb.State_STATE_WAITING:
		return "Waiting for " + process.Word(s.GetWait().GetKind())
	case s.GetReason() != pb.Reason_REASON_UNSPECIFIED:
		return label(s.GetState()) + ": " + process.Word(s.GetReason())
	default:
		return label(s.GetState())
	}
}

func whereIsTheMoney(s *pb.Status) string {
	p, done := s.GetPayment(), s.GetState() == pb.State_STATE_COMPLETED
	switch {
	case p != nil:
		return whereIsThePayment(s, p)
	case s.GetPayIn() != nil && done:
		return amount(s.GetPayIn().GetAmount()) + " was credited"
	case s.GetPayIn() != nil && s.GetReason() == pb.Reason_REASON_COMPLIANCE_REJECTED:
		return "Blocked, and credited to no customer"
	case s.GetPayIn() != nil && process.Ended(s):
		return "Left in suspense"
	case s.GetPayIn() != nil:
		return "Received, and not credited yet"
	case s.GetReturn() != nil && done:
		return "Back from the bank, and booked"
	case s.GetReturn() != nil:
		return "Nothing has been credited"
	case s.GetCase().GetProposal() != nil && done:
		return amount(s.GetCase().GetProposal().GetAmount()) + " moved to " + s.GetCase().GetProposal().GetTo()
	default:
		return "No money has moved"
	}
}

func whereIsThePayment(s *pb.Status, p *pb.Payment) string {
	held := amount(p.GetAmount()) + " is held in account " + p.GetAccount()
	switch {
	case s.GetState() == pb.State_STATE_RETURNED:
		return amount(p.GetReturnedAmount()) + " came back to account " + p.GetAccount()
	case process.Paid(s):
		return "Paid to " + p.GetBeneficiary().GetName()
	case len(s.GetEntries()) == 0:
		return "Still available in account " + p.GetAccount()
	case process.Ended(s):
		return "Released, and available in account " + p.GetAccount()
	case p.GetSettledAmount() != nil:
		return held + "; the bank moved " + amount(p.GetSettledAmount())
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
	case len(s.GetCase().GetProposedBy()) > 0 && s.GetCase().GetProposal() != nil:
		return "An operator other than " + s.GetCase().GetProposedBy()[0]
	default:
		return "An operator"
	}
}

func correctionText(c *pb.Correction) string {
	if c == nil {
		return ""
	}
	return fmt.Sprintf("%s from %s to %s", amount(c.GetAmount()), c.GetFrom(), c.GetTo())
}

func partyText(p *pb.Party) string { return joined(", ", p.GetName(), p.GetCountry()) }

// joined leaves out what is empty.
func joined(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}
