package payins

import (
	"cmp"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// Summary implements process.Kind.
func (Kind) Summary(s *pb.Status) string {
	return display.Amount(s.GetPayIn().GetAmount()) + " from " + cmp.Or(s.GetPayIn().GetSender().GetName(), "an unnamed sender")
}

// Account implements process.Kind.
func (Kind) Account(*pb.Status) string { return "" }

// Facts implements process.Kind.
func (Kind) Facts(s *pb.Status) (f process.Facts) {
	in := s.GetPayIn()
	details := in.GetDetails()
	f.Add("Sender", display.Joined(", ", in.GetSender().GetName(), describe(senderIn(details))))
	for _, p := range details.GetParties() {
		if p != senderIn(details) {
			f.Add(label(p.GetRole()), describe(p))
		}
	}
	f.Add("Remittance", strings.Join(details.GetRemittance(), " "))
	f.Add("Sender's reference", details.GetSenderReference())
	for _, doubt := range details.GetDoubts() {
		f.Add("In doubt", display.Joined(": it may read ", display.FieldWords(doubt.GetField())+" "+doubt.GetWhy(), doubt.GetShown()))
	}
	f.Add("Addressed to", in.GetOrg()+"/"+in.GetAccount())
	f.Add("Transfer", strings.TrimSpace(in.GetRail()+" "+in.GetTransferId()))
	f.Add("May be the same as", in.GetResembles())
	f.Add("Directed from", in.GetDirectedFrom())
	return f
}

func describe(p *pb.PayInParty) string {
	return display.Joined(", ", p.GetName(), p.GetAddress(), p.GetCountry(), p.GetResidence(), p.GetIban(), p.GetBic())
}

// label makes "Ultimate debtor" of "ultimateDebtor".
func label(role string) string {
	words := display.FieldWords(cmp.Or(role, "party"))
	return strings.ToUpper(words[:1]) + words[1:]
}

// Money implements process.Kind.
func (Kind) Money(s *pb.Status) string {
	switch {
	case s.GetState() == pb.State_STATE_COMPLETED:
		return display.Amount(s.GetPayIn().GetAmount()) + " was credited"
	case !process.Ended(s) && s.GetReason() == pb.Reason_REASON_POSSIBLE_DUPLICATE:
		return "Not credited: it may be money that the bank has reported before"
	case !process.Ended(s):
		return "Received, and not credited yet"
	case s.GetReason() == pb.Reason_REASON_COMPLIANCE_REJECTED:
		return "Blocked, and credited to no customer"
	case s.GetReason() == pb.Reason_REASON_BOOKED_ELSEWHERE:
		return "Booked under another of the bank's reports"
	case s.GetReason() == pb.Reason_REASON_DIRECTED_ELSEWHERE:
		return "Given to an account of another organisation"
	default:
		return "Left in suspense"
	}
}

// Conclusion implements process.Concluder.
func (Kind) Conclusion(s *pb.Status) process.Conclusion {
	switch reason := s.GetReason(); reason {
	case pb.Reason_REASON_DIRECTED_ELSEWHERE, pb.Reason_REASON_BOOKED_ELSEWHERE:
		return process.Conclusion{Word: process.Word(reason), Achieved: true}
	case pb.Reason_REASON_LEFT_IN_SUSPENSE:
		return process.Conclusion{Word: process.Word(reason)}
	default:
		return process.Conclusion{}
	}
}

// Stages implements process.Kind.
func (Kind) Stages(*pb.Status) []process.Stage {
	return []process.Stage{{Step: pb.Step_STEP_SCREEN}, {Step: pb.Step_STEP_CREDIT}}
}

// Choices implements process.Kind.
func (Kind) Choices(s *pb.Status) process.Choices {
	switch {
	case s.GetReason() == pb.Reason_REASON_POSSIBLE_DUPLICATE:
		return process.Choices{
			Approve: process.Meaning{Label: "Approve: it is a second credit", Effect: "The money is booked. If it is the earlier credit after all, it counts twice."},
			Reject:  process.Meaning{Label: "Reject: it is the same money", Effect: "The pay-in ends, and nothing more is booked."},
		}
	case s.GetWait().GetKind() == pb.Wait_WAIT_RESOLUTION:
		return process.Choices{
			Approve: process.Meaning{Label: "Credit the account", Effect: "The money is credited to the account given, or else to the one it was addressed to."},
			Reject:  process.Meaning{Label: "Leave in suspense", Effect: "The pay-in ends, and only a correction can move its money."},
			Fields:  []process.Field{{Path: "account", Label: "Account to credit", Hint: "Such as demo/eur. Empty tries the original again."}},
		}
	default:
		return process.Choices{
			Approve: process.Meaning{Label: "Approve", Effect: "The money is credited to the customer."},
			Reject:  process.Meaning{Label: "Reject", Effect: "The money is blocked, and the customer does not get it."},
		}
	}
}

// Forms implements process.Kind.
func (Kind) Forms() []process.Form { return nil }
