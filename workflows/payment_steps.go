package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

func (p *payment) needsApproval() bool { return p.policy.GetApprovals() > 0 }

// reserve holds the money, unless the fast path has asked the ledger already.
func (p *payment) reserve() bool {
	receipt := p.fast.Receipt
	if receipt.Result == "" {
		receipt = must(do[ledger.Receipt](p.run, step{name: pb.Step_STEP_RESERVE, options: untilWritten}, ledgerSteps.Reserve, p.hold))
		p.note(receipt)
	}
	if receipt.Result != ledger.Reserved {
		p.stopWith(process.Rejected(receipt.Result.Reason()))
	}
	return receipt.Result == ledger.Reserved
}

func (p *payment) approval() bool {
	return (!p.needsApproval() || p.run.approval()) && !p.stopped()
}

// screenBeneficiary screens the payee and the memo, unless the fast path has.
func (p *payment) screenBeneficiary() bool {
	if p.fast.Findings == nil {
		p.order.Hits, p.order.ListVersion = p.screen()
	}
	return !p.stopped()
}

// compliance has an analyst look at a payment that is not clean. One with no open hit is clean.
func (p *payment) compliance() bool {
	for clean := len(process.OpenHits(p.status)) == 0; !clean; {
		p.review(process.Block)
		// The review may have taken days.
		clean = p.stopped() || !p.has(screenAgain) || p.stillClean()
	}
	return !p.stopped()
}

// stillClean screens once more. If there is a hit that the analyst has not seen, the new findings replace the old.
func (p *payment) stillClean() bool {
	hits, listVersion := p.screen()
	if p.stopped() {
		return true
	}
	clean := len(p.unjudged(hits)) == 0
	if p.order.ListVersion = listVersion; !clean {
		p.order.Hits = hits
	}
	return clean
}

// submit returns the rail's answer, which is empty if it never gave one.
func (p *payment) submit() rail.Answer {
	return p.send(within(p.policy.GetSettlementTimeout().AsDuration()))
}

func (p *payment) send(options workflow.ActivityOptions) rail.Answer {
	return answerOf(do[rail.Answer](p.run, step{name: pb.Step_STEP_SUBMIT, options: options, unless: p.calledBack}, rails.Submit, p.rail, p.hold, rail.TransferOf(p.status)))
}

// record ends the hold with a step that pays.
func (p *payment) record(local bool, activity, detail any) process.Ending {
	closing := activities.Closing{Expect: ledger.Posted, Ending: process.Completed}
	if result := p.mustMove(step{name: pb.Step_STEP_RECORD, options: writeOrGiveUp, local: local}, closing, activity, p.hold, detail); result != ledger.Posted {
		return process.Rejected(result.Reason())
	}
	return process.Completed
}

func (p *payment) release(ending process.Ending) process.Ending {
	return p.endUnpaid(ending, ledger.Released, ledgerSteps.Release)
}

// withdraw is release for a payment that this workflow has not submitted.
func (p *payment) withdraw(ending process.Ending) process.Ending {
	if ending.Reason == pb.Reason_REASON_BLOCKED {
		return p.endUnpaid(ending, ledger.SetAside, ledgerSteps.Block)
	}
	return p.endUnpaid(ending, ledger.Released, ledgerSteps.Withdraw)
}

func (p *payment) endUnpaid(ending process.Ending, expect ledger.Result, activity any) process.Ending {
	closing := activities.Closing{Expect: expect, Ending: ending}
	switch must(p.closeWith(step{name: pb.Step_STEP_RELEASE, options: untilWritten}, closing, activity, p.hold)) {
	case ledger.Posted:
		return process.Completed
	case transfer.TooLate:
		// The workflow was reset, or restored from a backup, to before a send.
		return p.conclude(p.settlement(p.lookUp()))
	case expect:
		return ending
	case ledger.SetAside:
		return process.Rejected(pb.Reason_REASON_BLOCKED)
	default:
		return process.Rejected(pb.Reason_REASON_ALREADY_RELEASED)
	}
}
