package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/cases"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

func init() { Define(cases.Kind{}, Case) }

// Case is something for staff to look into. It takes notes for as long as it is open.
func Case(ctx workflow.Context, status *pb.Status) error {
	return runProcess(ctx, status, func(r *run) process.Ending {
		c := staffCase{run: r, file: status.GetCase()}
		if !r.resume() && c.file.GetCorrection() != nil {
			c.file.Proposal, c.file.ProposedBy = c.file.GetCorrection(), process.StarterOf(status)
		}
		if len(c.file.GetHits()) > 0 {
			return c.hitReview()
		}
		if c.file.GetAbout() != "" || c.file.GetCorrection() != nil {
			return c.discrepancy()
		}
		return c.investigation()
	})
}

type staffCase struct {
	*run
	file *pb.Case
}

func (c staffCase) await(kind pb.Wait, verdicts ...pb.Verdict) *pb.Decision {
	return c.wait(wait{kind: kind, verdicts: verdicts, timeout: c.status.GetPolicy().GetCaseTimeout().AsDuration(), patient: true})
}

// investigation is an analyst's case. It ends cleared, or with the account frozen.
func (c staffCase) investigation() process.Ending {
	reference, account := process.ReferenceOf(c.status), process.AccountOf(c.status, c.file.GetAccount())
	if c.await(pb.Wait_WAIT_COMPLIANCE, process.Approve, process.Reject).GetVerdict() == process.Reject {
		return c.freeze()
	}
	if c.file.GetUnfreeze() {
		unfreeze := step{name: pb.Step_STEP_UNFREEZE, options: untilWritten}
		c.file.StillFrozenBy = must(do[activities.Freezes](c.run, unfreeze, ledgerSteps.Unfreeze, reference, account, c.status.GetStartedAt().AsTime())).By
	}
	return process.Completed
}

// hitReview is Sluice's own case for an analyst, about a holder's hits or those of a process that has ended.
func (c staffCase) hitReview() process.Ending {
	switch {
	case c.review().GetVerdict() == process.Approve:
		return process.Completed
	case c.file.GetAccount() != "":
		return c.freeze()
	default:
		return process.Rejected(pb.Reason_REASON_COMPLIANCE_REJECTED)
	}
}

func (c staffCase) freeze() process.Ending {
	c.write(pb.Step_STEP_FREEZE, ledgerSteps.Freeze, process.ReferenceOf(c.status), process.AccountOf(c.status, c.file.GetAccount()))
	return process.Rejected(pb.Reason_REASON_ACCOUNT_FROZEN)
}

// discrepancy is an operator's case. It ends with nothing to correct, or with one correction that
// one operator proposed and another approved.
func (c staffCase) discrepancy() process.Ending {
	for {
		if c.file.GetProposal() == nil {
			d := c.await(pb.Wait_WAIT_RESOLUTION, process.Approve, process.Propose)
			if d.GetVerdict() == process.Approve {
				return process.Completed
			}
			c.file.Proposal, c.file.ProposedBy, c.file.CorrectionRefused = d.GetCorrection(), process.PersonOf(d.GetActor()), ""
		}
		if c.await(pb.Wait_WAIT_RESOLUTION, process.Approve, process.Reject).GetVerdict() == process.Approve {
			result := c.correct(c.file.GetProposal())
			if result == ledger.Done {
				return process.Completed
			}
			c.file.CorrectionRefused = string(result)
			// The timeline keeps it beyond the next proposal.
			c.status.Timeline[len(c.status.GetTimeline())-1].LastError = "the ledger refused " + display.Correction(c.file.GetProposal()) + ": " + string(result)
		}
		c.file.Proposal, c.file.ProposedBy = nil, nil
	}
}

func (c staffCase) correct(proposal *pb.Correction) ledger.Result {
	correction := ledger.Correction{
		Reference: process.ReferenceOf(c.status), Amount: money.Of(proposal.GetAmount()),
		From: must(process.ParseAccountKey(proposal.GetFrom())), To: must(process.ParseAccountKey(proposal.GetTo())),
		Payment: process.Reference(c.file.GetAboutReference()), Payer: process.AccountOf(c.status, c.file.GetAccount()),
	}
	closing := activities.Closing{Expect: ledger.Done, Ending: process.Completed}
	return c.mustMove(step{name: pb.Step_STEP_CORRECT, options: writeOrGiveUp}, closing, ledgerSteps.Correct, correction, c.try())
}
