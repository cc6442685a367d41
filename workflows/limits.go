package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/limits"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
)

func init() { Define(limits.Kind{}, Limits) }

// Limits changes an org's limits, once a second person has approved.
func Limits(ctx workflow.Context, status *pb.Status) error {
	return runProcess(ctx, status, func(r *run) process.Ending {
		if r.resume() {
			return process.Rejected(pb.Reason_REASON_TERMINATED)
		}
		if !r.approval() || !r.commit() {
			return *r.stop
		}
		closing := activities.Closing{Expect: ledger.Done, Ending: process.Completed}
		approver := process.PersonOf(r.answer.GetActor())
		if must(r.closeWith(step{name: pb.Step_STEP_RECORD, options: untilWritten}, closing, limitSteps.ChangeLimits, approver)) != ledger.Done {
			return activities.LimitsOvertaken
		}
		return process.Completed
	})
}
