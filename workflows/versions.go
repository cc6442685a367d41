package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// change is something that a workflow does otherwise than it did in the release. A history that passed the
// place under the release replays as it went. Any other process, also one that was open then, goes the new way.
type change string

const (
	// secondOperator: an operator's rejection first recalls the transfer, and may need a second operator.
	secondOperator change = "second-operator"
	// honestRetry: an operator's retry sends what never arrived, and waits only for what the rail has.
	honestRetry change = "honest-retry"
	// storedDecisions: the database is asked for decisions before the point of no return.
	storedDecisions change = "stored-decisions"
	// hitsOutlive: a confirmed hit stays on its account, and a process that is stopped early hands its hits to a case.
	hitsOutlive change = "hits-outlive"
	// screenAgain: a payment is screened once more after its review.
	screenAgain change = "screen-again"
	// secondAnalyst: whoever opened a case to unfreeze an account cannot clear it.
	secondAnalyst change = "second-analyst"
	// namelessScreened: the other texts of a pay-in with no sender's name are screened.
	namelessScreened change = "nameless-screened"
	// samePerson: subjects that differ only in case or in invisible characters are one person.
	samePerson change = "same-person"
	// directedElsewhere: a pay-in that goes to another org does not end as credited to its own.
	directedElsewhere change = "directed-elsewhere"
	// freshAlert: an approved alert is held against the facts again before it is posted.
	freshAlert change = "fresh-alert"
)

// has adds events to the history, so ask only where the two ways part.
func (r *run) has(c change) bool {
	return workflow.GetVersion(r.ctx, string(c), workflow.DefaultVersion, 1) == 1
}

// postsLocally is the gate of the local last step. To ask has would cost each payment two events, and there is no need:
// the release made a payment's reference in another way.
func (r *run) postsLocally() bool { return process.HasPaymentReference(r.status) }

// judgement is process.Judge, but for a first person whom the release let through as the second.
func (r *run) judgement(d *pb.Decision) (pb.Outcome, *pb.Refusal) {
	outcome, refusal := process.Judge(r.status, d)
	if outcome == process.Applied && r.objection != nil {
		if refusal := r.objection(d); refusal != nil {
			return process.Refused, refusal
		}
	}
	spelledAlike := func(name string) bool { return slices.Contains(process.PersonOf(d.GetActor()), name) }
	switch {
	case refusal.GetCause() != pb.RefusalCause_REFUSAL_CAUSE_OWN_PROCESS:
		return outcome, refusal
	case r.status.GetCase().GetUnfreeze():
		if r.has(secondAnalyst) {
			return outcome, refusal
		}
	case slices.ContainsFunc(process.Barred(r.status, d.GetWait(), d.GetVerdict()), spelledAlike) || r.has(samePerson):
		return outcome, refusal
	}
	byStranger := proto.CloneOf(d)
	byStranger.Actor.Subject, byStranger.Actor.Through = d.GetReference(), nil
	return process.Judge(r.status, byStranger)
}
