package console

import (
	"slices"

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
	pb.Kind_KIND_ONBOARDING:     {{step: pb.Step_STEP_SCREEN}, {step: pb.Step_STEP_VERIFY}, {wait: pb.Wait_WAIT_VERIFICATION}, {step: pb.Step_STEP_OPEN_ACCOUNT}},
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
	case s.GetState() == pb.State_STATE_RETURNED:
		return append(flow, node{"Completed", "done"}, node{"Returned", "stopped"})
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
