package console

import (
	"net/url"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// confirmation is all that bears on a decision that cannot be undone.
type confirmation struct {
	Status *pb.Status
	Action action
	// To is where Typed is posted again.
	To       string
	Typed    url.Values
	Warnings []string
	Hits     []*pb.Hit
	// Memory says whether the hits are cleared for later processes too.
	Memory string
	Breaks *breaksView
	Facts  process.Facts
}

// LeavesOne reports whether the effect waits for a second approver.
func (c confirmation) LeavesOne() bool {
	return c.Action.Verdict == process.Approve && leavesOne(c.Status)
}

// confirmPage leads to the process once there is nothing left to confirm, as after going back to it.
func (v *visit) confirmPage() error {
	s, err := v.status()
	if err != nil {
		return err
	}
	switch taken, _ := v.takeUp(pathOf(s), v.addressed); {
	case len(v.r.PostForm) == 0 || v.ownDecision(s, v.typed("decisionId")) != nil:
		return v.redirect(withValues(pathOf(s), v.listQuery()))
	case !taken:
		return v.backToForm(s, nil)
	}
	a, req, err := v.decision(s)
	if err != nil {
		return v.backToForm(s, err)
	}
	return v.confirm(s, a, req)
}

func (v *visit) confirm(s *pb.Status, a action, req *pb.DecideRequest) (err error) {
	c := confirmation{Status: s, Action: a, To: withValues(pathOf(s), v.listQuery()), Typed: v.r.PostForm, Warnings: process.BriefOf(s).Warnings}
	if a.Wait == pb.Wait_WAIT_COMPLIANCE {
		c.Hits = inWords(process.OpenHits(s))
	}
	if clearsHits(s, a) {
		c.Memory = memoryOf(s, req)
	}
	for _, f := range fieldsOf(s, a) {
		if f.Type != process.Checkbox {
			c.Facts.Add(f.Label, v.typed(f.Name))
		}
	}
	c.Facts = append(c.Facts, without(factsOf(s), c.Warnings)...)
	if c.Breaks, err = v.breaksToResolve(s, req); err != nil {
		return err
	}
	return v.show("confirm", screen{Title: "Confirm your decision", Body: c, Here: pathOf(s)})
}

func memoryOf(s *pb.Status, req *pb.DecideRequest) string {
	switch {
	case process.Remembered(&pb.Decision{Verdict: req.GetVerdict(), Once: req.GetOnce(), Comment: req.GetComment()}):
		where := ""
		if account := process.KindOf(s).Review(s).Account; account != "" {
			where = " at the bank account " + account
		}
		return "This will be remembered, with your comment as the reason. For " + s.GetOrg() + ", the same match" + where +
			" will not wait for compliance again, until the list's entry changes or the clearance is revoked."
	case req.GetOnce():
		return "This will not be remembered. It clears this " + process.TraitsOf(s).Word + " alone."
	default:
		return "This will not be remembered, since you gave no reason. It clears this " + process.TraitsOf(s).Word + " alone."
	}
}

// inWords names the hits' fields as a person would.
func inWords(hits []*pb.Hit) []*pb.Hit {
	for i, hit := range hits {
		hits[i] = proto.CloneOf(hit)
		hits[i].Field = display.FieldWords(hit.GetField())
	}
	return hits
}

// leavesOne reports whether another approval must follow the next.
func leavesOne(s *pb.Status) bool {
	return s.GetWait().GetKind() == pb.Wait_WAIT_APPROVAL && len(process.Approvers(s))+1 < int(s.GetPolicy().GetApprovals())
}

// without leaves out the facts that a page says elsewhere.
func without(facts process.Facts, said []string) process.Facts {
	return slices.DeleteFunc(facts, func(f process.Fact) bool { return slices.Contains(said, f.Value) })
}
