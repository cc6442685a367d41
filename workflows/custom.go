package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/custom"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Custom makes the workflow of a kind from outside.
func Custom[M proto.Message](story func(*Run[M]) process.Ending) Workflow {
	return func(ctx workflow.Context, status *pb.Status) error {
		return runProcess(ctx, status, func(r *run) process.Ending {
			if r.resume() && r.answer.GetVerdict() == process.Reject {
				return process.Rejected(pb.Reason_REASON_TERMINATED)
			}
			r.status.Cancellable = true
			outside := &Run[M]{Message: custom.Message[M](status), run: r}
			ending := story(outside)
			if outside.keep(); r.stopped() {
				return *r.stop
			}
			return ending
		})
	}
}

// Run is a process of a kind from outside, as its workflow sees it. A maker can cancel it at any time. From then on
// each method returns false at once, and the process ends as cancelled whatever the workflow returns.
type Run[M proto.Message] struct {
	// Message is the request, and all the state that there is. Changes are stored by the next method that is called.
	Message M

	run *run
}

func (r *Run[M]) keep() {
	if !proto.Equal(r.Message, custom.Message[M](r.run.status)) {
		must(0, process.SetContent(r.run.status, r.Message))
		r.run.status.Version++
	}
}

// Now is the time, as it was when the workflow first came here.
func (r *Run[M]) Now() time.Time { return r.run.now() }

// StartedAt is when the process was started.
func (r *Run[M]) StartedAt() time.Time { return r.run.status.GetStartedAt().AsTime() }

// WaitUntil waits in WAIT_SCHEDULE, and reports whether the process goes on.
func (r *Run[M]) WaitUntil(due time.Time) bool {
	r.keep()
	return r.run.waitUntil(due)
}

// Approval waits for an approver other than the starter, and reports whether the process goes on.
// A rejection, or the configured deadline, ends it.
func (r *Run[M]) Approval() bool {
	r.keep()
	return r.run.approval()
}

// Pay starts an ordinary payment, with the id ID~KEY, and does not wait for its end. A key that is used again starts
// nothing new. If the payment is not accepted, the process ends with REASON_PAYMENT_REFUSED.
func (r *Run[M]) Pay(key string, payment *pb.Payment) bool {
	asked := payments.Of(r.run.status, key, payment)
	// No decision is judged meanwhile, so that no payment begins after a cancellation has been applied.
	return r.step(pb.Step_STEP_PAY, asked.GetId(), pb.Reason_REASON_PAYMENT_REFUSED, func() error {
		return workflow.ExecuteActivity(workflow.WithActivityOptions(r.run.ctx, untilWritten), customs.StartPayment, asked).Get(r.run.ctx, nil)
	})
}

// Step runs one of the kind's Steps until it works. If it fails with sluice.Final, the process ends with REASON_STEP_FAILED.
func (r *Run[M]) Step(name string) bool {
	return r.step(pb.Step_STEP_CUSTOM, name, pb.Reason_REASON_STEP_FAILED, func() error {
		s := r.run.status
		left, err := await[*anypb.Any](r.run, step{options: whileAlive, unless: r.run.stopped}, true, customs.RunStep, name,
			&pb.Status{Org: s.GetOrg(), Id: s.GetId(), Kind: s.GetKind(), Process: s.GetProcess()})
		if err != nil {
			return err
		}
		return left.UnmarshalTo(r.Message)
	})
}

func (r *Run[M]) step(kind pb.Step, name string, failure pb.Reason, do func() error) bool {
	r.keep()
	if r.run.readDecisions(); r.run.stopped() {
		return false
	}
	s := r.run.status
	process.BeginStep(s, kind, r.Now())
	process.Current(s).Name = name
	if err := do(); err != nil && !r.run.stopped() {
		process.Current(s).LastError = cause(err)
		r.run.stopWith(process.Rejected(failure))
	}
	process.CloseCurrent(s, r.Now())
	s.Version++
	return !r.run.stopped()
}

// IsLong reports whether the workflow should return Continue. It is called again from the top, with Message as it is.
func (r *Run[M]) IsLong() bool {
	// A worker replays the whole history whenever it has lost the workflow from its cache.
	const events = 200
	return workflow.GetInfo(r.run.ctx).GetCurrentHistoryLength() > events
}
