package workflows

import (
	"go.temporal.io/sdk/workflow"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/returns"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
)

func init() { Define(returns.Kind{}, Return) }

// Return credits a payment's money that has come back.
func Return(ctx workflow.Context, status *pb.Status) error {
	return runProcess(ctx, status, func(r *run) process.Ending {
		r.resume()
		back := status.GetReturn()
		refund := ledger.Refund{Reference: process.ReferenceOf(status), Amount: money.Of(back.GetAmount()), Of: ledger.Hold{
			Reference: process.Reference(back.GetPaymentReference()),
			Account:   process.AccountOf(status, back.GetAccount()), Amount: money.Of(back.GetPaid()),
		}}
		// The server has told the payment that it settled. Until that is recorded, this step is retried.
		credit := step{name: pb.Step_STEP_CREDIT, options: untilWritten}

		result := r.mustMove(credit, untilCredited, ledgerSteps.Refund, refund)
		if result == ledger.MoreThanIsLeft {
			// It may be a second notice of the same money, so nothing moves until an operator has looked.
			if r.resolve(pb.Reason_REASON_RETURN_MISMATCH, process.Approve, process.Reject).GetVerdict() == process.Reject {
				return process.Rejected(pb.Reason_REASON_RETURN_REJECTED)
			}
			refund.Confirmed = true
			result = r.mustMove(credit, untilCredited, ledgerSteps.Refund, refund)
		}
		if result != ledger.Credited {
			return process.Rejected(result.Reason())
		}
		return process.Completed
	})
}
