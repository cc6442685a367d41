package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

// scheduled reports whether the process has a later executeOn.
func (r *run) scheduled() bool { return r.status.GetPolicy().GetDue() != nil }

// onTheDay waits until the policy's Due, and then tries to reserve until its LastTry. It reports whether the
// process goes on. If not, a try may still have held the money just as the process was stopped.
//
// try stops the process for any refusal but short funds. It runs its activity by await, not by do, as the
// timeline is kept here: all the later tries share one wait.
func (r *run) onTheDay(longestPause time.Duration, try func(last bool) (funded bool)) bool {
	if !r.waitUntil(r.status.GetPolicy().GetDue().AsTime()) {
		return false
	}
	lastTry := r.status.GetPolicy().GetLastTry().AsTime()
	short := func() bool {
		last := !r.now().Before(lastTry)
		funded := try(last)
		if !funded && last {
			r.stopWith(process.Rejected(pb.Reason_REASON_INSUFFICIENT_FUNDS))
		}
		return !funded && !r.stopped()
	}
	process.BeginStep(r.status, pb.Step_STEP_RESERVE, r.now())
	// The pause doubles, since a top-up is likeliest soon after the org is told.
	for pause := time.Second; short(); pause = min(2*pause, longestPause) {
		if r.status.GetWait() == nil {
			process.AwaitFunds(r.status, r.now())
		}
		if !r.sleep(min(pause, lastTry.Sub(r.now()))) {
			break
		}
	}
	process.CloseCurrent(r.status, r.now())
	return !r.stopped()
}

// sleep leaves the open wait as it is, and reports whether the process goes on.
func (r *run) sleep(pause time.Duration) bool {
	ctx, cancel := workflow.WithCancel(r.ctx)
	defer cancel()
	over := workflow.NewTimer(ctx, pause)
	r.block(func() bool { return over.IsReady() || r.stopped() }, true)
	r.readDecisions()
	return !r.stopped()
}

// reserveWhenDue holds a scheduled payment's money on its day, and reports whether the payment goes on.
func (p *payment) reserveWhenDue() bool {
	return !p.scheduled() || p.onTheDay(5*time.Minute, func(bool) bool {
		receipt := must(await[ledger.Receipt](p.run, step{options: untilWritten}, true, ledgerSteps.ReserveIfFunded, p.hold))
		if p.note(receipt); receipt.Result != ledger.Reserved && receipt.Result != ledger.InsufficientFunds {
			p.stopWith(process.Rejected(receipt.Result.Reason()))
		}
		// No bank answers with the real day of a transfer between own accounts.
		if p.order.GetScheme() == pb.Scheme_SCHEME_BOOK && p.now().Sub(p.policy.GetLastTry().AsTime()) > scheme.CarryingTime {
			p.order.ExecutionDate = ""
		}
		return receipt.Result == ledger.Reserved
	})
}
