package workflows

import (
	"cmp"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payins"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
)

func init() { Define(payins.Kind{}, PayIn) }

// PayIn credits money that a rail has received.
func PayIn(ctx workflow.Context, status *pb.Status) error {
	return runProcess(ctx, status, func(r *run) process.Ending {
		r.resume()
		in := status.GetPayIn()
		return payIn{
			run: r, in: in, addressee: process.AccountOf(status, in.GetAccount()),
			money: ledger.Arrival{Reference: process.ReferenceOf(status), Amount: money.Of(in.GetAmount()), KnownAs: cmp.Or(in.GetStatementReference(), in.GetTransferId())},
		}.story()
	})
}

func (p payIn) story() process.Ending {
	// The money is at the bank, and in no account yet.
	to := p.addressee
	if p.replaced() {
		return p.unbook()
	}
	if p.in.GetResembles() != "" {
		d := p.resolve(pb.Reason_REASON_POSSIBLE_DUPLICATE, process.Approve, process.Reject)
		if d.GetVerdict() == process.Reject {
			return p.unbook()
		}
		to = p.chosenBy(d)
	}

	var result ledger.Result
	if clean := p.isClean(); clean && to == p.addressee {
		result = p.credit(ledgerSteps.Credit, p.money, to)
	} else if result = p.suspend(); result != ledger.Credited {
		// The money is held in suspense. Rejected, it is blocked: it must not simply be sent back.
		if !clean && p.review().GetVerdict() == process.Reject {
			return p.setAside(pb.Reason_REASON_COMPLIANCE_REJECTED)
		}
		result = p.direct(to)
	}

	for result != ledger.Credited {
		// The money is held in suspense, because the account cannot take it.
		d := p.resolve(result.Reason(), process.Approve, process.Reject)
		if d.GetVerdict() == process.Reject {
			return p.setAside(pb.Reason_REASON_LEFT_IN_SUSPENSE)
		}
		result = p.direct(p.chosenBy(d))
	}
	return process.Completed
}

type payIn struct {
	*run
	in        *pb.PayIn
	addressee ledger.Key
	money     ledger.Arrival
}

// isClean is false for a pay-in that screening cannot vouch for, such as one with no sender's name.
// What there is of it is still screened, for the analyst.
func (p payIn) isClean() bool {
	named := process.IsName(p.in.GetSender().GetName())
	if named || len(payins.Kind{}.Parties(p.status)[0].Texts) > 0 && p.has(namelessScreened) {
		p.in.Hits, p.in.ListVersion = p.screen()
	}
	return payins.Screenable(p.in) && len(process.OpenHits(p.status)) == 0
}

func (p payIn) credit(activity any, args ...any) ledger.Result {
	return p.mustMove(step{name: pb.Step_STEP_CREDIT, options: writeOrGiveUp}, untilCredited, activity, args...)
}

func (p payIn) chosenBy(d *pb.Decision) ledger.Key {
	if d.GetAccount() == "" {
		return p.addressee
	}
	return must(process.ParseAccountKey(d.GetAccount()))
}

// direct gives the money in suspense to an account. One of another org gets a pay-in of its own.
func (p payIn) direct(to ledger.Key) ledger.Result {
	if to.Org == p.org() || !p.has(directedElsewhere) {
		return p.credit(ledgerSteps.Direct, p.money, to, p.try())
	}
	closing := untilCredited
	if p.org() != process.Platform {
		closing.Ending = process.Rejected(pb.Reason_REASON_DIRECTED_ELSEWHERE)
	}
	return p.mustMove(step{name: pb.Step_STEP_RELEASE, options: writeOrGiveUp}, closing, ledgerSteps.Redirect, p.money, to, p.try())
}

// replaced reports whether the bank has withdrawn this report for one that says more.
func (p payIn) replaced() bool {
	return slices.ContainsFunc(p.status.GetDecisions(), func(d *pb.Decision) bool {
		return d.GetActor().GetPartner() && d.GetVerdict() == process.Reject && d.GetOutcome() == process.Applied
	})
}

// unbook leaves the money to another report of it, unless a terminated workflow has dealt with it.
func (p payIn) unbook() process.Ending {
	closing := activities.Closing{Expect: ledger.Unbooked, Ending: process.Rejected(pb.Reason_REASON_BOOKED_ELSEWHERE)}
	switch p.mustMove(step{name: pb.Step_STEP_RELEASE, options: writeOrGiveUp}, closing, ledgerSteps.Unbook, p.money) {
	case ledger.Credited:
		return process.Completed
	case ledger.SetAside:
		return process.Rejected(pb.Reason_REASON_LEFT_IN_SUSPENSE)
	default:
		return closing.Ending
	}
}

func (p payIn) suspend() ledger.Result {
	return p.mustMove(step{name: pb.Step_STEP_SUSPEND, options: writeOrGiveUp}, untilCredited, ledgerSteps.Suspend, p.money)
}

func (p payIn) setAside(reason pb.Reason) process.Ending {
	if p.replaced() {
		return p.unbook()
	}
	closing, block := activities.Closing{Expect: ledger.SetAside, Ending: process.Rejected(reason)}, reason == pb.Reason_REASON_COMPLIANCE_REJECTED
	if p.mustMove(step{name: pb.Step_STEP_RELEASE, options: writeOrGiveUp}, closing, ledgerSteps.SetAside, p.money, block) == ledger.Credited {
		return process.Completed
	}
	return closing.Ending
}
