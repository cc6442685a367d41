package bench

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/activities"
	"github.com/sluice-gateway/sluice/bench/peer"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// plainPayment is the payment as a tutorial would write it, with no more writes of the record than Sluice has.
func plainPayment(ctx workflow.Context, s *pb.Status) (err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: time.Minute})
	do := func(activity string, args ...any) {
		if err == nil {
			err = workflow.ExecuteActivity(ctx, activity, args...).Get(ctx, nil)
		}
	}
	hold := peer.Hold(process.ReferenceOf(s))

	do("Reserve", hold)
	do("Screen", s.GetOrg(), s.GetReference(), peer.Payee)
	do("Submit", sandbox.Name, hold, rail.Transfer{Reference: hold.Reference, Amount: hold.Amount})
	process.OpenWait(s, &pb.OpenWait{Kind: pb.Wait_WAIT_SETTLEMENT}, pb.Reason_REASON_UNSPECIFIED, workflow.Now(ctx))
	do("Save", 0, s)
	workflow.GetSignalChannel(ctx, "settled").Receive(ctx, nil)
	do("Post", hold, hold.Amount, activities.Closing{}, &pb.Status{})
	process.End(s, process.Completed, workflow.Now(ctx))
	do("Save", 0, s)
	do("Notify")
	return err
}

// tunedPayment is the same as an expert would write it: a local activity for the display, the final record
// inside Post, and no empty step.
func tunedPayment(ctx workflow.Context, s *pb.Status) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: time.Minute})
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{StartToCloseTimeout: time.Minute})
	hold := peer.Hold(process.ReferenceOf(s))
	if err := workflow.ExecuteActivity(ctx, "Reserve", hold).Get(ctx, nil); err != nil {
		return err
	}
	if s.GetPayment().GetRequireApproval() {
		process.OpenWait(s, &pb.OpenWait{Kind: pb.Wait_WAIT_APPROVAL}, pb.Reason_REASON_UNSPECIFIED, workflow.Now(ctx))
		if err := workflow.ExecuteLocalActivity(ctx, "AskApproval", s).Get(ctx, nil); err != nil {
			return err
		}
		workflow.GetSignalChannel(ctx, "approved").Receive(ctx, nil)
		process.CloseCurrent(s, workflow.Now(ctx))
	}
	if err := workflow.ExecuteActivity(ctx, "Screen", s.GetOrg(), s.GetReference(), peer.Payee).Get(ctx, nil); err != nil {
		return err
	}
	if err := workflow.ExecuteActivity(ctx, "Submit", sandbox.Name, hold, rail.Transfer{Reference: hold.Reference, Amount: hold.Amount}).Get(ctx, nil); err != nil {
		return err
	}
	// Like Sluice, it shows no wait that is already answered.
	if settled := workflow.GetSignalChannel(ctx, "settled"); !settled.ReceiveAsync(nil) {
		process.OpenWait(s, &pb.OpenWait{Kind: pb.Wait_WAIT_SETTLEMENT}, pb.Reason_REASON_UNSPECIFIED, workflow.Now(ctx))
		if err := workflow.ExecuteLocalActivity(ctx, "Save", store.HistoryLength(1), s).Get(ctx, nil); err != nil {
			return err
		}
		settled.Receive(ctx, nil)
	}
	closing := activities.Closing{Expect: ledger.Posted, Ending: process.Completed, HistoryLength: 2}
	return workflow.ExecuteActivity(ctx, "Post", hold, hold.Amount, closing, s).Get(ctx, nil)
}

// floor is the least that a process with a callback can cost.
func floor(ctx workflow.Context) error {
	workflow.GetSignalChannel(ctx, "settled").Receive(ctx, nil)
	return nil
}
