package workflows

import (
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	steps "github.com/sluice-gateway/sluice/internal/batch"
	"github.com/sluice-gateway/sluice/internal/controls"
	"github.com/sluice-gateway/sluice/internal/kinds/batches"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
)

func init() { Define(batches.Kind{}, Batch) }

// Batch pays the rows of a file. It does each of a payment's steps for all of them at once.
func Batch(ctx workflow.Context, status *pb.Status) error {
	return runProcess(ctx, status, func(r *run) process.Ending {
		b := newBatch(r)
		if status.GetReason() == pb.Reason_REASON_TERMINATED {
			b.afterTermination()
		}
		return b.story()
	})
}

// story goes on from the phase in the status, which is all that a new workflow run has.
func (b *batch) story() process.Ending {
	// The money is the customer's to spend.
	if b.phase(pb.Phase_PHASE_READING, b.read); b.order.GetProblem() != "" {
		return process.Rejected(pb.Reason_REASON_BATCH_INVALID)
	}
	if b.order.GetTotal() == nil {
		return *b.stop
	}
	b.afterEnd = b.reportItemHits
	b.phase(pb.Phase_PHASE_OPENING, b.open)
	// Each row's money is held, unless the batch is for a later day.
	b.phase(pb.Phase_PHASE_APPROVAL, b.approve)
	b.phase(pb.Phase_PHASE_SCHEDULED, b.awaitDay)
	// Each row's money is held. A cancellation, a rejection or a deadline gives it back.
	if b.stopped() && !b.abandon() {
		return *b.stop
	}
	if b.send(); b.carried.Unsent {
		return Continue
	}
	// The money of each open row is held, and may be leaving. The bank's word ends the row, or a person takes it over.
	return b.settle()
}

type batch struct {
	*run
	order   *pb.Batch
	carried activities.Carried
}

func newBatch(r *run) *batch {
	b := &batch{run: r, order: r.status.GetBatch()}
	r.chore = newWakes(b)
	return b
}

// phase runs a part of the story, unless that is over or the batch is stopped. It reads no decision
// first: a lost workflow task may already have shown the part's wait to their senders.
func (b *batch) phase(at pb.Phase, run func()) {
	if b.order.GetPhase() == at && !b.stopped() {
		if run(); !b.stopped() && b.order.GetProblem() == "" {
			b.order.Phase++
			b.status.Version++
		}
	}
}

func (b *batch) read() {
	read, err := do[*pb.Status](b.run, step{name: pb.Step_STEP_READ, options: whileAlive, unless: b.stopped}, batchSteps.ReadBatch, b.brief())
	if !b.stopped() {
		b.status.Process, b.status.Policy = must(read, err).GetProcess(), read.GetPolicy()
		b.order = read.GetBatch()
	}
}

func (b *batch) open() {
	name := pb.Step_STEP_RESERVE
	if b.scheduled() {
		name = pb.Step_STEP_READ
	}
	b.carry(name, batchSteps.OpenItems, !b.scheduled())
	if b.status.Policy.PastDailyTotal = b.carried.Funds == steps.PastDailyTotal; b.status.GetPolicy().GetPastDailyTotal() {
		b.stopWith(process.Rejected(pb.Reason_REASON_DAILY_LIMIT))
	}
	if b.funded(true) && len(b.carried.Warnings) > 0 {
		b.order.Warnings, b.order.Flagged = controls.Warn(b.order.GetWarnings(), b.carried.Warnings...), b.carried.Flagged
		b.status.Policy.Approvals = max(1, b.status.GetPolicy().GetApprovals())
	}
}

// funded stops the batch if the ledger has refused for good. No row is paid unless all can be.
func (b *batch) funded(last bool) bool {
	funds := b.carried.Funds
	if funds != ledger.Reserved && (last || funds != ledger.InsufficientFunds) {
		b.stopWith(process.Rejected(funds.Reason()))
	}
	return funds == ledger.Reserved
}

func (b *batch) approve() {
	if b.status.GetPolicy().GetApprovals() > 0 {
		b.approval()
	}
}

func (b *batch) awaitDay() {
	if b.scheduled() {
		// A whole day of tries must fit into one history.
		b.onTheDay(15*time.Minute, func(last bool) bool {
			b.carry(pb.Step_STEP_UNSPECIFIED, batchSteps.ReserveItems)
			return b.funded(last)
		})
	}
	b.commit()
}

// abandon ends the unsent items as the batch was stopped. It reports whether any was sent, as before a termination.
func (b *batch) abandon() (sent bool) {
	b.carry(pb.Step_STEP_RELEASE, batchSteps.AbandonItems, *b.stop)
	sent = slices.ContainsFunc(b.carried.States, func(t *pb.ItemTally) bool {
		return t.GetState() != pb.State_STATE_REJECTED && t.GetState() != pb.State_STATE_CANCELLED
	})
	if sent {
		b.stop, b.order.Phase = nil, pb.Phase_PHASE_SENDING
	}
	return sent
}

// send sends each item when it is due, which depends on its scheme. It leaves some unsent only if the history is long.
func (b *batch) send() {
	b.carried.Unsent = b.order.GetPhase() == pb.Phase_PHASE_SENDING
	for b.carried.Unsent && !b.isLong() {
		b.waitUntil(b.carried.Next)
		b.carry(pb.Step_STEP_SUBMIT, batchSteps.SendItems, b.now())
	}
}

// settle hears the bank until it has answered for every item, or its time is up.
func (b *batch) settle() process.Ending {
	b.carry(pb.Step_STEP_UNSPECIFIED, batchSteps.HearItems)
	if b.order.Phase = pb.Phase_PHASE_SETTLING; !b.carried.Awaited {
		return process.Completed
	}
	if b.status.GetWait() == nil {
		b.openWait(wait{kind: pb.Wait_WAIT_SETTLEMENT, timeout: b.status.GetPolicy().GetSettlementTimeout().AsDuration()})
	}
	ctx, cancel := workflow.WithCancel(b.ctx)
	defer cancel()
	deadline := workflow.NewTimer(ctx, b.status.GetWait().GetDeadline().AsTime().Sub(b.now()))
	b.block(func() bool { return !b.carried.Awaited || deadline.IsReady() || b.isLong() }, true)
	if b.carried.Awaited && !deadline.IsReady() {
		return Continue
	}
	if process.CloseCurrent(b.status, b.now()); b.carried.Awaited {
		b.carry(pb.Step_STEP_LOOK_UP, batchSteps.ChaseItems)
	}
	return process.Completed
}

// afterTermination goes on from the record. That may be behind the items, which no step minds.
func (b *batch) afterTermination() {
	b.resume()
	b.status.Cancellable = b.order.GetPhase() < pb.Phase_PHASE_SENDING
	for _, d := range b.status.GetDecisions() {
		if d.GetOutcome() == process.Applied && process.Stops(d.GetVerdict()) && d.GetWait() != pb.Wait_WAIT_RESOLUTION {
			b.stopWith(process.StoppedBy(d))
		}
	}
	// A step that had begun to give the money back must not be followed by one that sends the rest.
	if b.answer.GetVerdict() == process.Reject || process.Reached(b.status, process.Stage{Step: pb.Step_STEP_RELEASE}) && b.status.GetCancellable() {
		b.stopWith(process.Rejected(pb.Reason_REASON_TERMINATED))
	}
}
