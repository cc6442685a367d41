package console

import (
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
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
	if s.GetCancellable() && caller.MaySend(s, pb.Wait_WAIT_UNSPECIFIED, process.Cancel) {
		verdicts = append(verdicts, process.Cancel)
	}
	if process.TraitsOf(s).TakesNotes && !process.Ended(s) && caller.MaySend(s, pb.Wait_WAIT_UNSPECIFIED, process.Note) {
		verdicts = append(verdicts, process.Note)
	}
	for _, verdict := range verdicts {
		actions = append(actions, actionOf(s, verdict))
	}
	return actions
}

func actionOf(s *pb.Status, verdict pb.Verdict) action {
	switch choices := process.KindOf(s).Choices(s); verdict {
	case process.Approve:
		return action{verdict, choices.Approve.Label, choices.Approve.Effect}
	case process.Reject:
		return action{verdict, choices.Reject.Label, choices.Reject.Effect}
	case process.Cancel:
		if process.Carrier(s) != "" {
			return action{verdict, "Drop this row", "It is not paid, and its money is released. The rest of the batch goes on."}
		}
		effect := "It ends as cancelled, and any held money is released."
		if process.TraitsOf(s).HoldsNothing {
			effect = "It ends as cancelled, and starts no more payments. Any that it has started go on."
		}
		return action{verdict, "Cancel " + process.TraitsOf(s).Word, effect}
	case process.Block:
		return action{verdict, "Block the money", "The payment ends, and the customer does not get the money back. Only two operators can move it."}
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

func decisionFields(s *pb.Status, actions []action) (fields []field) {
	comment := field{Name: "comment", Label: "Comment", Type: "textarea"}
	resolving := s.GetWait().GetKind() == pb.Wait_WAIT_RESOLUTION
	if resolving || s.GetWait().GetKind() == pb.Wait_WAIT_SETTLEMENT {
		comment.Required, comment.Hint = true, "Say what you found. It stays in the audit trail."
	}
	for _, a := range actions {
		switch a.Verdict {
		case process.Answer:
			comment.Label = "Answer"
		case process.Ask:
			fields = append(fields, field{Name: "question", Label: "Question", Hint: "Only to ask. The applicant reads this, and never the comment."})
		case process.Propose:
			fields = append(fields, controls(process.CorrectionFields("correction"))...)
		case process.Approve:
			fields = append(fields, controls(process.KindOf(s).Choices(s).Fields)...)
			if s.GetWait().GetKind() == pb.Wait_WAIT_COMPLIANCE && len(process.OpenHits(s)) > 0 {
				comment.Hint = "An approval with a reason is remembered, and the same hit does not wait again."
				fields = append(fields, field{Name: "once", Label: "Clear this once, and do not remember it", Type: process.Checkbox})
			}
		}
	}
	return append(fields, comment)
}
