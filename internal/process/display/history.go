package display

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Event is one line of a process's history.
type Event struct {
	Time time.Time
	// Type is "start", "warning", "step", "screening", "wait", "decision", "ledger" or "end".
	Type string
	// What is in lower case. It holds no name and nothing that anyone typed, so a model may see it.
	What        string
	Who, Detail string
	// Item is set for a step or a wait, and Decision for a decision.
	Item     *pb.TimelineItem
	Decision *pb.Decision
	// notBefore is when the wait opened that a decision answers. One that came early keeps its time, and follows its wait.
	notBefore time.Time
}

// History puts all that is known of a process in the order in which it happened. Give a batch the items that were dropped from it.
func History(s *pb.Status, dropped ...*pb.Status) []Event {
	events := append([]Event{start(s)}, warnings(s)...)
	screened := hitsFoundAt(s)
	if screened < 0 {
		events = append(events, hits(s, s.GetStartedAt().AsTime())...)
	}
	answers := map[int][]Event{}
	for _, e := range decisions(s) {
		wait := WaitOf(s, e.Decision)
		if wait >= 0 {
			e.notBefore = s.GetTimeline()[wait].GetStartedAt().AsTime()
		}
		answers[wait] = append(answers[wait], e)
	}
	for i, item := range s.GetTimeline() {
		if events = append(events, stage(item)); i == screened {
			events = append(events, hits(s, item.GetStartedAt().AsTime())...)
		}
		events = append(events, answers[i]...)
	}
	events = slices.Concat(events, answers[-1], clearances(s))
	for _, item := range dropped {
		events = append(events, drops(item)...)
	}
	for _, e := range s.GetEntries() {
		events = append(events, Event{
			Time: e.GetTime().AsTime(), Type: "ledger", What: "ledger: " + process.Word(e.GetKind()),
			Detail: fmt.Sprintf("%s/%s: available %s, held %s", e.GetOrg(), e.GetAccount(), Amount(e.GetAvailableChange()), Amount(e.GetHeldChange())),
		})
	}
	events = append(events, endings(s)...)
	slices.SortStableFunc(events, func(a, b Event) int { return a.tookEffect().Compare(b.tookEffect()) })
	return events
}

func (e Event) tookEffect() time.Time {
	if e.Time.Before(e.notBefore) {
		return e.notBefore
	}
	return e.Time
}

// start tells what was asked for, as far as the summary does not.
func start(s *pb.Status) Event {
	var forgotten string
	if n := s.GetEarlier().GetItems(); n > 0 {
		forgotten = fmt.Sprintf("The first %d steps and waits are no longer shown.", n)
	}
	return Event{Time: s.GetStartedAt().AsTime(), Type: "start", What: "started", Who: process.StarterOf(s).String(), Detail: Joined(" · ",
		labelled("to ", PayeeAccount(s)), labelled("part of ", s.GetParent()), rowOf(s), s.GetBatch().GetName(),
		labelled("SHA-256 ", cmp.Or(s.GetBatch().GetFile(), s.GetReconciliation().GetFile())),
		labelled("the correction of ", Correction(s.GetCase().GetCorrection())), forgotten,
	)}
}

// PayeeAccount is the account that a process pays, or that a case is about. It is empty if there is none.
func PayeeAccount(s *pb.Status) string {
	to := s.GetPayment().GetBeneficiary()
	return cmp.Or(BankDetails(to), to.GetAccount(), s.GetCase().GetPayeeAccount())
}

func rowOf(s *pb.Status) string {
	if s.GetInBatch() == nil {
		return ""
	}
	return fmt.Sprintf("row %d (%s)", s.GetInBatch().GetRow(), s.GetInBatch().GetId())
}

func stage(item *pb.TimelineItem) Event {
	e := Event{Time: item.GetStartedAt().AsTime(), Type: "step", What: process.Word(item.GetStep()), Detail: item.GetName(), Item: item}
	if item.GetStep() == pb.Step_STEP_CUSTOM {
		e.What, e.Detail = item.GetName(), ""
	}
	if item.GetWaitId() != "" {
		e.Type, e.What = "wait", "wait for "+process.Word(item.GetWait())
	}
	if process.IsForFunds(item) {
		e.What, e.Detail = "wait for "+item.GetName(), ""
	}
	if Failed(item) {
		e.What += ": failed"
	}
	if item.GetLastError() != "" {
		e.Detail = item.GetLastError()
	}
	if item.GetLastError() != "" && item.GetAttempt() > 0 {
		e.Detail = fmt.Sprintf("Attempt %d: %s", item.GetAttempt(), e.Detail)
	}
	return e
}

// endings is how a process ended. A payment that came back had first been completed.
func endings(s *pb.Status) []Event {
	if !process.Ended(s) {
		return nil
	}
	events := []Event{{Time: s.GetEndedAt().AsTime(), Type: "end", What: State(s)}}
	returns := process.KindOf(s).Returns(s)
	for i, back := range returns {
		events[0].What = process.Word(pb.State_STATE_COMPLETED)
		if back.At == nil {
			events[0].Detail = Joined(" ", events[0].Detail, "Returned later: see "+string(back.ID)+".")
			continue
		}
		e := Event{Time: back.At.AsTime(), Type: "end", What: "partly returned", Detail: string(back.ID)}
		if i == len(returns)-1 {
			e.What = State(s)
		}
		events = append(events, e)
	}
	return events
}
