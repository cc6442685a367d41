package process

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Ending is how a process ends.
type Ending struct {
	State  pb.State
	Reason pb.Reason
}

// The endings that need no reason.
var (
	Completed = Ending{State: pb.State_STATE_COMPLETED}
	Cancelled = Ending{State: pb.State_STATE_CANCELLED}
)

// Rejected is the ending for a reason.
func Rejected(reason pb.Reason) Ending { return Ending{pb.State_STATE_REJECTED, reason} }

// States lists every state.
func States() []pb.State { return values[pb.State](pb.State_name) }

// values lists an enum's values, but for the unspecified one.
func values[E ~int32](names map[int32]string) (all []E) {
	for _, number := range slices.Sorted(maps.Keys(names))[1:] {
		all = append(all, E(number))
	}
	return all
}

// Ended reports whether the process has ended.
func Ended(s *pb.Status) bool { return s.GetEndedAt() != nil }

// Current is the step or wait under way, or nil.
func Current(s *pb.Status) *pb.TimelineItem {
	if n := len(s.GetTimeline()); n > 0 && s.GetTimeline()[n-1].GetEndedAt() == nil {
		return s.GetTimeline()[n-1]
	}
	return nil
}

// Continues reports whether a status can have come from an earlier one.
func Continues(s, earlier *pb.Status) bool {
	dropped := int(s.GetEarlier().GetItems() - earlier.GetEarlier().GetItems())
	if dropped < 0 {
		return false
	}
	shared := earlier.GetTimeline()[min(dropped, len(earlier.GetTimeline())):]
	return s.GetVersion() >= earlier.GetVersion() && len(s.GetTimeline()) >= len(shared) &&
		slices.EqualFunc(s.GetTimeline()[:len(shared)], shared, func(a, b *pb.TimelineItem) bool {
			return a.GetStep() == b.GetStep() && a.GetWait() == b.GetWait()
		})
}

// StillToOpen reports whether a decision is for one of these waits, and that wait may yet come.
func StillToOpen(s *pb.Status, d *pb.Decision, waits ...pb.Wait) bool {
	opened := slices.ContainsFunc(s.GetTimeline(), func(item *pb.TimelineItem) bool { return item.GetWait() == d.GetWait() })
	return s.GetCancellable() && slices.Contains(waits, d.GetWait()) && !opened
}

// Hits lists what screening found, in a new slice.
func Hits(s *pb.Status) []*pb.Hit { return slices.Clone(KindOf(s).Review(s).Hits) }

// OpenHits lists the hits that no analyst had cleared before.
func OpenHits(s *pb.Status) []*pb.Hit { return Uncleared(Hits(s)) }

// Uncleared returns, in a new slice, the hits that no clearance covers.
func Uncleared(hits []*pb.Hit) []*pb.Hit {
	return slices.DeleteFunc(slices.Clone(hits), func(hit *pb.Hit) bool { return hit.GetCleared() != nil })
}

// AddEntries notes ledger entries. A movement that is asked for again answers with the same ones.
func AddEntries(s *pb.Status, entries []*pb.Entry) {
	for _, e := range entries {
		if !slices.ContainsFunc(s.GetEntries(), func(known *pb.Entry) bool {
			return known.GetOrg() == e.GetOrg() && known.GetAccount() == e.GetAccount() && known.GetMovement() == e.GetMovement()
		}) {
			s.Entries = append(s.Entries, e)
		}
	}
}

// BeginStep puts a step on the timeline.
func BeginStep(s *pb.Status, step pb.Step, now time.Time) {
	s.Timeline = append(s.Timeline, &pb.TimelineItem{Step: step, StartedAt: timestamppb.New(now)})
}

// OpenWait opens a wait, giving it its id. With a reason, the process is FAILED while it lasts.
func OpenWait(s *pb.Status, wait *pb.OpenWait, reason pb.Reason, now time.Time) {
	number := int(s.GetEarlier().GetWaits()+waitsIn(s.GetTimeline())) + 1
	wait.Id, wait.Since = strconv.Itoa(number), timestamppb.New(now)
	s.Timeline = append(s.Timeline, &pb.TimelineItem{Wait: wait.GetKind(), WaitId: wait.GetId(), StartedAt: wait.GetSince()})
	s.Wait, s.State, s.Reason = wait, pb.State_STATE_WAITING, reason
	if reason != pb.Reason_REASON_UNSPECIFIED {
		s.State = pb.State_STATE_FAILED
	}
	s.Version++
}

func waitsIn(timeline []*pb.TimelineItem) (waits int32) {
	for _, item := range timeline {
		if item.GetWaitId() != "" {
			waits++
		}
	}
	return waits
}

// CarryOver readies a status for its next workflow run, after one whose history had a number of events.
// Only the end of the timeline and of the decisions goes along, so that a process can run for years.
func CarryOver(s *pb.Status, events int64) {
	const kept = 40
	dropped := s.GetTimeline()[:max(0, len(s.GetTimeline())-kept)]
	before := s.GetEarlier()
	s.Earlier = &pb.Earlier{Items: before.GetItems() + int32(len(dropped)), Waits: before.GetWaits() + waitsIn(dropped), Events: before.GetEvents() + events}
	s.Timeline = s.GetTimeline()[len(dropped):]
	// The record keeps them all. The workflow needs only the latest, to know a signal that comes twice.
	s.Decisions = s.GetDecisions()[max(0, len(s.GetDecisions())-MaxDecisions):]
}

// CloseCurrent ends the step or wait under way.
func CloseCurrent(s *pb.Status, now time.Time) {
	if item := Current(s); item != nil {
		item.EndedAt = timestamppb.New(now)
	}
	if s.GetWait() != nil {
		s.Wait, s.State, s.Reason = nil, pb.State_STATE_RUNNING, pb.Reason_REASON_UNSPECIFIED
		s.Version++
	}
}

// End ends the process.
func End(s *pb.Status, ending Ending, now time.Time) {
	CloseCurrent(s, now)
	s.State, s.Reason, s.EndedAt, s.Cancellable = ending.State, ending.Reason, timestamppb.New(now), false
	for _, d := range s.GetDecisions() {
		if d.GetOutcome() == Held {
			d.Outcome = pb.Outcome_OUTCOME_UNUSED
		}
	}
	s.Version++
}

// MarkTerminated turns the record of a process that has lost its workflow into the first status of
// a new one, which waits for an operator.
func MarkTerminated(s *pb.Status, submitted bool, now time.Time) {
	CloseCurrent(s, now)
	s.Cancellable = TraitsOf(s).HoldsNothing
	s.Recoveries++
	// The lost workflow may have shown callers a few versions that it never recorded.
	s.Version += 1000
	verdicts := KindOf(s).AfterTermination(s, submitted)
	OpenWait(s, &pb.OpenWait{Kind: pb.Wait_WAIT_RESOLUTION, AllowedVerdicts: verdicts}, pb.Reason_REASON_TERMINATED, now)
}

// Stops reports whether a verdict ends a process that can still be stopped.
func Stops(verdict pb.Verdict) bool {
	return verdict == Cancel || verdict == Reject || verdict == Block
}

// StoppedBy is the ending that a cancellation or a rejection brings.
func StoppedBy(d *pb.Decision) Ending {
	switch d.GetWait() {
	case pb.Wait_WAIT_APPROVAL:
		return Rejected(pb.Reason_REASON_APPROVAL_REJECTED)
	case pb.Wait_WAIT_COMPLIANCE:
		if d.GetVerdict() == Block {
			return Rejected(pb.Reason_REASON_BLOCKED)
		}
		return Rejected(pb.Reason_REASON_COMPLIANCE_REJECTED)
	case pb.Wait_WAIT_VERIFICATION:
		return Rejected(pb.Reason_REASON_VERIFICATION_FAILED)
	default:
		return Cancelled
	}
}
