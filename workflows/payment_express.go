package workflows

import (
	"go.temporal.io/sdk/workflow"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// fastPath has one activity do this step and those after it, up to the submission, for as long as nothing
// needs a person or a second try. It reports whether that passed the point of no return. If not, nothing was sent.
//
// No decision is judged meanwhile, as the money may be leaving. Instead the activity stops short of the
// submission if the server has accepted one.
func (p *payment) fastPath(from pb.Step, activity any) (committed bool) {
	if p.readDecisions(); p.stopped() {
		return false
	}
	process.BeginStep(p.status, from, p.now())
	order := transfer.Order{Rail: p.rail, Hold: p.hold, Transfer: rail.TransferOf(p.status)}
	future := workflow.ExecuteActivity(workflow.WithActivityOptions(p.ctx, untilHandedBack), activity, order, payments.Kind{}.Parties(p.status)[0])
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
	err := future.Get(p.ctx, &p.fast)
	fast := must(p.fast, err)

	refused := from == pb.Step_STEP_RESERVE && fast.Receipt.Result != ledger.Reserved
	if !refused {
		payments.CatchUp(p.status, fast.Receipt.At, fast.Committed)
	}
	p.order.Hits, p.order.ListVersion = fast.Findings.GetHits(), fast.Findings.GetListVersion()
	// They came before any wait that is still to open, and must not be taken for its answers.
	for range meanwhile {
		p.readDecision()
	}
	// A screening that failed stays open on the timeline for the story to go on with, and so does a submission.
	if refused || p.stopped() || fast.Findings != nil && fast.Committed.IsZero() {
		process.CloseCurrent(p.status, p.now())
	}
	if fast.Pause > 0 {
		over := workflow.NewTimer(p.ctx, fast.Pause)
		p.block(func() bool { return over.IsReady() || p.stopped() || p.calledBack() }, true)
		if p.stopped() {
			process.CloseCurrent(p.status, p.now())
		}
	}
	p.note(fast.Receipt)
	return !fast.Committed.IsZero()
}

// fastAnswer is the rail's answer to the fast path. If there was none, the submission is tried again.
func (p *payment) fastAnswer() rail.Answer {
	answer := p.fast.Answer
	if answer == nil {
		return p.submit()
	}
	// A callback that has overtaken a decline is heard before the money is given back.
	if answer.State == rail.Declined {
		p.readDecisions()
	}
	process.CloseCurrent(p.status, p.now())
	return *answer
}
