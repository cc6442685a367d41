package display

import (
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// WaitOf is the place on the timeline of the wait that a decision was applied to, or -1.
func WaitOf(s *pb.Status, d *pb.Decision) int {
	if d.GetOutcome() != process.Applied || d.GetWait() == pb.Wait_WAIT_UNSPECIFIED {
		return -1
	}
	timeline, lastOfKind := s.GetTimeline(), -1
	if d.GetWaitId() != "" {
		return slices.IndexFunc(timeline, func(item *pb.TimelineItem) bool { return item.GetWaitId() == d.GetWaitId() })
	}
	for i, item := range timeline {
		// A rail's late word ends an operator's wait.
		byRail := d.GetActor().GetPartner() && item.GetWait() == pb.Wait_WAIT_RESOLUTION
		if item.GetWait() != d.GetWait() && !byRail {
			continue
		}
		if lastOfKind = i; item.GetEndedAt() == nil || !item.GetEndedAt().AsTime().Before(d.GetTime().AsTime()) {
			break
		}
	}
	// Clocks differ, so a wait may seem to have ended before its answer came.
	return lastOfKind
}

// Failed reports whether a step has ended without doing its work.
func Failed(item *pb.TimelineItem) bool { return item.GetEndedAt() != nil && item.GetLastError() != "" }

// cameToNothing reports whether the step that an operator's approval led to has failed.
func cameToNothing(s *pb.Status, d *pb.Decision) bool {
	next := WaitOf(s, d) + 1
	return d.GetVerdict() == process.Approve && d.GetWait() == pb.Wait_WAIT_RESOLUTION && next > 0 && next < len(s.GetTimeline()) && Failed(s.GetTimeline()[next])
}
