package workflows

import (
	"go.temporal.io/sdk/workflow"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/ledger"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Return credits a payment's money that has come back.
func Return(ctx workflow.Context, status *pb.Status) error {
	return tell(ctx, status, func(r *run) process.Ending {
		r.resume()
		back := status.GetReturn()
		refund := ledger.Refund{Reference: process.ReferenceOf(status), Amount: money.Of(back.GetAmount()), Of: ledger.Hold{
			Reference: process.Reference(back.GetPaymentReference()),
			Account:   process.AccountOf(status, back.GetAccount()), Amount: money.Of(back.GetPaid()),
		}}
		// The server has told the payment that it settled. Until that is recorded, this step is retried.
		credit := step{name: pb.Step_STEP_CREDIT, options: untilWritten}

		result := r.book(credit, untilCredited, books.Refund, refund)
		if result == ledger.MoreThanIsLeft {
			// It may be a second notice of the same money, so nothing moves until an operator has looked.
			if r.resolve(pb.Reason_REASON_RETURN_MISMATCH, process.Approve, process.Reject).GetVerdict() == process.Reject {
				return process.Rejected(pb.Reason_REASON_RETURN_REJECTED)
			}
			refund.Confirmed = true
			result = r.book(credit, untilCredited, books.Refund, refund)
		}
		if result != ledger.Credited {
			return process.Rejected(reasonFor(result))
		}
		return process.Completed
	})
}
