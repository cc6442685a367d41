package console

import (
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

func stageName(s process.Stage) string {
	if s.Wait != pb.Wait_WAIT_UNSPECIFIED {
		return label(s.Wait)
	}
	return label(s.Step)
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
	ahead, stoppedAt := process.KindOf(s).Stages(s), whereStopped(s)
	for _, item := range s.GetTimeline() {
		n := node{stageName(process.StageOf(item)), "done"}
		if item.GetStep() == pb.Step_STEP_CUSTOM {
			n.Name = capital(item.GetName())
		}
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
		ahead = ahead[slices.Index(ahead, process.StageOf(item))+1:]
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
		flow = append(flow, node{stageName(next), "ahead"})
	}
	return append(flow, node{"End", "ahead"})
}
