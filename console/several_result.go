package console

import (
	"fmt"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// decideSeveral sends one verdict to each payment. A decision id counts within one process, so all share the form's.
func (v *visit) decideSeveral() error {
	picks, err := picksOf(v.r.URL.Query()["process"])
	if err != nil {
		return err
	}
	id, verdict, comment := v.typed("decisionId"), pb.Verdict(pb.Verdict_value[v.typed("verdict")]), v.comment("comment")
	if verdict != process.Approve && verdict != process.Reject {
		return status.Error(codes.InvalidArgument, "several payments can only be approved or rejected")
	}
	request := func(p *pick) *pb.DecideRequest {
		return &pb.DecideRequest{Org: p.org, Id: p.reference, DecisionId: id, Wait: pb.Wait_WAIT_APPROVAL, WaitId: p.waitID, Verdict: verdict, Comment: comment}
	}
	for _, p := range picks {
		if _, err := process.DecisionFrom(request(p), v.Caller); err != nil {
			refusal := asRefusal(err)
			return v.carry(severalPath, v.answerAt(severalPath, queryOf(picks)), refusal, func() error { return v.showSeveral(refusal) })
		}
	}
	// The result is read from the records, so a call that fails need not stop the others.
	if err := eachPick(picks, func(p *pick) error {
		if _, err := v.processes.Decide(v.ctx, request(p)); err != nil && !belongsOnForm(err) {
			return err
		}
		return nil
	}); err != nil {
		return err
	}
	result := v.answerAt(severalPath+"/result", queryOf(picks))
	return v.carry(severalPath, result, nil, func() error { return v.redirect(result) })
}

// severalResult says what is on record under the decision id, for each payment.
type severalResult struct {
	Picks   []*pick
	Summary string
	// Again reviews those that the decision did not reach, if there are any.
	Again string
}

func (v *visit) severalResultPage() error {
	picks, err := v.picked()
	if err != nil {
		return err
	}
	id, taken := v.asked("decision"), 0
	var missed []*pick
	for _, p := range picks {
		switch d := v.ownDecision(p.Status, id); {
		case d == nil && v.obstacle(p) == "":
			p.Said, p.Tone, missed = "Not decided: your decision has not reached it.", "error", append(missed, p)
		case d == nil:
			p.Said, p.Tone = "Not decided. "+v.obstacle(p), "error"
		case d.GetOutcome() == process.Refused:
			p.Said, p.Tone = "Refused: "+display.Plain(d.GetRefusal().GetMessage())+".", "error"
		case d.GetOutcome() != process.Applied:
			p.Said, p.Tone = "Your decision is stored, and is judged when a worker answers.", "amiss"
		default:
			p.Said, p.Tone, taken = appliedWords(p, d), "taken", taken+1
		}
	}
	result := severalResult{Picks: picks, Summary: fmt.Sprintf("Your decision took effect on %d of %s.", taken, display.Count(int32(len(picks)), "payment"))}
	if len(missed) > 0 {
		query := queryOf(missed)
		query.Set("decision", id)
		result.Again = withValues(severalPath, query)
	}
	page := screen{Title: "What became of each", Body: result, Here: "/"}
	if slices.ContainsFunc(picks, func(p *pick) bool { return p.Status.GetState() == pb.State_STATE_RUNNING || p.Status.GetStale() }) {
		page.Follow = v.refreshed()
	}
	return v.show("several_result", page)
}

func appliedWords(p *pick, d *pb.Decision) string {
	switch {
	case d.GetVerdict() != process.Approve:
		return "You rejected it."
	case p.Status.GetWait().GetId() == p.waitID:
		return "You approved it, and it waits for a second approver."
	default:
		return "You approved it."
	}
}
