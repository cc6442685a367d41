package process

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Offer is a verdict that would take effect now, and the wait that it must name.
type Offer struct {
	Verdict pb.Verdict
	Wait    pb.Wait
	// WaitID is empty unless the verdict answers the open wait.
	WaitID string
}

// Offers puts every verdict to the two rules that Decide goes by, MaySend and Judge, and lists those that pass.
// One that would only be held for a later wait is left out.
func (c Caller) Offers(s *pb.Status, now time.Time) (offers []Offer) {
	var candidates []Offer
	for _, verdict := range s.GetWait().GetAllowedVerdicts() {
		candidates = append(candidates, Offer{verdict, s.GetWait().GetKind(), s.GetWait().GetId()})
	}
	for _, wait := range c.Waits() {
		if wait != s.GetWait().GetKind() {
			candidates = append(candidates, Offer{Verdict: Reject, Wait: wait})
		}
	}
	for _, o := range append(candidates, Offer{Verdict: Cancel}, Offer{Verdict: Note}) {
		outcome, _ := Judge(s, &pb.Decision{Actor: c.Actor(), Time: timestamppb.New(now), Wait: o.Wait, WaitId: o.WaitID, Verdict: o.Verdict})
		known := slices.ContainsFunc(offers, func(other Offer) bool { return other.Verdict == o.Verdict })
		if outcome == Applied && c.MaySend(s, o.Wait, o.Verdict) && !known {
			offers = append(offers, o)
		}
	}
	return offers
}

// Proposed reports whether the process waits for a second person to agree with the caller.
func (c Caller) Proposed(s *pb.Status) bool { return KindOf(s).Proposal(s).By.is(c.Person()) }

// Remembered reports whether the hits that a decision judges get a clearance.
func Remembered(d *pb.Decision) bool {
	return d.GetVerdict() == Approve && !d.GetOnce() && IsName(Tidy(d.GetComment(), MaxMemo))
}
