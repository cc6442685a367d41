package console

import (
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

var errMovedOn = status.Error(codes.FailedPrecondition, "it has moved on since you opened the page. The timeline says who decided")

// decide takes a decision's form, and then the page that confirms it.
func (v *visit) decide() error {
	step := v.typed("step")
	v.r.PostForm.Del("step")
	s, err := v.status()
	switch {
	case inDoubt(err):
		return v.carry(v.r.URL.EscapedPath(), v.answerAt(v.r.URL.EscapedPath(), v.listQuery()), err, func() error { return err })
	case err != nil:
		return err
	case step == "back":
		return v.backToForm(s, nil)
	}
	a, req, err := v.decision(s)
	if err != nil {
		return v.backToForm(s, err)
	}
	if a.Effect != "" && step != "confirmed" {
		return v.carry(pathOf(s), v.answerAt(pathOf(s)+"/confirm", v.listQuery()), nil, func() error { return v.confirm(s, a, req) })
	}
	if _, err := v.processes.Decide(v.ctx, req); err != nil {
		return v.backToForm(s, err)
	}
	v.dropDraft(pathOf(s))
	if batch := process.Carrier(s); batch != "" && a.WaitID == "" {
		s = &pb.Status{Org: s.GetOrg(), Reference: string(batch)}
	}
	return v.redirect(withValues(pathOf(s), v.listQuery()))
}

func (v *visit) backToForm(s *pb.Status, refusal error) error {
	if refusal != nil && !belongsOnForm(refusal) {
		return refusal
	}
	return v.carry(pathOf(s), v.answerAt(pathOf(s), v.listQuery()), refusal, func() error { return v.showProcess(s, refusal) })
}

// inDoubt reports whether a call may have taken effect, though it failed.
func inDoubt(err error) bool {
	code := status.Code(err)
	return code == codes.Unavailable || code == codes.DeadlineExceeded
}

// ownDecision is what the user has sent under a decision id, or nil.
func (v *visit) ownDecision(s *pb.Status, id string) *pb.Decision {
	return process.Find(s, &pb.Decision{DecisionId: id, Actor: v.Caller.Actor()})
}

// chosen is the action that the form asks for. Another wait would give its verdict another meaning.
func (v *visit) chosen(s *pb.Status) (action, error) {
	verdict := pb.Verdict(pb.Verdict_value[v.typed("verdict")])
	a, offered := actionFor(actionsOf(s, v.Caller), verdict)
	switch {
	case !process.Unasked(verdict) && v.typed("waitId") != s.GetWait().GetId():
		return a, errMovedOn
	case !offered:
		return a, status.Error(codes.FailedPrecondition, "that is no longer open to you. The timeline says what has happened")
	default:
		return a, nil
	}
}

// decision reads the form, and refuses all that can be known to be wrong before it is sent.
func (v *visit) decision(s *pb.Status) (action, *pb.DecideRequest, error) {
	a, err := v.chosen(s)
	sent := v.ownDecision(s, v.typed("decisionId"))
	if sent != nil {
		// It goes as it did the first time, and the API says what became of it.
		a, err = action{Offer: process.Offer{Verdict: pb.Verdict(pb.Verdict_value[v.typed("verdict")]), Wait: sent.GetWait(), WaitID: sent.GetWaitId()}}, nil
	}
	if err != nil {
		return a, nil, err
	}
	req := &pb.DecideRequest{
		Org: s.GetOrg(), Id: s.GetReference(), DecisionId: v.typed("decisionId"),
		Verdict: a.Verdict, Wait: a.Wait, WaitId: a.WaitID, Comment: v.comment(commentName(a.Verdict)),
	}
	switch a.Verdict {
	case process.Ask:
		req.Question = v.typed("question")
	case process.Propose:
		req.Correction, err = v.correction()
	case process.Approve:
		req.Account, req.Once = v.typed("account"), v.typed("once") != ""
		req.Breaks, err = v.tickedBreaks(s)
	}
	if err == nil && sent == nil {
		err = v.foresee(s, req)
	}
	return a, req, asRefusal(err)
}
