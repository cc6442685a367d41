package process

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// DecisionFrom checks the form of a request, and returns its decision, not yet stamped.
func DecisionFrom(req *pb.DecideRequest, by Caller) (*pb.Decision, error) {
	if size := proto.Size(req); size > MaxDecisionBytes {
		field := "comment"
		if rest := len(req.GetComment()); len(req.GetQuestion()) > rest {
			field = "question"
		} else if len(strings.Join(req.GetClears(), "")) > rest {
			field = "clears"
		}
		return nil, Invalid(field, "is too long: shorten it by %d characters", size-MaxDecisionBytes)
	}
	var problems Problems
	d := &pb.Decision{
		DecisionId: problems.Line("decisionId", req.GetDecisionId(), MaxDecisionID),
		Actor:      by.Actor(),
		Wait:       req.GetWait(),
		WaitId:     problems.Line("waitId", req.GetWaitId(), 20),
		Verdict:    req.GetVerdict(),
		Comment:    problems.Text("comment", req.GetComment(), MaxDecisionBytes),
		Clears:     slices.Compact(slices.Sorted(slices.Values(req.GetClears()))),
		Question:   problems.Text("question", req.GetQuestion(), MaxDecisionBytes),
		Breaks:     slices.Compact(slices.Sorted(slices.Values(req.GetBreaks()))),
		Account:    req.GetAccount(),
		Once:       req.GetOnce(),
		Correction: problems.Correction("correction", req.GetCorrection()),
	}
	if d.GetDecisionId() == "" {
		problems.Add("decisionId", "is required: it makes the decision safe to send again")
	}
	checkVerdict(d, &problems)
	return d, problems.Err()
}

// commentIs has the verdicts that say nothing without a comment.
var commentIs = map[pb.Verdict]string{Note: "the note", Answer: "the answer", Block: "why the money is blocked"}

// checkVerdict holds each verdict to the fields that go with it.
func checkVerdict(d *pb.Decision, problems *Problems) {
	verdict := d.GetVerdict()
	switch namesWait, unasked := d.GetWait() != pb.Wait_WAIT_UNSPECIFIED, Unasked(verdict); {
	case verdict == pb.Verdict_VERDICT_UNSPECIFIED:
		problems.Add("verdict", "is required")
	case unasked && (namesWait || d.GetWaitId() != ""):
		problems.Add("wait", "must be left out: %s names no wait", verdict)
	case !unasked && !namesWait:
		problems.Add("wait", "is required")
	}
	if what, needed := commentIs[verdict]; needed && d.GetComment() == "" {
		problems.Add("comment", "is required: write %s", what)
	}
	if (verdict == Ask) != (d.GetQuestion() != "") {
		problems.Add("question", "is required to ask the applicant, and goes with no other verdict")
	}
	if (verdict == Propose) != (d.GetCorrection() != nil) {
		problems.Add("correction", "is required to propose one, and goes with no other verdict")
	}
	if len(d.GetBreaks()) > 0 && d.GetBreaks()[0] < 1 {
		problems.Add("breaks", "are numbered from 1")
	}
	if d.GetOnce() && (verdict != Approve || d.GetWait() != pb.Wait_WAIT_COMPLIANCE) {
		problems.Add("once", "is only for approving WAIT_COMPLIANCE")
	}
	if len(d.GetClears()) > 0 && d.GetWait() != pb.Wait_WAIT_COMPLIANCE {
		problems.Add("clears", "is only for WAIT_COMPLIANCE")
	}
}

// Unasked reports whether a verdict names no wait.
func Unasked(verdict pb.Verdict) bool { return verdict == Cancel || verdict == Note }

// CheckOperatorDecision holds what an operator's word on money needs besides.
func CheckOperatorDecision(s *pb.Status, d *pb.Decision) error {
	var problems Problems
	if mustNameWait(d) && d.GetWaitId() == "" {
		problems.Add("waitId", "is required for %s: give the open wait's id", d.GetWait())
	}
	resolves := d.GetWait() == pb.Wait_WAIT_RESOLUTION
	releases := d.GetWait() == pb.Wait_WAIT_SETTLEMENT && d.GetVerdict() == Reject
	if (resolves || releases) && !IsName(d.GetComment()) {
		problems.Add("comment", "is required: say what you found")
	}
	if d.GetAccount() != "" {
		_, err := ParseAccountKey(d.GetAccount())
		if problems.Check("account", err) && (!TraitsOf(s).TakesAccount || !resolves || d.GetVerdict() != Approve) {
			problems.Add("account", "is only for the VERDICT_APPROVE that directs a pay-in")
		}
	}
	return problems.Err()
}
