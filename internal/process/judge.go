package process

import (
	"fmt"
	"slices"
	"strings"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Judge says what becomes of a decision, given the status alone. It is workflow code: a change here
// is a change to every workflow. The server calls it only where there is no workflow left to ask,
// and to tell a real decision from a flood.
func Judge(s *pb.Status, d *pb.Decision) (pb.Outcome, *pb.Refusal) {
	switch {
	case d.GetVerdict() == Cancel && s.GetCancellable(), d.GetVerdict() == Note && takesNote(s, d):
		return Applied, nil
	case starterBarred(s, d.GetWait()).is(PersonOf(d.GetActor())):
		return refuse(pb.RefusalCause_REFUSAL_CAUSE_OWN_PROCESS, "whoever started a process, or acted in starting it, cannot decide its approval")
	case Answers(s, d):
		return judgeAnswer(s, d)
	case Ended(s) || d.GetWaitId() != "" || !KindOf(s).Early(s, d):
		return refuseLate(s, d)
	case d.GetVerdict() == Reject && s.GetCancellable():
		return Applied, nil
	case d.GetVerdict() == Approve || d.GetVerdict() == Reject || d.GetVerdict() == Review && d.GetWait() == pb.Wait_WAIT_VERIFICATION:
		return Held, nil
	default:
		return refuse(pb.RefusalCause_REFUSAL_CAUSE_VERDICT_NOT_ALLOWED, "%s is no answer to %s", d.GetVerdict(), d.GetWait())
	}
}

// IsFinal reports whether a decision has an outcome that must never change.
func IsFinal(d *pb.Decision) bool { return d.GetOutcome() != Pending && d.GetOutcome() != Held }

func takesNote(s *pb.Status, d *pb.Decision) bool {
	return d.GetActor().GetPartner() || TraitsOf(s).TakesNotes && !Ended(s)
}

// Answers reports whether a decision is addressed to the open wait.
func Answers(s *pb.Status, d *pb.Decision) bool {
	wait := s.GetWait()
	switch {
	case wait == nil:
		return false
	case d.GetWaitId() != "" || mustNameWait(d):
		return d.GetWait() == wait.GetKind() && d.GetWaitId() == wait.GetId()
	case d.GetActor().GetPartner() && d.GetWait() == pb.Wait_WAIT_SETTLEMENT:
		// The rail's late word ends any doubt about whether the money left.
		doubts := []pb.Reason{
			pb.Reason_REASON_SETTLEMENT_UNKNOWN, pb.Reason_REASON_RAIL_REFUSED, pb.Reason_REASON_RELEASE_UNCONFIRMED, pb.Reason_REASON_TERMINATED,
		}
		return wait.GetKind() == pb.Wait_WAIT_SETTLEMENT || slices.Contains(doubts, s.GetReason())
	default:
		return d.GetWait() == wait.GetKind()
	}
}

func judgeAnswer(s *pb.Status, d *pb.Decision) (pb.Outcome, *pb.Refusal) {
	wait, stamped := s.GetWait(), d.GetTime().AsTime()
	if !slices.Contains(wait.GetAllowedVerdicts(), d.GetVerdict()) {
		return refuse(pb.RefusalCause_REFUSAL_CAUSE_VERDICT_NOT_ALLOWED,
			"%s is not allowed here; this wait takes %v", d.GetVerdict(), wait.GetAllowedVerdicts())
	}
	if expires(wait) && stamped.After(wait.GetDeadline().AsTime()) {
		return refuse(pb.RefusalCause_REFUSAL_CAUSE_DEADLINE_PASSED, "the deadline passed at %s", clock(wait.GetDeadline().AsTime()))
	}
	switch {
	case !d.GetActor().GetPartner() && saidFirst(s, d.GetVerdict()).is(PersonOf(d.GetActor())):
		return refuse(pb.RefusalCause_REFUSAL_CAUSE_OWN_PROCESS, "this needs the approval of a second person")
	case d.GetVerdict() == Approve && wait.GetKind() == pb.Wait_WAIT_COMPLIANCE:
		return judgeClearing(s, d)
	default:
		return Applied, nil
	}
}

// expires reports whether silence until the deadline is a "no".
func expires(wait *pb.OpenWait) bool {
	return slices.Contains([]pb.Wait{pb.Wait_WAIT_APPROVAL, pb.Wait_WAIT_VERIFICATION, pb.Wait_WAIT_INFORMATION}, wait.GetKind())
}

// judgeClearing lets an analyst who could not yet see the findings clear only the hits that they named.
func judgeClearing(s *pb.Status, d *pb.Decision) (pb.Outcome, *pb.Refusal) {
	blind := d.GetWaitId() == "" && (d.GetOutcome() == Held || d.GetTime().AsTime().Before(s.GetWait().GetSince().AsTime()))
	var missed []string
	for _, hit := range OpenHits(s) {
		if !slices.Contains(d.GetClears(), hit.GetId()) {
			missed = append(missed, hit.GetId())
		}
	}
	switch {
	case len(missed) > 0 && (blind || len(d.GetClears()) > 0):
		return refuse(pb.RefusalCause_REFUSAL_CAUSE_HITS_NOT_CLEARED, "clears does not name every hit: %s", strings.Join(missed, ", "))
	case blind && KindOf(s).Review(s).Referred:
		return refuse(pb.RefusalCause_REFUSAL_CAUSE_HITS_NOT_CLEARED, "the verification asked for a review after this was sent")
	default:
		return Applied, nil
	}
}

// Closes reports whether an applied decision ends the open wait. A note does not, nor the first of two approvals.
func Closes(s *pb.Status, d *pb.Decision) bool {
	if d.GetWait() == pb.Wait_WAIT_APPROVAL && d.GetVerdict() == Approve {
		return len(Approvers(s)) >= int(s.GetPolicy().GetApprovals())
	}
	return s.GetWait() != nil && d.GetVerdict() != Note
}

// refuseLate explains why a decision has no wait to go to.
func refuseLate(s *pb.Status, d *pb.Decision) (pb.Outcome, *pb.Refusal) {
	for _, first := range slices.Backward(s.GetDecisions()) {
		sameWait := first.GetWait() == d.GetWait() && (d.GetWaitId() == "" || first.GetWaitId() == "" || first.GetWaitId() == d.GetWaitId())
		stopped := Stops(first.GetVerdict())
		expired := s.GetReason() == pb.Reason_REASON_APPROVAL_EXPIRED
		if first.GetOutcome() == Applied && d.GetVerdict() != Note && (sameWait && !expired || stopped) {
			return refuse(pb.RefusalCause_REFUSAL_CAUSE_ALREADY_DECIDED, "%s decided first: %s at %s",
				nameFor(first, Org(d.GetActor().GetOrg())), Word(first.GetVerdict()), clock(first.GetTime().AsTime()))
		}
	}
	switch {
	case Ended(s):
		return refuse(pb.RefusalCause_REFUSAL_CAUSE_PROCESS_ENDED, "the process has ended (%s)", StateWords(s))
	case d.GetVerdict() == Cancel:
		return refuse(pb.RefusalCause_REFUSAL_CAUSE_NOT_CANCELLABLE, "the process cannot be cancelled: it has gone too far, or has stopped")
	case d.GetVerdict() == Note:
		return refuse(pb.RefusalCause_REFUSAL_CAUSE_VERDICT_NOT_ALLOWED, "only a case takes notes")
	case s.GetWait() != nil:
		return refuse(pb.RefusalCause_REFUSAL_CAUSE_WAIT_NOT_OPEN,
			"that wait is not open; the open one is %s, with id %s", s.GetWait().GetKind(), s.GetWait().GetId())
	default:
		return refuse(pb.RefusalCause_REFUSAL_CAUSE_WAIT_NOT_OPEN, "no wait is open")
	}
}

func refuse(cause pb.RefusalCause, format string, args ...any) (pb.Outcome, *pb.Refusal) {
	return Refused, &pb.Refusal{Cause: cause, Message: fmt.Sprintf(format, args...)}
}

func clock(t time.Time) string { return t.UTC().Format(time.RFC3339) }
