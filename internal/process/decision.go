package process

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Short names for what the stories say most.
const (
	Approve = pb.Verdict_VERDICT_APPROVE
	Reject  = pb.Verdict_VERDICT_REJECT
	Retry   = pb.Verdict_VERDICT_RETRY
	Cancel  = pb.Verdict_VERDICT_CANCEL

	Applied = pb.Outcome_OUTCOME_APPLIED
	Held    = pb.Outcome_OUTCOME_HELD
	Pending = pb.Outcome_OUTCOME_PENDING
	Refused = pb.Outcome_OUTCOME_REFUSED
)

// Limits on decisions. Temporal ends a workflow whose history overflows; these keep it far from that.
const (
	MaxDecisionBytes     = 4096
	MaxDecisionID        = 256
	MaxDecisionsPerActor = 50
	MaxDecisions         = 200
)

// ActorKey tells actors apart. No org is empty, so no person is taken for a partner.
func ActorKey(a *pb.Actor) string { return a.GetOrg() + "/" + a.GetSubject() }

// Find returns the decision that d repeats, or nil. A decision id belongs to its actor.
func Find(s *pb.Status, d *pb.Decision) *pb.Decision {
	for _, known := range s.GetDecisions() {
		if known.GetDecisionId() == d.GetDecisionId() && ActorKey(known.GetActor()) == ActorKey(d.GetActor()) {
			return known
		}
	}
	return nil
}

// SameDecision reports whether two decisions were sent with the same content.
func SameDecision(a, b *pb.Decision) bool {
	content := func(d *pb.Decision) *pb.Decision {
		d = proto.CloneOf(d)
		d.Actor, d.Time, d.Outcome, d.Refusal = nil, nil, pb.Outcome_OUTCOME_UNSPECIFIED, nil
		return d
	}
	return proto.Equal(content(a), content(b))
}

// HasRoomFor reports whether the process takes one more decision. Past the limits it still takes,
// one at a time, a decision that would move it on, so that a flood cannot block the real one.
func HasRoomFor(s *pb.Status, d *pb.Decision) bool {
	byActor := 0
	for _, known := range s.GetDecisions() {
		if ActorKey(known.GetActor()) == ActorKey(d.GetActor()) {
			byActor++
		}
	}
	if byActor < MaxDecisionsPerActor && len(s.GetDecisions()) < MaxDecisions {
		return true
	}
	movesOn := func(d *pb.Decision) bool {
		outcome, _ := Judge(s, d)
		return outcome == Applied && d.GetVerdict() != Retry
	}
	return movesOn(d) && !slices.ContainsFunc(s.GetDecisions(), func(known *pb.Decision) bool {
		return known.GetOutcome() == Pending && movesOn(known)
	})
}

// DecisionFrom checks the form of a request, and returns its decision, not yet stamped.
func DecisionFrom(req *pb.DecideRequest, by Caller) (*pb.Decision, error) {
	var problems Problems
	d := &pb.Decision{
		DecisionId: problems.Line("decisionId", req.GetDecisionId(), MaxDecisionID),
		Actor:      by.Actor(),
		Wait:       req.GetWait(),
		WaitId:     problems.Line("waitId", req.GetWaitId(), 20),
		Verdict:    req.GetVerdict(),
		Comment:    problems.Text("comment", req.GetComment(), MaxDecisionBytes),
		Clears:     slices.Compact(slices.Sorted(slices.Values(req.GetClears()))),
	}
	if size := proto.Size(req); size > MaxDecisionBytes {
		field := "comment"
		if len(strings.Join(req.GetClears(), "")) > len(req.GetComment()) {
			field = "clears"
		}
		return nil, Invalid(field, "makes the decision %d bytes, and the limit is %d", size, MaxDecisionBytes)
	}
	if d.GetDecisionId() == "" {
		problems.Add("decisionId", "is required: it makes the decision safe to send again")
	}
	switch namesWait := d.GetWait() != pb.Wait_WAIT_UNSPECIFIED; {
	case d.GetVerdict() == pb.Verdict_VERDICT_UNSPECIFIED:
		problems.Add("verdict", "is required")
	case d.GetVerdict() == Cancel && (namesWait || d.GetWaitId() != ""):
		problems.Add("wait", "must be left out: VERDICT_CANCEL names no wait")
	case d.GetVerdict() != Cancel && !namesWait:
		problems.Add("wait", "is required")
	}
	if len(d.GetClears()) > 0 && d.GetWait() != pb.Wait_WAIT_COMPLIANCE {
		problems.Add("clears", "is only for WAIT_COMPLIANCE")
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return d, nil
}

// CheckOperatorDecision holds what an operator's word on money needs besides.
func CheckOperatorDecision(d *pb.Decision) error {
	var problems Problems
	if mustNameWait(d) && d.GetWaitId() == "" {
		problems.Add("waitId", "is required for %s: give the open wait's id", d.GetWait())
	}
	if d.GetWait() == pb.Wait_WAIT_RESOLUTION && d.GetComment() == "" {
		problems.Add("comment", "is required for WAIT_RESOLUTION: say what you found")
	}
	return problems.Err()
}

// mustNameWait keeps a stale click from deciding a newer wait.
func mustNameWait(d *pb.Decision) bool {
	return !d.GetActor().GetPartner() && (d.GetWait() == pb.Wait_WAIT_SETTLEMENT || d.GetWait() == pb.Wait_WAIT_RESOLUTION)
}
