package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/onboardings"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/screening/identity"
)

func init() { Define(onboardings.Kind{}, Onboarding) }

// Onboarding checks an applicant, and opens their account.
func Onboarding(ctx workflow.Context, status *pb.Status) error {
	return runProcess(ctx, status, func(r *run) process.Ending {
		if r.afterEnd = r.reportHits; r.resume() {
			return process.Rejected(pb.Reason_REASON_TERMINATED)
		}
		o := onboarding{run: r, application: status.GetOnboarding()}
		// There is no account yet, so stopping leaves nothing to undo.
		if !o.screenParties() || !o.verification() || !o.compliance() || !o.commit() {
			return *o.stop
		}
		return o.open()
	})
}

type onboarding struct {
	*run
	application *pb.Onboarding
}

func (o onboarding) screenParties() bool {
	o.application.Hits, o.application.ListVersion = o.screen()
	return !o.stopped()
}

func (o onboarding) verification() bool {
	party := func(p *pb.Party) identity.Party { return identity.Party{Name: p.GetName(), Country: p.GetCountry()} }
	request := identity.Request{Reference: process.ReferenceOf(o.status), Holder: party(o.application.GetHolder()), Owners: []identity.Party{}}
	for _, owner := range o.application.GetOwners() {
		request.Owners = append(request.Owners, party(owner))
	}
	timeout := o.status.GetPolicy().GetVerificationTimeout().AsDuration()
	asking := step{name: pb.Step_STEP_VERIFY, options: within(timeout), unless: func() bool { return o.stopped() || o.calledBack() }}
	if _, err := do[struct{}](o.run, asking, verifiers.Verify, process.Partner(o.application.GetVerifier()), request); err != nil && !o.calledBack() {
		o.stopWith(process.Rejected(pb.Reason_REASON_VERIFICATION_EXPIRED))
	}

	d := o.waitOrExpire(pb.Reason_REASON_VERIFICATION_EXPIRED,
		wait{kind: pb.Wait_WAIT_VERIFICATION, verdicts: []pb.Verdict{process.Approve, process.Reject, process.Review}, timeout: timeout})
	o.application.Referred = d.GetVerdict() == process.Review
	return !o.stopped()
}

// compliance goes back and forth between the analyst and the applicant until the analyst decides.
func (o onboarding) compliance() bool {
	for needed := o.application.GetReferred() || len(process.OpenHits(o.status)) > 0; needed && !o.stopped(); {
		d := o.review(process.Ask)
		if d.GetVerdict() != process.Ask {
			break
		}
		asked := &pb.Question{Question: d.GetQuestion()}
		o.application.Questions = append(o.application.Questions, asked)
		asked.Answer = o.waitOrExpire(pb.Reason_REASON_INFORMATION_EXPIRED, wait{
			kind: pb.Wait_WAIT_INFORMATION, verdicts: []pb.Verdict{process.Answer},
			timeout: o.status.GetPolicy().GetInformationTimeout().AsDuration(),
		}).GetComment()
	}
	return !o.stopped()
}

func (o onboarding) open() process.Ending {
	account, currency := process.AccountOf(o.status, o.application.GetAccount()), money.Currency(o.application.GetCurrency())
	closing := activities.Closing{Expect: ledger.Done, Ending: process.Completed}
	if o.mustMove(step{name: pb.Step_STEP_OPEN_ACCOUNT, options: writeOrGiveUp}, closing, ledgerSteps.OpenAccount, account, currency) == ledger.Taken {
		return process.Rejected(pb.Reason_REASON_ACCOUNT_EXISTS)
	}
	return process.Completed
}
