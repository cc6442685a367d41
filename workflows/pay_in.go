package workflows

import (
	"go.temporal.io/sdk/workflow"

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
		arrival := ledger.Arrival{Reference: process.ReferenceOf(status), Amount: money.Of(in.GetAmount())}
		addressee := process.AccountOf(status, in.GetAccount())
		credit, suspend := step{name: pb.Step_STEP_CREDIT, options: writeOrGiveUp}, step{name: pb.Step_STEP_SUSPEND, options: writeOrGiveUp}

		// The money is at the bank, and in no account yet.
		sender := in.GetSender().GetName()
		if sender != "" {
			in.Hits, in.ListVersion = r.screen(sender)
		}
		var result ledger.Result
		if sender != "" && len(process.OpenHits(status)) == 0 {
			result = r.book(credit, untilCredited, books.Credit, arrival, addressee)
		} else if result = r.book(suspend, untilCredited, books.Suspend, arrival); result != ledger.Credited {
			// The money is in suspense. If the analyst rejects it, it stays there: blocked money is not sent back.
			if r.review().GetVerdict() == process.Reject {
				return process.Rejected(pb.Reason_REASON_COMPLIANCE_REJECTED)
			}
			result = r.book(credit, untilCredited, books.Direct, arrival, addressee, r.try())
		}

		for result != ledger.Credited {
			// The money is in suspense, because the account cannot take it.
			d := r.resolve(reasonFor(result), process.Approve, process.Reject)
			if d.GetVerdict() == process.Reject {
				return process.Rejected(pb.Reason_REASON_LEFT_IN_SUSPENSE)
			}
			to := addressee
			if d.GetAccount() != "" {
				to = must(process.ParseAccountKey(d.GetAccount()))
			}
			result = r.book(credit, untilCredited, books.Direct, arrival, to, r.try())
		}
		return process.Completed
	})
}
