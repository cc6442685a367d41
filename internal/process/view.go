package process

import (
	"slices"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Show changes a status into what the caller may see of it now.
func Show(s *pb.Status, c Caller, now time.Time) *pb.Status {
	if wait := s.GetWait(); wait != nil {
		wait.Overdue = wait.GetOverdue() || wait.GetDeadline() != nil && now.After(wait.GetDeadline().AsTime())
		wait.AllowedVerdicts = slices.DeleteFunc(slices.Clone(wait.GetAllowedVerdicts()), func(verdict pb.Verdict) bool {
			return !c.MaySend(s, wait.GetKind(), verdict) || Barred(s, wait.GetKind(), verdict).is(c.Person())
		})
	}
	if addBankWords(s); c.IsStaff() {
		return s
	}
	hideConfidentialReasons(s)
	clearMarked(s.ProtoReflect(), pb.E_StaffOnly)
	s.Entries = slices.DeleteFunc(s.Entries, func(e *pb.Entry) bool { return Org(e.GetOrg()) != c.Org })
	// Even an unused decision of an analyst would tell a customer that it is being looked at.
	s.Decisions = slices.DeleteFunc(s.Decisions, func(d *pb.Decision) bool {
		return Org(d.GetActor().GetOrg()) == Platform && d.GetOutcome() != Applied
	})
	for _, d := range s.GetDecisions() {
		if Org(d.GetActor().GetOrg()) != c.Org {
			d.Actor.Subject, d.Actor.Through, d.Comment, d.DecisionId, d.Refusal = nameFor(d, c.Org), nil, "", "", nil
		}
	}
	s.Timeline = slices.DeleteFunc(s.Timeline, func(item *pb.TimelineItem) bool { return item.GetStep() == pb.Step_STEP_REMEMBER })
	for _, item := range s.GetTimeline() {
		// Why a payment was refused is what Start would have told the customer.
		refusal := item.GetStep() == pb.Step_STEP_PAY && item.GetEndedAt() != nil
		if item.GetLastError() != "" && !refusal {
			item.LastError = "the " + StepWord(item) + " step failed"
			if item.GetEndedAt() == nil {
				item.LastError += ", and is being tried again"
			}
		}
	}
	return s
}

// nameFor is who made a decision, as a member of org is told. Analysts stay unnamed to customers.
func nameFor(d *pb.Decision, org Org) string {
	if org != Platform && Org(d.GetActor().GetOrg()) == Platform && slices.Contains(grants[Compliance].decides, d.GetWait()) {
		return string(Compliance)
	}
	return d.GetActor().GetSubject()
}
