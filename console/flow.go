package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// stage is a step or a wait.
type stage struct {
	step pb.Step
	wait pb.Wait
}

func stageOf(item *pb.TimelineItem) stage { return stage{item.GetStep(), item.GetWait()} }

func (s stage) String() string {
	if s.wait != pb.Wait_WAIT_UNSPECIFIED {
		return label(s.wait)
	}
	return label(s.step)
}

func reached(s *pb.Status, at stage) bool {
	return slices.ContainsFunc(s.GetTimeline(), func(item *pb.TimelineItem) bool { return stageOf(item) == at })
}

// usual is how each kind goes when nothing is wrong. It only draws what is still to come.
var usual = map[pb.Kind][]stage{
	pb.Kind_KIND_PAYMENT: {
		{step: pb.Step_STEP_RESERVE}, {wait: pb.Wait_WAIT_APPROVAL}, {step: pb.Step_STEP_SCREEN},
		{step: pb.Step_STEP_SUBMIT}, {wait: pb.Wait_WAIT_SETTLEMENT}, {step: pb.Step_STEP_RECORD},
	},
	pb.Kind_KIND_ONBOARDING:     {{step: pb.Step_STEP_VERIFY}, {wait: pb.Wait_WAIT_VERIFICATION}, {step: pb.Step_STEP_SCREEN}, {step: pb.Step_STEP_OPEN_ACCOUNT}},
	pb.Kind_KIND_PAY_IN:         {{step: pb.Step_STEP_SCREEN}, {step: pb.Step_STEP_CREDIT}},
	pb.Kind_KIND_RECONCILIATION: {{step: pb.Step_STEP_READ}, {step: pb.Step_STEP_MATCH}, {step: pb.Step_STEP_REPORT}},
}

// node is one stop of the flow. Its state is "done", "current", "failed", "ahead" or "stopped".
type node struct{ Name, State string }

// whereStopped is the last stage before the clearing up, in a process that was rejected or cancelled.
func whereStopped(s *pb.Status) *pb.TimelineItem {
	if s.GetState() != pb.State_STATE_REJECTED && s.GetState() != pb.State_STATE_CANCELLED {
		return nil
	}
	for _, item := range slices.Backward(s.GetTimeline()) {
		if item.GetStep() != pb.Step_STEP_RELEASE && item.GetStep() != pb.Step_STEP_FREEZE {
			return item
		}
	}
	return nil
}

func flowOf(s *pb.Status) (flow []node) {
	ahead, stoppedAt := usual[s.GetKind()], whereStopped(s)
	for _, item := range s.GetTimeline() {
		n := node{stageOf(item).String(), "done"}
		switch {
		case item.GetEndedAt() == nil && s.GetState() == pb.State_STATE_FAILED:
			n.State = "failed"
		case item.GetEndedAt() == nil:
			n.State = "current"
		case item == stoppedAt:
			n.State = "stopped"
		}
		// A stage that comes round again is drawn once, at its last turn.
		flow = append(slices.DeleteFunc(flow, func(earlier node) bool { return earlier.Name == n.Name }), n)
		ahead = ahead[slices.Index(ahead, stageOf(item))+1:]
	}
	switch {
	case s.GetState() == pb.State_STATE_COMPLETED:
		return append(flow, node{"Completed", "done"})
	case process.Ended(s):
		return append(flow, node{label(s.GetState()), "stopped"})
	}
	for _, next := range ahead {
		if next.wait != pb.Wait_WAIT_APPROVAL || s.GetPolicy().GetApprovals() > 0 {
			flow = append(flow, node{next.String(), "ahead"})
		}
	}
	return append(flow, node{"End", "ahead"})
}

// event is one line of a process's history, on its page and in its export.
type event struct {
	Time                    time.Time
	Type, Who, What, Detail string
}

func historyOf(s *pb.Status) []event {
	events := []event{{s.GetStartedAt().AsTime(), "start", strings.Join(process.StarterOf(s), " through "), "Started", ""}}
	for _, item := range s.GetTimeline() {
		e := event{Time: item.GetStartedAt().AsTime(), Type: "step", What: stageOf(item).String()}
		if item.GetWaitId() != "" {
			e.Type, e.What = "wait", "Wait for "+process.Word(item.GetWait())
		}
		if item.GetLastError() != "" {
			e.Detail = fmt.Sprintf("Attempt %d: %s", item.GetAttempt(), item.GetLastError())
		}
		events = append(events, e)
	}
	for _, d := range s.GetDecisions() {
		events = append(events, decisionEvent(d))
	}
	for _, e := range s.GetEntries() {
		events = append(events, event{e.GetTime().AsTime(), "ledger", "", "Ledger: " + process.Word(e.GetKind()),
			fmt.Sprintf("%s/%s: available %s, held %s", e.GetOrg(), e.GetAccount(), amount(e.GetAvailableChange()), amount(e.GetHeldChange()))})
	}
	if process.Ended(s) {
		events = append(events, event{Time: s.GetEndedAt().AsTime(), Type: "end", What: stateOf(s)})
	}
	slices.SortStableFunc(events, func(a, b event) int { return a.Time.Compare(b.Time) })
	return events
}

var pastTense = map[pb.Verdict]string{
	process.Approve: "approved", process.Reject: "rejected", process.Retry: "retried", process.Cancel: "cancelled",
	pb.Verdict_VERDICT_REVIEW: "referred", process.Ask: "question asked", process.Answer: "answered", process.Propose: "correction proposed",
}

func decisionEvent(d *pb.Decision) event {
	what := cmp.Or(pastTense[d.GetVerdict()], process.Word(d.GetVerdict()))
	if d.GetWait() == pb.Wait_WAIT_SETTLEMENT {
		what = strings.NewReplacer("approved", "settled", "rejected", "declined").Replace(what)
	}
	if d.GetWait() != pb.Wait_WAIT_UNSPECIFIED {
		what = process.Word(d.GetWait()) + ": " + what
	}
	if d.GetOutcome() != process.Applied {
		what += " (" + joined(": ", process.Word(d.GetOutcome()), d.GetRefusal().GetMessage()) + ")"
	}
	return event{d.GetTime().AsTime(), "decision", strings.Join(process.PersonOf(d.GetActor()), " through "), capital(what),
		joined(" · ", d.GetComment(), d.GetQuestion(), d.GetAccount(), correctionText(d.GetCorrection()), amount(d.GetAmount()))}
}
