package display

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Event is one line of a process's history.
type Event struct {
	Time time.Time
	// Type is "start", "step", "wait", "decision", "ledger" or "end".
	Type string
	// What is in lower case. It holds no name and nothing that anyone typed, so a model may see it.
	What        string
	Who, Detail string
	// Item is set for a step or a wait.
	Item *pb.TimelineItem
}

// History puts steps, waits, decisions and movements in the order in which they happened.
func History(s *pb.Status) []Event {
	events := []Event{{Time: s.GetStartedAt().AsTime(), Type: "start", What: "started", Who: process.StarterOf(s).String()}}
	if dropped := s.GetEarlier().GetItems(); dropped > 0 {
		events[0].Detail = fmt.Sprintf("The first %d steps and waits are no longer shown.", dropped)
	}
	for _, item := range s.GetTimeline() {
		e := Event{Time: item.GetStartedAt().AsTime(), Type: "step", What: process.Word(item.GetStep()), Detail: item.GetName(), Item: item}
		if item.GetStep() == pb.Step_STEP_CUSTOM {
			e.What, e.Detail = item.GetName(), ""
		}
		if item.GetWaitId() != "" {
			e.Type, e.What = "wait", "wait for "+process.Word(item.GetWait())
		}
		if item.GetLastError() != "" {
			e.Detail = item.GetLastError()
		}
		if item.GetLastError() != "" && item.GetAttempt() > 0 {
			e.Detail = fmt.Sprintf("Attempt %d: %s", item.GetAttempt(), e.Detail)
		}
		events = append(events, e)
	}
	for _, d := range s.GetDecisions() {
		events = append(events, decisionEvent(d))
	}
	for _, e := range s.GetEntries() {
		events = append(events, Event{
			Time: e.GetTime().AsTime(), Type: "ledger", What: "ledger: " + process.Word(e.GetKind()),
			Detail: fmt.Sprintf("%s/%s: available %s, held %s", e.GetOrg(), e.GetAccount(), Amount(e.GetAvailableChange()), Amount(e.GetHeldChange())),
		})
	}
	events = append(events, endings(s)...)
	slices.SortStableFunc(events, func(a, b Event) int { return a.Time.Compare(b.Time) })
	return events
}

// endings is how a process ended. A payment that came back had first been completed.
func endings(s *pb.Status) []Event {
	if !process.Ended(s) {
		return nil
	}
	events := []Event{{Time: s.GetEndedAt().AsTime(), Type: "end", What: State(s)}}
	for _, back := range process.KindOf(s).Returns(s) {
		events[0].What = process.Word(pb.State_STATE_COMPLETED)
		if back.At == nil {
			events[0].Detail = Joined(" ", events[0].Detail, "Returned later: see "+string(back.ID)+".")
		} else {
			events = append(events, Event{Time: back.At.AsTime(), Type: "end", What: process.Word(pb.State_STATE_RETURNED), Detail: string(back.ID)})
		}
	}
	return events
}

var pastTense = map[pb.Verdict]string{
	process.Approve: "approved", process.Reject: "rejected", process.Retry: "retried", process.Cancel: "cancelled",
	pb.Verdict_VERDICT_REVIEW: "referred", process.Block: "blocked", process.Ask: "question asked", process.Answer: "answered", process.Propose: "correction proposed",
}

func decisionEvent(d *pb.Decision) Event {
	what := cmp.Or(pastTense[d.GetVerdict()], process.Word(d.GetVerdict()))
	if d.GetWait() == pb.Wait_WAIT_SETTLEMENT {
		what = strings.NewReplacer("approved", "settled", "rejected", "declined").Replace(what)
	}
	if d.GetWait() != pb.Wait_WAIT_UNSPECIFIED {
		what = process.Word(d.GetWait()) + ": " + what
	}
	if d.GetOutcome() != process.Applied {
		what += " (" + process.Word(d.GetOutcome()) + ")"
	}
	return Event{
		Time: d.GetTime().AsTime(), Type: "decision", What: what, Who: process.PersonOf(d.GetActor()).String(),
		Detail: Joined(" · ", d.GetRefusal().GetMessage(), d.GetComment(), d.GetQuestion(), d.GetAccount(), Correction(d.GetCorrection()), Amount(d.GetAmount())),
	}
}
