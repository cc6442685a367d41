package workflows

import (
	"cmp"

	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/ledger"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

// PayIn credits money that a rail has received.
func PayIn(ctx workflow.Context, status *pb.Status) error {
	return tell(ctx, status, func(r *run) process.Ending {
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
	var result ledger.Result
	if p.senderIsClean() {
		result = p.credit(books.Credit, p.money, p.addressee)
	} else if result = p.suspend(); result != ledger.Credited {
		// The money is held in suspense. Rejected, it is blocked: it must not simply be sent back.
		if p.review().GetVerdict() == process.Reject {
			return p.setAside(pb.Reason_REASON_COMPLIANCE_REJECTED)
		}
		result = p.credit(books.Direct, p.money, p.addressee, p.try())
	}

	for result != ledger.Credited {
		// The money is held in suspense, because the account cannot take it.
		d := p.resolve(reasonFor(result), process.Approve, process.Reject)
		if d.GetVerdict() == process.Reject {
			return p.setAside(pb.Reason_REASON_LEFT_IN_SUSPENSE)
		}
		to := p.addressee
		if d.GetAccount() != "" {
			to = must(process.ParseAccountKey(d.GetAccount()))
		}
		result = p.credit(books.Direct, p.money, to, p.try())
	}
	return process.Completed
}

type payIn struct {
	*run
	in        *pb.PayIn
	addressee ledger.Key
	money     ledger.Arrival
}

// senderIsClean is false for a sender with no name, who cannot be screened.
func (p payIn) senderIsClean() bool {
	sender := p.in.GetSender().GetName()
	if !process.IsName(sender) {
		return false
	}
	p.in.Hits, p.in.ListVersion = p.screen(sender)
	return len(process.OpenHits(p.status)) == 0
}

func (p payIn) credit(activity any, args ...any) ledger.Result {
	return p.book(step{name: pb.Step_STEP_CREDIT, options: writeOrGiveUp}, untilCredited, activity, args...)
}

func (p payIn) suspend() ledger.Result {
	return p.book(step{name: pb.Step_STEP_SUSPEND, options: writeOrGiveUp}, untilCredited, books.Suspend, p.money)
}

func (p payIn) setAside(reason pb.Reason) process.Ending {
	closing, block := activities.Closing{Expect: ledger.SetAside, Ending: process.Rejected(reason)}, reason == pb.Reason_REASON_COMPLIANCE_REJECTED
	if p.book(step{name: pb.Step_STEP_RELEASE, options: writeOrGiveUp}, closing, books.SetAside, p.money, block) == ledger.Credited {
		return process.Completed
	}
	return closing.Ending
}
