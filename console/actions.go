package console

import (
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/display"
	"github.com/sluice-gateway/sluice/internal/process"
)

// action is a verdict in the words of the process that it decides.
type action struct {
	Verdict pb.Verdict
	Label   string
	// Effect is set for what cannot be undone, and must be confirmed.
	Effect string
}

func actionsOf(s *pb.Status, caller process.Caller) (actions []action) {
	verdicts := slices.Clone(s.GetWait().GetAllowedVerdicts())
	if s.GetCancellable() && caller.MaySend(s.GetKind(), pb.Wait_WAIT_UNSPECIFIED, process.Cancel) {
		verdicts = append(verdicts, process.Cancel)
	}
	if s.GetCase() != nil && !process.Ended(s) && caller.MaySend(s.GetKind(), pb.Wait_WAIT_UNSPECIFIED, process.Note) {
		verdicts = append(verdicts, process.Note)
	}
	for _, verdict := range verdicts {
		actions = append(actions, actionOf(s, verdict))
	}
	return actions
}

func actionOf(s *pb.Status, verdict pb.Verdict) action {
	switch approve, reject := meanings(s); verdict {
	case process.Approve:
		return action{verdict, approve[0], approve[1]}
	case process.Reject:
		return action{verdict, reject[0], reject[1]}
	case process.Cancel:
		return action{verdict, "Cancel " + process.Word(s.GetKind()), "It ends as cancelled, and any held money is released."}
	case process.Ask:
		return action{Verdict: verdict, Label: "Ask the applicant"}
	case process.Answer:
		return action{Verdict: verdict, Label: "Send answer"}
	case process.Note:
		return action{Verdict: verdict, Label: "Add note"}
	case process.Propose:
		return action{Verdict: verdict, Label: "Propose correction"}
	default:
		return action{Verdict: verdict, Label: label(verdict)}
	}
}

// meaning is a button's label, and the effect to confirm.
type meaning [2]string

func meanings(s *pb.Status) (approve, reject meaning) {
	wait, c := s.GetWait().GetKind(), s.GetCase()
	resolving := wait == pb.Wait_WAIT_RESOLUTION
	switch {
	case s.GetPayment() != nil && (resolving || wait == pb.Wait_WAIT_SETTLEMENT):
		return meaning{"Approve: the money left", "The payment is recorded as paid, and the held money leaves the account."},
			meaning{"Reject: the money did not leave", "Sluice calls the transfer back. Unless it is certain never to have left, a second operator must agree. " +
				"The held money is then released, and if the bank did pay, the customer can spend it a second time."}
	case s.GetPayment() != nil:
		return meaning{"Approve", "The payment goes on. Once it is sent to the bank, it cannot be called back."},
			meaning{"Reject", "The payment ends as rejected, and the held money is released."}
	case s.GetReason() == pb.Reason_REASON_POSSIBLE_DUPLICATE:
		return meaning{"Approve: it is a second credit", "The money is booked. If it is the earlier credit after all, it counts twice."},
			meaning{"Reject: it is the same money", "The pay-in ends, and nothing is booked."}
	case s.GetPayIn() != nil && resolving:
		return meaning{"Credit the account", "The money is credited to the account given, or else to the one it was addressed to."},
			meaning{"Leave in suspense", "The pay-in ends, and only a correction can move its money."}
	case s.GetPayIn() != nil:
		return meaning{"Approve", "The money is credited to the customer."}, meaning{"Reject", "The money is blocked, and the customer does not get it."}
	case s.GetReturn() != nil:
		return meaning{"Approve: the money came back", "The customer gets what fits the payment, and the rest goes to suspense."},
			meaning{"Reject: nothing came back", "The return ends, and nothing is credited."}
	case c != nil && !resolving:
		approve = meaning{"Clear", "The case closes, and the account stays as it is."}
		if c.GetUnfreeze() {
			approve = meaning{"Clear and unfreeze", "The case closes, and the account can pay again."}
		}
		return approve, meaning{"Freeze the account", "The account pays nothing until another case unfreezes it."}
	case c.GetProposal() != nil:
		return meaning{"Approve correction", "The ledger moves " + display.Correction(c.GetProposal()) + "."}, meaning{"Reject correction"}
	case c != nil:
		return meaning{"Close case", "The case closes with nothing corrected."}, meaning{"Reject"}
	case s.GetReconciliation() != nil:
		return meaning{"Resolve breaks", "The breaks given, or else all that are open, are marked as resolved. No money moves."}, meaning{"Reject"}
	case s.GetWatcher() != nil:
		return meaning{"Approve", "The alert is posted."}, meaning{"Reject", "The run ends, and no alert is posted."}
	default:
		return meaning{"Approve", "The onboarding goes on, and may open the account."}, meaning{"Reject", "The onboarding ends, and no account is opened."}
	}
}

func decisionFields(s *pb.Status, actions []action) (fields []field) {
	comment := field{Name: "comment", Label: "Comment", Type: "textarea"}
	resolving := s.GetWait().GetKind() == pb.Wait_WAIT_RESOLUTION
	if resolving || s.GetWait().GetKind() == pb.Wait_WAIT_SETTLEMENT {
		comment.Required, comment.Hint = true, "Say what you found. It stays in the audit trail."
	}
	for _, a := range actions {
		switch {
		case a.Verdict == process.Answer:
			comment.Label = "Answer"
		case a.Verdict == process.Ask:
			fields = append(fields, field{Name: "question", Label: "Question", Hint: "Only to ask. The applicant reads this, and never the comment."})
		case a.Verdict == process.Propose:
			fields = append(fields, correctionFields("correction")...)
		case a.Verdict == process.Approve && resolving && s.GetPayIn() != nil:
			fields = append(fields, field{Name: "account", Label: "Account to credit", Hint: "Such as demo/eur. Empty tries the original again."})
		case a.Verdict == process.Approve && s.GetReconciliation() != nil:
			fields = append(fields, field{Name: "breaks", Label: "Break numbers", Hint: "Such as 7, 9. Empty resolves all that are open."})
		}
	}
	return append(fields, comment)
}
