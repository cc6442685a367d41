package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

func init() { Define(payments.Kind{}, Payment) }

// Payment pays a beneficiary from a customer's account.
func Payment(ctx workflow.Context, status *pb.Status) error {
	return runProcess(ctx, status, func(r *run) process.Ending {
		p := newPayment(r)
		if p.order.GetScheme() == pb.Scheme_SCHEME_BOOK {
			return p.betweenOwnAccounts()
		}
		if r.afterEnd = r.reportHits; status.GetRecoveries() > 0 {
			return p.afterTermination()
		}
		if status.GetInBatch() != nil {
			return p.apart()
		}
		return p.story()
	})
}

// story is the seven steps. The fast path tries several of them at once. If it meets a hit, a decision or a
// slow screening, it stops before sending, and the steps below do what it has left.
func (p *payment) story() process.Ending {
	// The money is the customer's to spend.
	if p.policy.GetPastDailyTotal() {
		return process.Rejected(pb.Reason_REASON_DAILY_LIMIT)
	}
	atOnce := !p.needsApproval() && !p.scheduled()
	if atOnce && p.fastPath(pb.Step_STEP_RESERVE, express.ReserveScreenSubmit) { // 1, 3 and 5
		return p.settle(p.fastAnswer())
	}
	if !p.scheduled() && !p.reserve() { // 1
		return *p.stop
	}
	// The money is held, though a scheduled payment's only from its day. A cancellation, a rejection or a deadline gives it back.
	if !p.approval() || !p.reserveWhenDue() { // 2
		return p.withdraw(*p.stop)
	}
	if !atOnce && p.fastPath(pb.Step_STEP_SCREEN, express.ScreenSubmit) { // 3 and 5
		return p.settle(p.fastAnswer())
	}
	// The money is still held, and the fast path has sent nothing. An analyst may also block it.
	if !p.screenBeneficiary() || // 3
		!p.compliance() || // 4
		!p.commit() {
		return p.withdraw(*p.stop)
	}
	return p.settle(p.submit()) // 5
}

// settle goes on from the rail's answer to the submission. The payment can no longer be cancelled.
func (p *payment) settle(answer rail.Answer) process.Ending {
	if answer.State == rail.Withheld {
		// A freeze came before the send, and the money is back in the account.
		return p.release(process.Rejected(pb.Reason_REASON_ACCOUNT_FROZEN))
	}
	// The money is held, and may be leaving. Only the rail's decline, a recall or two operators give it back.
	return p.conclude(p.settlement(answer)) // 6
}

func (p *payment) conclude(left bool) process.Ending {
	if !left {
		return p.release(process.Rejected(pb.Reason_REASON_SETTLEMENT_DECLINED))
	}
	// The money has left, and stays held until the ledger says so. No later decision can change that, so the step may be local.
	return p.record(p.postsLocally(), ledgerSteps.Post, payments.Moved(p.order)) // 7
}

// betweenOwnAccounts needs no bank and no screening. The money is held only for an approval, or on its day.
func (p *payment) betweenOwnAccounts() process.Ending {
	if p.resume() {
		return p.release(process.Rejected(pb.Reason_REASON_TERMINATED))
	}
	if p.needsApproval() && !p.scheduled() && !p.reserve() {
		return *p.stop
	}
	if !p.approval() || !p.reserveWhenDue() || !p.commit() {
		return p.release(*p.stop)
	}
	// Until the history has the step, a cancellation could yet come first. So it is not local.
	return p.record(false, ledgerSteps.MoveTo, process.AccountOf(p.status, p.order.GetBeneficiary().GetAccount()))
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
	for _, d := range p.status.GetDecisions() {
		if d.GetVerdict() == process.Block && d.GetOutcome() == process.Applied {
			return p.withdraw(process.StoppedBy(d))
		}
	}
	return p.release(process.Rejected(pb.Reason_REASON_TERMINATED))
}

type payment struct {
	*run
	order  *pb.Payment
	policy *pb.Policy
	hold   ledger.Hold
	rail   process.Partner
	// fast is how far the fast path came.
	fast activities.Progress
}

func newPayment(r *run) *payment {
	order := r.status.GetPayment()
	return &payment{run: r, order: order, policy: r.status.GetPolicy(), rail: process.Partner(order.GetRail()), hold: ledger.HoldOf(r.status)}
}
