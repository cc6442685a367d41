package console

import (
	"slices"
	"strings"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// action is a verdict in the words of the process that it decides.
type action struct {
	process.Offer
	process.Meaning
}

func actionsOf(s *pb.Status, caller process.Caller) (actions []action) {
	for _, offer := range caller.Offers(s, time.Now()) {
		a := action{offer, meaningOf(s, offer)}
		if what, ok := strings.CutPrefix(a.Label, "Reject "); ok && caller.Proposed(s) {
			a.Label = "Withdraw " + what
		}
		actions = append(actions, a)
	}
	return actions
}

func actionFor(actions []action, verdict pb.Verdict) (action, bool) {
	if i := slices.IndexFunc(actions, func(a action) bool { return a.Verdict == verdict }); i >= 0 {
		return actions[i], true
	}
	return action{}, false
}

func meaningOf(s *pb.Status, offer process.Offer) process.Meaning {
	switch offer.Verdict {
	case process.Approve:
		return process.KindOf(s).Choices(s).Approve
	case process.Reject:
		// The kind's words are for its open wait.
		if offer.WaitID == "" {
			return process.Meaning{Label: "Reject", Effect: stopped(s, "rejected")}
		}
		return process.KindOf(s).Choices(s).Reject
	case process.Cancel:
		if process.Carrier(s) != "" {
			return process.Meaning{Label: "Drop this row", Effect: stopped(s, "cancelled")}
		}
		return process.Meaning{Label: "Cancel " + process.TraitsOf(s).Word, Effect: stopped(s, "cancelled")}
	case process.Block:
		return process.Meaning{Label: "Block the money", Effect: "The payment ends, and the customer does not get the money back. Only two operators can move it."}
	case process.Ask:
		return process.Meaning{Label: "Ask the applicant"}
	case process.Answer:
		return process.Meaning{Label: "Send answer"}
	case process.Note:
		return process.Meaning{Label: "Add note"}
	case process.Propose:
		return process.Meaning{Label: "Propose correction"}
	default:
		return process.Meaning{Label: label(offer.Verdict)}
	}
}

// stopped is the effect of ending a process before its time.
func stopped(s *pb.Status, as string) string {
	switch {
	case process.Carrier(s) != "":
		return "It is not paid, and its money is released. The rest of the batch goes on."
	case process.TraitsOf(s).HoldsNothing:
		return "It ends as " + as + ", and starts no more payments. Any that it has started go on."
	default:
		return "It ends as " + as + ", and any held money is released."
	}
}
