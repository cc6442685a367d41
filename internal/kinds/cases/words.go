package cases

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// Summary implements process.Kind.
func (Kind) Summary(s *pb.Status) string { return s.GetCase().GetTitle() }

// Account implements process.Kind.
func (Kind) Account(s *pb.Status) string { return s.GetCase().GetAccount() }

const lifts = "The freezes from before this case was opened are lifted. A later freeze stays in force."

// Facts implements process.Kind.
func (Kind) Facts(s *pb.Status) (f process.Facts) {
	c := s.GetCase()
	f.Link("About", c.GetAbout(), s.GetOrg(), c.GetAboutReference())
	f.Add("Payee's account", c.GetPayeeAccount())
	if c.GetUnfreeze() && !process.Ended(s) {
		f.Add("If cleared", lifts)
	}
	for _, reference := range c.GetStillFrozenBy() {
		f.Link("Still frozen by", "The case "+reference, s.GetOrg(), reference)
	}
	f.Add("Correction", display.Correction(c.GetProposal()))
	f.Add("Proposed by", process.Person(c.GetProposedBy()).String())
	f.Add("Ledger refused", c.GetCorrectionRefused())
	return f
}

// Money implements process.Kind.
func (Kind) Money(s *pb.Status) string {
	if made := s.GetCase().GetProposal(); made != nil && s.GetState() == pb.State_STATE_COMPLETED {
		return display.Amount(made.GetAmount()) + " moved to " + made.GetTo()
	}
	if len(s.GetEntries()) > 0 {
		return "Moved by the correction on the timeline"
	}
	return process.NoMoney
}

// Conclusion implements process.Concluder.
func (Kind) Conclusion(s *pb.Status) process.Conclusion {
	switch c := s.GetCase(); {
	case s.GetReason() == pb.Reason_REASON_ACCOUNT_FROZEN:
		return process.Conclusion{Word: "closed", Detail: "account frozen", Achieved: true}
	case s.GetReason() == pb.Reason_REASON_COMPLIANCE_REJECTED:
		return process.Conclusion{Word: "closed", Detail: "hit confirmed", Achieved: true}
	case len(c.GetStillFrozenBy()) > 0:
		return process.Conclusion{Word: "closed", Detail: "account still frozen", FellShort: []pb.Step{pb.Step_STEP_UNFREEZE}}
	case c.GetCorrection() != nil && c.GetProposal() == nil && len(s.GetEntries()) == 0:
		return process.Conclusion{Word: "closed", Detail: "nothing corrected"}
	default:
		return process.Conclusion{}
	}
}

// Stages implements process.Kind.
func (Kind) Stages(*pb.Status) []process.Stage { return nil }

// Choices implements process.Kind.
func (Kind) Choices(s *pb.Status) process.Choices {
	freeze := process.Meaning{Label: "Freeze the account", Effect: "The account pays nothing until another case unfreezes it."}
	switch c, resolving := s.GetCase(), s.GetWait().GetKind() == pb.Wait_WAIT_RESOLUTION; {
	case !resolving && len(c.GetHits()) > 0:
		confirm := process.Meaning{Label: "Confirm the hit", Effect: "The case closes with the hit confirmed."}
		if c.GetAccount() != "" {
			confirm = freeze
		} else if c.GetPayeeAccount() != "" {
			confirm.Effect = "Every organisation's payments to this bank account will wait for compliance."
		}
		return process.Choices{Approve: process.Meaning{Label: "Clear", Effect: "The case closes, with the hit found false."}, Reject: confirm}
	case !resolving && c.GetUnfreeze():
		return process.Choices{Approve: process.Meaning{Label: "Clear and unfreeze", Effect: "The case closes. " + lifts}, Reject: freeze}
	case !resolving:
		return process.Choices{Approve: process.Meaning{Label: "Clear", Effect: "The case closes, and the account stays as it is."}, Reject: freeze}
	case c.GetProposal() != nil:
		return process.Choices{
			Approve: process.Meaning{Label: "Approve correction", Effect: "The ledger moves " + display.Correction(c.GetProposal()) + "."},
			Reject:  process.Meaning{Label: "Reject correction"},
		}
	default:
		return process.Choices{
			Approve: process.Meaning{Label: "Close case", Effect: "The case closes with nothing corrected."},
			Reject:  process.Meaning{Label: "Reject"},
		}
	}
}
