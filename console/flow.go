package console

import (
	"cmp"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

func stageName(s process.Stage) string {
	if s.Wait != pb.Wait_WAIT_UNSPECIFIED {
		return label(s.Wait)
	}
	return label(s.Step)
}

// node is one stop of the flow.
type node struct {
	Name  string
	State nodeState
}

// nodeState is also the node's class.
type nodeState string

const (
	nodeDone    nodeState = "done"
	nodeCurrent nodeState = "current"
	nodeFailed  nodeState = "failed"
	nodeAhead   nodeState = "ahead"
	nodeStopped nodeState = "stopped"
)

func flowOf(s *pb.Status) (flow []node) {
	ahead, course := process.KindOf(s).Stages(s), courseOf(s)
	for i, item := range s.GetTimeline() {
		n := node{stageName(process.StageOf(item)), course.stateOf(i)}
		switch {
		case item.GetStep() == pb.Step_STEP_CUSTOM:
			n.Name = capital(item.GetName())
		case process.IsForFunds(item):
			// Nothing is reserved until this wait ends.
			n.Name = label(pb.Step_STEP_RESERVE)
		}
		// A stage that comes round again is drawn once, at its last turn.
		flow = append(slices.DeleteFunc(flow, func(earlier node) bool { return earlier.Name == n.Name }), n)
		ahead = ahead[slices.Index(ahead, process.StageOf(item))+1:]
	}
	end := capital(cmp.Or(course.Word, process.Word(s.GetState())))
	switch {
	case s.GetState() == pb.State_STATE_RETURNED:
		return append(flow, node{"Completed", nodeDone}, node{end, nodeStopped})
	case course.succeeded():
		return append(flow, node{end, nodeDone})
	case process.Ended(s):
		return append(flow, node{end, nodeStopped})
	}
	for _, next := range ahead {
		flow = append(flow, node{stageName(next), nodeAhead})
	}
	return append(flow, node{"End", nodeAhead})
}

// course is how a process has gone.
type course struct {
	status *pb.Status
	process.Conclusion
	// verdicts has the last one of each wait, by its place on the timeline.
	verdicts map[int]pb.Verdict
}

func courseOf(s *pb.Status) course {
	c := course{s, process.ConclusionOf(s), map[int]pb.Verdict{}}
	for _, d := range s.GetDecisions() {
		tooFew := d.GetWait() == pb.Wait_WAIT_APPROVAL && d.GetVerdict() == process.Approve && !process.Closes(s, d)
		if !tooFew {
			c.verdicts[display.WaitOf(s, d)] = d.GetVerdict()
		}
	}
	return c
}

func (c course) succeeded() bool {
	return c.Achieved || c.status.GetState() == pb.State_STATE_COMPLETED || c.status.GetState() == pb.State_STATE_RETURNED
}

// stateOf ticks only what did its work.
func (c course) stateOf(i int) nodeState {
	switch item := c.status.GetTimeline()[i]; {
	case item.GetEndedAt() == nil && c.status.GetState() == pb.State_STATE_FAILED:
		return nodeFailed
	case item.GetEndedAt() == nil:
		return nodeCurrent
	case slices.Contains(c.FellShort, item.GetStep()), !c.succeeded() && c.cutShort(i):
		return nodeStopped
	case display.Failed(item):
		return nodeFailed
	default:
		return nodeDone
	}
}

// clearingUp are the steps that follow from a stop, and never cause one.
var clearingUp = []pb.Step{pb.Step_STEP_RELEASE, pb.Step_STEP_REMEMBER, pb.Step_STEP_LOOK_UP, pb.Step_STEP_RECALL}

// cutShort reports whether a stage got a "no" or no answer, or was under way when the process or its workflow was stopped.
func (c course) cutShort(i int) bool {
	item, later := c.status.GetTimeline()[i], c.status.GetTimeline()[i+1:]
	if item.GetWait() != pb.Wait_WAIT_UNSPECIFIED && item.GetWait() != pb.Wait_WAIT_SCHEDULE {
		verdict, answered := c.verdicts[i]
		return !answered || process.Stops(verdict)
	}
	if len(c.FellShort) > 0 || slices.Contains(clearingUp, item.GetStep()) {
		return false
	}
	terminated := c.status.GetReason() == pb.Reason_REASON_TERMINATED
	return (process.Ended(c.status) || terminated) && !slices.ContainsFunc(later, func(next *pb.TimelineItem) bool {
		return !slices.Contains(clearingUp, next.GetStep()) && (!terminated || next.GetWait() != pb.Wait_WAIT_RESOLUTION)
	})
}
