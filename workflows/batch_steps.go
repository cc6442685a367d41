package workflows

import (
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"
	"google.golang.org/protobuf/proto"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// isLong keeps a run's history well under 2,000 events.
func (b *batch) isLong() bool { return workflow.GetInfo(b.ctx).GetCurrentHistoryLength() > 800 }

// brief is as much of the status as a step needs.
func (b *batch) brief() *pb.Status {
	s, order := b.status, proto.CloneOf(b.order)
	order.Largest, order.Flagged, order.States = nil, nil, nil
	return &pb.Status{
		Org: s.GetOrg(), Id: s.GetId(), Kind: s.GetKind(), Reference: s.GetReference(), StartedBy: s.GetStartedBy(), StartedThrough: s.GetStartedThrough(),
		StartedAt: s.GetStartedAt(), Policy: s.GetPolicy(), Process: &pb.Status_Batch{Batch: order},
	}
}

// carry runs a step for all items, and puts it on the timeline if it has a name. Meanwhile the version grows, so that
// callers who follow the batch read its counts again. It grows ever less often, so that no step can fill the history.
func (b *batch) carry(name pb.Step, activity any, args ...any) {
	if name != pb.Step_STEP_UNSPECIFIED {
		process.BeginStep(b.status, name, b.now())
		defer func() { process.CloseCurrent(b.status, b.now()) }()
	}
	began := b.now()
	future := workflow.ExecuteActivity(workflow.WithActivityOptions(b.ctx, whileAlive), activity, append([]any{b.brief()}, args...)...)
	for !future.IsReady() && name != pb.Step_STEP_UNSPECIFIED {
		ctx, cancel := workflow.WithCancel(b.ctx)
		tick := workflow.NewTimer(ctx, max(time.Second, b.now().Sub(began)/8))
		b.status.Version++
		b.block(func() bool { return future.IsReady() || tick.IsReady() }, true)
		cancel()
	}
	b.carried = activities.Carried{}
	must(0, future.Get(b.ctx, &b.carried))
	b.order.States = b.carried.States
	b.status.Version++
}

// reportItemHits comes after the end. Compliance still gets the hits of rows that were never sent.
func (b *batch) reportItemHits() {
	if slices.ContainsFunc(b.order.GetStates(), func(t *pb.ItemTally) bool {
		return t.GetState() == pb.State_STATE_CANCELLED || t.GetState() == pb.State_STATE_REJECTED
	}) {
		must(await[activities.Carried](b.run, step{options: whileAlive}, false, batchSteps.ReportItemHits, b.brief()))
	}
}

// wakes hears the items' decisions while the batch waits. The servers send one signal for each version of the
// record, however many decisions are stored, and a pause follows each round.
type wakes struct {
	batch   *batch
	signals workflow.ReceiveChannel
	pause   workflow.Future
	rounds  int
}

func newWakes(b *batch) *wakes {
	return &wakes{batch: b, signals: workflow.GetSignalChannel(b.ctx, process.WakeSignal)}
}

func (w *wakes) due() bool {
	b := w.batch
	rested := w.pause == nil || w.pause.IsReady()
	return b.status.GetState() == pb.State_STATE_WAITING && (b.carried.Unheard || rested && w.signals.Len() > 0)
}

func (w *wakes) do() {
	for w.signals.Len() > 0 {
		w.signals.ReceiveAsync(nil)
	}
	b := w.batch
	b.carry(pb.Step_STEP_UNSPECIFIED, batchSteps.HearItems)
	// Only the wait for the bank can leave its history behind. In any other the pauses grow, and no row is sent unheard.
	const brisk = 30
	if w.rounds++; b.order.GetPhase() == pb.Phase_PHASE_SETTLING {
		w.rounds = 0
	}
	if !b.carried.Unheard {
		w.pause = workflow.NewTimer(b.ctx, 250*time.Millisecond<<min(25, max(0, w.rounds-brisk)))
	}
}
