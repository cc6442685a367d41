package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
)

// runAhead has one activity do this step and those after it, up to the submission, for as long as nothing
// needs a person or a second try. The story then finds their results in p.ahead, and does the rest itself.
//
// No decision is judged meanwhile, as the money may be leaving. Instead the activity stops short of the
// submission if the server has accepted one.
func (p *payment) runAhead(from pb.Step, activity any) {
	if p.readDecisions(); p.stopped() {
		return
	}
	process.BeginStep(p.status, from, p.now())
	order := activities.Order{Rail: p.rail, Hold: p.hold, Transfer: p.transfer()}
	future := workflow.ExecuteActivity(workflow.WithActivityOptions(p.ctx, untilHandedBack), activity, order)
	if p.shown < p.status.GetVersion() {
		p.refresh()
	}
	// Those that come together with the result are left for what comes next, as in block.
	meanwhile := 0
	_ = workflow.Await(p.ctx, func() bool {
		if !future.IsReady() {
			meanwhile = p.inbox.Len()
		}
		return future.IsReady()
	})
	err := future.Get(p.ctx, &p.ahead)
	ahead := must(p.ahead, err)

	refused := from == pb.Step_STEP_RESERVE && ahead.Receipt.Result != ledger.Reserved
	if !refused {
		payments.CatchUp(p.status, ahead.Receipt.At, ahead.Committed)
	}
	p.order.Hits, p.order.ListVersion = ahead.Findings.GetHits(), ahead.Findings.GetListVersion()
	// They came before any wait that is still to open, and must not be taken for its answers.
	for range meanwhile {
		p.readDecision()
	}
	// A screening that failed stays open on the timeline for the story to go on with, and so does a submission.
	if refused || p.stopped() || ahead.Findings != nil && ahead.Committed.IsZero() {
		process.CloseCurrent(p.status, p.now())
	}
	if ahead.Pause > 0 {
		over := workflow.NewTimer(p.ctx, ahead.Pause)
		p.block(func() bool { return over.IsReady() || p.stopped() || p.calledBack() }, true)
		if p.stopped() {
			process.CloseCurrent(p.status, p.now())
		}
	}
}
