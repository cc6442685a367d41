package workflows

import (
	"slices"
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
func Custom[M proto.Message](story func(*Outside, M) process.Ending) Workflow {
	return func(ctx workflow.Context, status *pb.Status) error {
		return runProcess(ctx, status, func(r *run) process.Ending {
			r.objection = r.forEarlierApproval
			if r.resume() && r.answer.GetVerdict() == process.Reject {
				return process.Rejected(pb.Reason_REASON_TERMINATED)
			}
			message := custom.Message[M](status)
			outside := &Outside{r, message}
			ending := story(outside, message)
			if outside.keep(); r.stopped() {
				return *r.stop
			}
			return ending
		})
	}
}

// forEarlierApproval keeps the slower of two approvers of one wait from answering the next, which they have not seen.
func (r *run) forEarlierApproval(d *pb.Decision) *pb.Refusal {
	approved := slices.ContainsFunc(r.status.GetDecisions(), func(first *pb.Decision) bool {
		return first.GetWait() == pb.Wait_WAIT_APPROVAL && first.GetOutcome() == process.Applied
	})
	if !approved || d.GetWait() != pb.Wait_WAIT_APPROVAL || d.GetWaitId() != "" || !process.Answers(r.status, d) ||
		!d.GetTime().AsTime().Before(r.status.GetWait().GetSince().AsTime()) {
		return nil
	}
	return &pb.Refusal{Cause: pb.RefusalCause_REFUSAL_CAUSE_ALREADY_DECIDED, Message: "that approval had been decided, and the open one came after this was sent"}
}

// Outside is the run of a kind from outside. sluice.Run is its public face, and says what each method promises.
type Outside struct {
	run     *run
	message proto.Message
}

// keep puts the story's changes into the status, and reads the decisions that have arrived.
func (o *Outside) keep() {
	must(0, custom.Keep(o.run.status, o.message))
	o.run.readDecisions()
}

// Now is the workflow's time.
func (o *Outside) Now() time.Time { return o.run.now() }

// StartedAt is when the process was started.
func (o *Outside) StartedAt() time.Time { return o.run.status.GetStartedAt().AsTime() }

// WaitUntil lets time pass.
func (o *Outside) WaitUntil(due time.Time) bool {
	o.keep()
	return o.run.waitUntil(due)
}

// Approval waits for an approver.
func (o *Outside) Approval() bool {
	// Nothing is read before the wait opens: an approval may have been sent while no worker ran.
	must(0, custom.Keep(o.run.status, o.message))
	return o.run.approval()
}

// Pay starts a payment, unless a cancellation has been accepted.
func (o *Outside) Pay(key string, payment *pb.Payment) bool {
	r := o.run
	// Each payment is a point of no return, but only for itself.
	if o.keep(); !r.commit() {
		return false
	}
	r.status.Cancellable = true
	asked := payments.Of(r.status, key, payment)
	asked.Metadata = r.status.GetMetadata()
	// No decision is judged meanwhile, so that no payment begins after a cancellation has been applied.
	return o.step(pb.Step_STEP_PAY, asked.GetId(), pb.Reason_REASON_PAYMENT_REFUSED, func() error {
		return workflow.ExecuteActivity(workflow.WithActivityOptions(r.ctx, untilWritten), customs.StartPayment, asked).Get(r.ctx, nil)
	})
}

// Step runs one of the kind's own steps.
func (o *Outside) Step(name string) bool {
	r, s := o.run, o.run.status
	if o.keep(); r.stopped() {
		return false
	}
	return o.step(pb.Step_STEP_CUSTOM, name, pb.Reason_REASON_STEP_FAILED, func() error {
		left, err := await[*anypb.Any](r, step{options: whileAlive, unless: r.stopped}, true, customs.RunStep, name,
			&pb.Status{Org: s.GetOrg(), Id: s.GetId(), Kind: s.GetKind(), Process: s.GetProcess()})
		if err != nil {
			return err
		}
		return left.UnmarshalTo(o.message)
	})
}

func (o *Outside) step(kind pb.Step, name string, failure pb.Reason, do func() error) bool {
	r, s := o.run, o.run.status
	process.BeginStep(s, kind, r.now())
	process.Current(s).Name = name
	if err := do(); err != nil && !r.stopped() {
		process.Current(s).LastError = cause(err)
		r.stopWith(process.Rejected(failure))
	}
	process.CloseCurrent(s, r.now())
	s.Version++
	return !r.stopped()
}

// IsLong reports whether the history should be left behind.
func (o *Outside) IsLong() bool {
	// A worker replays the whole history whenever it has lost the workflow from its cache.
	const events = 200
	return workflow.GetInfo(o.run.ctx).GetCurrentHistoryLength() > events
}
