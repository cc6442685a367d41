package console

import (
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// ballot is one of a process's forms. Enter in a field presses a form's first button, so only that button's verdict
// has fields here. The others share its comment, in which Enter begins a new line.
type ballot struct {
	form
	Name, Title string
	Actions     []action
}

// Approves reports whether a phone keeps its buttons in sight.
func (b ballot) Approves() bool { return b.Actions[0].Verdict == process.Approve }

const mainBallot = "decision"

// ownBallots are the titles of the verdicts that have a form to themselves.
var ownBallots = map[pb.Verdict]string{process.Ask: "Or ask a question", process.Propose: "Or correct the ledger"}

// ballotName says which form a verdict is in.
func ballotName(verdict pb.Verdict) string {
	if _, own := ownBallots[verdict]; own {
		return process.Word(verdict)
	}
	return mainBallot
}

// commentName differs between the forms, since a field's name is also its id.
func commentName(verdict pb.Verdict) string {
	if name := ballotName(verdict); name != mainBallot {
		return "comment." + name
	}
	return "comment"
}

func ballotsOf(s *pb.Status, actions []action) (ballots []ballot) {
	var shared []action
	for _, a := range actions {
		switch name := ballotName(a.Verdict); {
		case name != mainBallot:
			ballots = append(ballots, ballot{form{Fields: fieldsOf(s, a)}, name, ownBallots[a.Verdict], []action{a}})
		case a.Verdict == process.Approve:
			shared = slices.Insert(shared, 0, a)
		default:
			shared = append(shared, a)
		}
	}
	if len(shared) > 0 {
		ballots = slices.Insert(ballots, 0, ballot{form{Fields: fieldsOf(s, shared[0])}, mainBallot, "Your decision", shared})
	}
	return ballots
}

// fieldsOf lists all that can be typed for a verdict.
func fieldsOf(s *pb.Status, a action) (fields []field) {
	comment := field{Name: commentName(a.Verdict), Label: "Comment", Type: process.TextArea}
	if a.Wait == pb.Wait_WAIT_RESOLUTION || a.Wait == pb.Wait_WAIT_SETTLEMENT {
		comment.Required, comment.Hint = true, "Say what you found. It stays in the audit trail."
	}
	switch a.Verdict {
	case process.Answer:
		comment.Label = "Answer"
	case process.Ask:
		fields = []field{{Name: "question", Label: "Question", Hint: "The applicant reads this.", Required: true}}
		comment.Label, comment.Hint = "Note for staff", "The applicant never reads this."
	case process.Propose:
		fields, comment.Label = controls(process.CorrectionFields("correction")), "Reason"
	case process.Approve:
		fields = controls(process.KindOf(s).Choices(s).Fields)
		if i := slices.IndexFunc(fields, func(f field) bool { return f.Name == "breaks" }); i >= 0 {
			fields[i] = allBreaksField(s)
		}
		if clearsHits(s, a) {
			comment.Hint = "An approval with a reason is remembered, and the same hit does not wait again."
			fields = append(fields, field{Name: "once", Label: "Clear this once, and do not remember it", Type: process.Checkbox})
		}
	}
	return append(fields, comment)
}

func clearsHits(s *pb.Status, a action) bool {
	return a.Verdict == process.Approve && a.Wait == pb.Wait_WAIT_COMPLIANCE && len(process.OpenHits(s)) > 0
}

// fillBallots puts back what was typed, and a refusal beside it.
func (v *visit) fillBallots(view *processView, ballots []ballot, refusal error) {
	verdict := pb.Verdict(pb.Verdict_value[v.typed("verdict")])
	sent := &form{}
	for i := range ballots {
		ballots[i].ID = newID("console")
		if fill(ballots[i].Fields, v.r.PostForm); ballots[i].Name == ballotName(verdict) {
			sent = &ballots[i].form
		}
	}
	if view.Ballots = ballots; refusal == nil {
		return
	}
	if sent.ID == "" {
		view.Unsent = display.Joined("\n", v.typed("question"), v.comment(commentName(verdict)))
	} else if inDoubt(refusal) {
		// Under the same id, it is safe to send again.
		sent.ID = v.typed("decisionId")
	}
	sent.blame(refusal)
	view.Problem = sent.Problem
}
