package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

func init() { Define(payments.Kind{}, Payment) }

// Payment pays a beneficiary from a customer's account.
func Payment(ctx workflow.Context, status *pb.Status) error {
	return runProcess(ctx, status, func(r *run) process.Ending {
		p := newPayment(r)
		if status.GetRecoveries() > 0 {
			return p.afterTermination()
		}
		return p.story()
	})
}

// story is told in order, though steps 3 and 5 may have been done along with an earlier one: see runAhead.
// A payment that has run ahead to its submission can no longer be stopped.
func (p *payment) story() process.Ending {
	// The money is the customer's to spend.
	if !p.reserve() { // 1
		return *p.stop
	}
	// The money is held. A cancellation, a rejection or the approval deadline gives it back.
	if !p.approval() || // 2
		!p.screenBeneficiary() || // 3
		!p.compliance() || // 4
		!p.commit() {
		return p.withdraw(*p.stop)
	}
	answer := p.submit() // 5
	if answer.State == rail.Withheld {
		return p.release(process.Rejected(pb.Reason_REASON_ACCOUNT_FROZEN))
	}
	// The money is held, and may be leaving. Only the rail's decline, a recall or two operators give it back.
	return p.conclude(p.settlement(answer)) // 6
}

func (p *payment) conclude(left bool) process.Ending {
	if !left {
		return p.release(process.Rejected(pb.Reason_REASON_SETTLEMENT_DECLINED))
	}
	// The money has left, and stays held until the ledger says so.
	return p.record() // 7
}

// afterTermination is the story of a payment whose first workflow was terminated from outside.
func (p *payment) afterTermination() process.Ending {
	submitted := slices.Contains(p.status.GetWait().GetAllowedVerdicts(), process.Approve)
	if p.resume(); submitted {
		return p.conclude(p.follow(p.answer))
	}
	// A database that was restored from a backup may not know of a send, so the rail is asked too.
	if answer := p.lookUp(); answer.State != rail.NotFound {
		return p.conclude(p.settlement(answer))
	}
	return p.release(process.Rejected(pb.Reason_REASON_TERMINATED))
}

type payment struct {
	*run
	order  *pb.Payment
	policy *pb.Policy
	hold   ledger.Hold
	rail   process.Partner
	// ahead holds the results of steps that were done before the story came to them.
	ahead activities.Progress
}

func newPayment(r *run) *payment {
	order := r.status.GetPayment()
	return &payment{run: r, order: order, policy: r.status.GetPolicy(), rail: process.Partner(order.GetRail()), hold: ledger.Hold{
		Reference: process.ReferenceOf(r.status),
		Account:   process.AccountOf(r.status, order.GetAccount()),
		Amount:    money.Of(order.GetAmount()),
	}}
}

func (p *payment) reserve() bool {
	if p.policy.GetApprovals() == 0 {
		p.runAhead(pb.Step_STEP_RESERVE, express.ReserveScreenSubmit)
	}
	receipt := p.ahead.Receipt
	if receipt.Result == "" {
		receipt = must(do[ledger.Receipt](p.run, step{name: pb.Step_STEP_RESERVE, options: untilWritten}, ledgerSteps.Reserve, p.hold))
	}
	p.note(receipt)
	if receipt.Result != ledger.Reserved {
		p.stopWith(process.Rejected(reasonFor(receipt.Result)))
	}
	return receipt.Result == ledger.Reserved
}

func (p *payment) approval() bool {
	return (p.policy.GetApprovals() == 0 || p.run.approval()) && !p.stopped()
}

func (p *payment) screenBeneficiary() bool {
	if p.policy.GetApprovals() > 0 {
		p.runAhead(pb.Step_STEP_SCREEN, express.ScreenSubmit)
	}
	if p.ahead.Findings == nil {
		p.order.Hits, p.order.ListVersion = p.screen(p.order.GetBeneficiary().GetName())
	}
	return !p.stopped()
}

func (p *payment) compliance() bool {
	if len(process.OpenHits(p.status)) > 0 {
		p.review()
	}
	return !p.stopped()
}

// commit passes the point of no return, unless a decision that has already arrived stops the payment.
func (p *payment) commit() bool { return !p.ahead.Committed.IsZero() || p.run.commit() }

// submit returns the rail's answer, which is empty if it never gave one.
func (p *payment) submit() rail.Answer {
	if answer := p.ahead.Answer; answer != nil {
		// A callback that has overtaken a decline is heard before the money is given back.
		if answer.State == rail.Declined {
			p.readDecisions()
		}
		process.CloseCurrent(p.status, p.now())
		return *answer
	}
	return p.send(within(p.policy.GetSettlementTimeout().AsDuration()))
}

func (p *payment) send(options workflow.ActivityOptions) rail.Answer {
	return answerOf(do[rail.Answer](p.run, step{name: pb.Step_STEP_SUBMIT, options: options, unless: p.calledBack}, rails.Submit, p.rail, p.hold, p.transfer()))
}

func (p *payment) transfer() rail.Transfer {
	to := p.order.GetBeneficiary()
	return rail.Transfer{
		Reference: p.hold.Reference, Amount: p.hold.Amount, Memo: p.order.GetMemo(),
		Beneficiary: rail.Beneficiary{
			Name: to.GetName(), IBAN: to.GetIban(), RoutingNumber: to.GetRoutingNumber(), AccountNumber: to.GetAccountNumber(),
		},
	}
}

func (p *payment) record() process.Ending {
	closing := activities.Closing{Expect: ledger.Posted, Ending: process.Completed}
	if result := p.mustMove(step{name: pb.Step_STEP_RECORD, options: writeOrGiveUp}, closing, ledgerSteps.Post, p.hold, payments.Moved(p.order)); result != ledger.Posted {
		return process.Rejected(reasonFor(result))
	}
	return process.Completed
}

func (p *payment) release(ending process.Ending) process.Ending {
	return p.giveBack(ending, ledgerSteps.Release)
}

// withdraw is release for a payment that this workflow has not submitted.
func (p *payment) withdraw(ending process.Ending) process.Ending {
	return p.giveBack(ending, ledgerSteps.Withdraw)
}

func (p *payment) giveBack(ending process.Ending, activity any) process.Ending {
	closing := activities.Closing{Expect: ledger.Released, Ending: ending}
	switch must(p.closeWith(step{name: pb.Step_STEP_RELEASE, options: untilWritten}, closing, activity, p.hold)) {
	case ledger.Posted:
		return process.Completed
	case activities.Submitted:
		// The workflow was reset, or restored from a backup, to before a send.
		return p.conclude(p.settlement(p.lookUp()))
	default:
		return ending
	}
}
