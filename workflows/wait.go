package workflows

import (
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

var yesOrNo = []pb.Verdict{process.Approve, process.Reject}

// wait is a pause for a decision.
type wait struct {
	kind     pb.Wait
	verdicts []pb.Verdict
	// timeout is zero for a wait with no deadline.
	timeout time.Duration
	// patient makes the wait overdue at its deadline, instead of ending it.
	patient bool
	// failure, if set, makes the process FAILED while it waits.
	failure pb.Reason
}

// wait returns the first valid decision, or nil if the deadline passes or the process is stopped.
func (r *run) wait(w wait) *pb.Decision {
	r.openWait(w)
	return r.awaitAnswer(w)
}

func (r *run) openWait(w wait) {
	open := &pb.OpenWait{Kind: w.kind, AllowedVerdicts: w.verdicts}
	if w.timeout > 0 {
		open.Deadline = timestamppb.New(r.now().Add(w.timeout))
	}
	process.OpenWait(r.status, open, w.failure, r.now())
}

// waitOrExpire is a wait whose deadline stops the process. It does not open if the process has stopped.
func (r *run) waitOrExpire(reason pb.Reason, w wait) (d *pb.Decision) {
	if !r.stopped() {
		d = r.wait(w)
	}
	if d == nil {
		r.stopWith(process.Rejected(reason))
	}
	return d
}

// waitUntil lets time pass, and reports whether the process goes on.
func (r *run) waitUntil(due time.Time) bool {
	if r.readDecisions(); !r.stopped() && due.After(r.now()) {
		r.wait(wait{kind: pb.Wait_WAIT_SCHEDULE, timeout: due.Sub(r.now())})
	}
	return !r.stopped()
}

// approval waits for the approvers, and reports whether the process goes on.
func (r *run) approval() bool {
	r.waitOrExpire(pb.Reason_REASON_APPROVAL_EXPIRED,
		wait{kind: pb.Wait_WAIT_APPROVAL, verdicts: yesOrNo, timeout: r.status.GetPolicy().GetApprovalTimeout().AsDuration()})
	return !r.stopped()
}

// resolve stops the process until an operator decides.
func (r *run) resolve(failure pb.Reason, verdicts ...pb.Verdict) *pb.Decision {
	return r.wait(wait{kind: pb.Wait_WAIT_RESOLUTION, verdicts: verdicts, failure: failure})
}

// resume reports whether this workflow takes over from one that was terminated. If so, its first
// status has a wait open already, and resume returns once that has its answer.
func (r *run) resume() bool {
	if r.status.GetRecoveries() > 0 {
		r.awaitAnswer(wait{})
	}
	return r.status.GetRecoveries() > 0
}

// awaitAnswer sees the open wait through.
func (r *run) awaitAnswer(w wait) *pb.Decision {
	r.answer = nil
	for _, d := range r.held() {
		if process.Answers(r.status, d) {
			r.judge(d)
		}
	}
	closed := func() bool { return r.status.GetWait() == nil }
	drain := func() {
		if !closed() {
			r.readDecisions()
		}
	}
	if drain(); w.timeout > 0 && !closed() {
		ctx, cancel := workflow.WithCancel(r.ctx)
		defer cancel()
		// A decision stamped just before the deadline may take this long to arrive, and still counts.
		grace := process.EngineTimeout
		if w.patient || w.kind == pb.Wait_WAIT_SCHEDULE {
			grace = 0
		}
		deadline := workflow.NewTimer(ctx, w.timeout+grace)
		r.block(func() bool { return closed() || deadline.IsReady() }, true)
		if drain(); !closed() && w.patient {
			r.status.Wait.Overdue = true
			r.status.Version++
		} else {
			process.CloseCurrent(r.status, r.now())
		}
	}
	r.block(closed, true)
	return r.answer
}

// readDecisions judges what has arrived. It stops when a wait closes: whatever is queued behind that
// decision is judged against what the story does next.
func (r *run) readDecisions() {
	for waiting := r.status.GetWait(); r.status.GetWait() == waiting && r.inbox.Len() > 0; {
		r.readDecision()
	}
}

func (r *run) readDecision() {
	var d *pb.Decision
	if r.inbox.ReceiveAsync(&d) {
		r.take(d)
	}
}

func (r *run) take(d *pb.Decision) {
	if d.GetReference() == r.status.GetReference() && process.Find(r.status, d) == nil {
		r.status.Decisions = append(r.status.Decisions, d)
		r.judge(d)
	}
}

func (r *run) judge(d *pb.Decision) {
	d.Outcome, d.Refusal = r.judgement(d)
	r.status.Version++
	r.judgedAt[d] = r.status.GetVersion()
	if d.GetOutcome() != process.Applied {
		return
	}
	if r.status.GetCancellable() && process.Stops(d.GetVerdict()) {
		r.stopWith(process.StoppedBy(d))
	}
	if process.Closes(r.status, d) {
		if process.Answers(r.status, d) {
			r.answer = d
		}
		process.CloseCurrent(r.status, r.now())
	}
}

// calledBack reports whether a partner's callback has overtaken its answer.
func (r *run) calledBack() bool {
	return slices.ContainsFunc(r.held(), func(d *pb.Decision) bool { return d.GetActor().GetPartner() })
}

func (r *run) held() []*pb.Decision {
	return slices.DeleteFunc(slices.Clone(r.status.GetDecisions()), func(d *pb.Decision) bool { return d.GetOutcome() != process.Held })
}

// stopWith decides the ending, unless something else came first.
func (r *run) stopWith(ending process.Ending) {
	if r.stop == nil {
		r.stop, r.status.Cancellable = &ending, false
	}
}

func (r *run) stopped() bool { return r.stop != nil }

// commit passes the point of no return, unless a decision that the server has accepted stops the process.
func (r *run) commit() bool {
	// Its signal may be late, as when the server died after storing it.
	if r.readDecisions(); !r.stopped() && r.has(storedDecisions) {
		// The record is refreshed meanwhile: were the workflow terminated, an approval that it lacks would be lost.
		stored := must(await[*pb.Status](r, step{options: untilWritten}, true, records.Unjudged, process.ReferenceOf(r.status)))
		for _, d := range stored.GetDecisions() {
			r.take(d)
		}
		r.readDecisions()
	}
	r.status.Cancellable = false
	return !r.stopped()
}
