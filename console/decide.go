package console

import (
	"net/url"
	"strconv"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// decide takes the decision form, and then the page that confirms it.
func (v *visit) decide() error {
	s, err := v.status()
	if err != nil {
		return err
	}
	if v.typed("step") == "back" {
		return v.showProcess(s, nil)
	}
	req, err := v.decision(s)
	if err != nil {
		return v.showProcess(s, err)
	}
	if a := actionOf(s, req.GetVerdict()); v.typed("step") != "confirmed" {
		// Another wait gives the verdict another meaning, which must not be put up for confirming.
		if !process.Unasked(a.Verdict) && req.GetWaitId() != s.GetWait().GetId() {
			return v.showProcess(s, status.Error(codes.FailedPrecondition, "it has moved on since you opened the page. The timeline says who decided"))
		}
		if a.Effect != "" {
			return v.confirm(s, a)
		}
	}
	_, refusal := v.processes.Decide(v.ctx, req)
	switch status.Code(refusal) {
	case codes.OK:
		if batch := process.Carrier(s); batch != "" && req.GetVerdict() == process.Cancel {
			return v.redirect(pathOf(&pb.Status{Org: s.GetOrg(), Reference: string(batch)}))
		}
		return v.redirect(pathOf(s))
	case codes.InvalidArgument, codes.FailedPrecondition, codes.PermissionDenied, codes.AlreadyExists:
		return v.showProcess(s, refusal)
	default:
		// It may have been taken. Reloading the error page sends the same decision id.
		return refusal
	}
}

// decision gives each verdict only the fields that go with it, since all share one form.
func (v *visit) decision(s *pb.Status) (*pb.DecideRequest, error) {
	req := &pb.DecideRequest{
		Org: s.GetOrg(), Id: s.GetReference(), DecisionId: v.typed("decisionId"),
		Verdict: pb.Verdict(pb.Verdict_value[v.typed("verdict")]), Comment: strings.ReplaceAll(v.typed("comment"), "\r\n", "\n"),
	}
	if !process.Unasked(req.GetVerdict()) {
		req.Wait, req.WaitId = pb.Wait(pb.Wait_value[v.typed("wait")]), v.typed("waitId")
	}
	switch req.GetVerdict() {
	case process.Ask:
		req.Question = v.typed("question")
	case process.Propose:
		req.Correction = v.correction("correction")
	case process.Approve:
		req.Account, req.Once = v.typed("account"), v.typed("once") != ""
		for word := range strings.FieldsSeq(strings.ReplaceAll(v.typed("breaks"), ",", " ")) {
			n, err := strconv.ParseInt(word, 10, 64)
			if err != nil {
				return nil, status.Errorf(codes.InvalidArgument, "%.20q is not the number of a break", word)
			}
			req.Breaks = append(req.Breaks, n)
		}
	}
	return req, nil
}

func (v *visit) confirm(s *pb.Status, a action) error {
	fields := decisionFields(s, []action{a})
	fill(fields, v.r.PostForm)
	shown := factsOf(s)
	for _, f := range fields {
		shown.Add(f.Label, f.Value)
	}
	v.r.PostForm.Del("step")
	return v.show("confirm", screen{Title: "Confirm your decision", Body: struct {
		Status *pb.Status
		Action action
		Facts  process.Facts
		Typed  url.Values
	}{s, a, shown, v.r.PostForm}})
}

func (v *visit) correction(path string) *pb.Correction {
	return &pb.Correction{
		From: v.typed(path + ".from"), To: v.typed(path + ".to"),
		Amount: &pb.Money{Value: v.typed(path + ".amount.value"), Currency: v.typed(path + ".amount.currency")},
	}
}
