package process

import (
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Short names for what the stories say most.
const (
	Approve = pb.Verdict_VERDICT_APPROVE
	Reject  = pb.Verdict_VERDICT_REJECT
	Retry   = pb.Verdict_VERDICT_RETRY
	Cancel  = pb.Verdict_VERDICT_CANCEL
	Review  = pb.Verdict_VERDICT_REVIEW
	Ask     = pb.Verdict_VERDICT_ASK
	Answer  = pb.Verdict_VERDICT_ANSWER
	Note    = pb.Verdict_VERDICT_NOTE
	Propose = pb.Verdict_VERDICT_PROPOSE
	Block   = pb.Verdict_VERDICT_BLOCK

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
		d.Reference, d.Actor, d.Time, d.Outcome, d.Refusal = "", nil, nil, pb.Outcome_OUTCOME_UNSPECIFIED, nil
		// A bank may tell of one decline twice, and give its code only once.
		d.BankReason = nil
		return d
	}
	return proto.Equal(content(a), content(b))
}

// HasRoomFor reports whether the process takes one more decision. Past the limits it still takes,
// one at a time, a decision that would move it on, so that a flood cannot block the real one.
// A partner has its own room, since its word counts even where it moves nothing on.
func HasRoomFor(s *pb.Status, d *pb.Decision) bool {
	byActor := 0
	for _, known := range s.GetDecisions() {
		if ActorKey(known.GetActor()) == ActorKey(d.GetActor()) {
			byActor++
		}
	}
	if byActor < MaxDecisionsPerActor && (d.GetActor().GetPartner() || len(s.GetDecisions()) < MaxDecisions) {
		return true
	}
	goRound := []pb.Verdict{Retry, Ask, Note, Propose}
	movesOn := func(d *pb.Decision) bool {
		outcome, _ := Judge(s, d)
		return outcome == Applied && !slices.Contains(goRound, d.GetVerdict()) && len(d.GetBreaks()) == 0
	}
	return movesOn(d) && !slices.ContainsFunc(s.GetDecisions(), func(known *pb.Decision) bool {
		return known.GetOutcome() == Pending && movesOn(known)
	})
}

// mustNameWait keeps a stale click from deciding a newer wait.
func mustNameWait(d *pb.Decision) bool {
	return !d.GetActor().GetPartner() && (d.GetWait() == pb.Wait_WAIT_SETTLEMENT || d.GetWait() == pb.Wait_WAIT_RESOLUTION)
}
