package workflows

import (
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// run is one process under way. It has a single goroutine: decisions are read wherever the story
// blocks, and always before a timer that arrived with them.
type run struct {
	ctx    workflow.Context
	status *pb.Status
	inbox  workflow.ReceiveChannel

	// stop is set once a cancellation, a rejection or a deadline has stopped the process.
	stop *process.Ending
	// answer is the decision that closed the last wait.
	answer *pb.Decision
	// objection, if set, may refuse a decision that process.Judge would apply.
	objection func(*pb.Decision) *pb.Refusal

	// chore, if set, is done whenever it is due while the story blocks.
	chore chore

	// judged are the hits that an analyst gave the last verdict on.
	judged []*pb.Hit
	// halfScreened is set if the process was stopped before a screening had its answer.
	halfScreened bool
	// afterEnd, if set, runs once the final record is written.
	afterEnd func()
	// saved is the last version known to be in the record; shown, the last that was sent there.
	saved, shown int64
	// queued counts the decisions in the saves that nothing waits for.
	queued int
	// judgedAt is the version at which each decision got its outcome.
	judgedAt map[*pb.Decision]int64
}

type chore interface {
	due() bool
	do()
}

func (r *run) choreIsDue() bool { return r.chore != nil && r.chore.due() }

// runProcess runs a process: it follows the story, and then writes the final record.
func runProcess(ctx workflow.Context, status *pb.Status, story func(*run) process.Ending) error {
	// A cancellation from Temporal's own tools must not cut a step short. Makers cancel through Decide.
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	r := &run{
		ctx: ctx, status: status, inbox: workflow.GetSignalChannel(ctx, process.DecideSignal),
		saved: status.GetVersion(), shown: status.GetVersion(), judgedAt: map[*pb.Decision]int64{},
	}
	if err := workflow.SetQueryHandler(ctx, process.StatusQuery, func() (*pb.Status, error) { return r.status, nil }); err != nil {
		return err
	}

	return r.finish(story(r))
}

// Continue is no end: the story begins again in a new workflow run, with an empty history.
var Continue = process.Ending{State: pb.State_STATE_RUNNING}

func (r *run) finish(ending process.Ending) error {
	if !process.Ended(r.status) && ending != Continue {
		r.end(ending, r.now())
	}
	// Signals left unread would be lost, so this goes round until a write sees none arrive.
	for r.readDecisions(); r.saved < r.status.GetVersion(); r.readDecisions() {
		version := r.status.GetVersion()
		if err := r.save(r.unsaved()).Get(r.ctx, nil); err != nil {
			return err
		}
		r.saved = version
	}
	if after := r.afterEnd; process.Ended(r.status) && after != nil {
		r.afterEnd = nil
		after()
		return r.finish(ending)
	}
	if process.Ended(r.status) {
		return nil
	}
	// A decision that was read just now may have stopped it.
	if r.stopped() {
		return r.finish(*r.stop)
	}
	process.CarryOver(r.status, int64(workflow.GetInfo(r.ctx).GetCurrentHistoryLength()))
	return workflow.NewContinueAsNewError(r.ctx, workflow.GetInfo(r.ctx).WorkflowType.Name, r.status)
}

func (r *run) now() time.Time { return workflow.Now(r.ctx) }

func (r *run) org() process.Org { return process.Org(r.status.GetOrg()) }

func (r *run) end(ending process.Ending, at time.Time) {
	for _, d := range r.held() {
		r.judgedAt[d] = r.status.GetVersion() + 1
	}
	process.End(r.status, ending, at)
}

// block reads decisions until done, and keeps the record up with them if asked to. Decisions that
// arrive together with a step's result are left for what comes next: a lost workflow task may already
// have shown that next wait to their sender.
func (r *run) block(done func() bool, display bool) {
	for !done() {
		switch {
		case r.inbox.Len() > 0:
			r.readDecisions()
		case display && r.shown < r.status.GetVersion():
			r.refresh()
		case r.choreIsDue():
			r.chore.do()
		default:
			// Await fails only on a cancellation, which this context never gets.
			_ = workflow.Await(r.ctx, func() bool { return done() || r.inbox.Len() > 0 || r.choreIsDue() })
		}
	}
}

// refresh writes the display. A local activity may run again with other input, which does no harm here.
func (r *run) refresh() {
	before := r.shown
	r.shown = r.status.GetVersion()
	if executeLocally(r.ctx, records.Save, r.historyLength(), r.unsaved()).Get(r.ctx, nil) == nil {
		r.saved = r.shown
		return
	}
	// Nothing waits for this: the process goes on, and its record catches up when it can.
	s := r.unsaved()
	if r.queued += len(s.GetDecisions()); r.queued > process.MaxDecisions {
		// To repeat them all each time would overflow the history. Any that a write misses, the next awaited one has.
		s = r.since(before)
	}
	r.save(s)
}

func (r *run) save(s *pb.Status) workflow.Future {
	return workflow.ExecuteActivity(workflow.WithActivityOptions(r.ctx, untilWritten), records.Save, r.historyLength(), s)
}

func (r *run) historyLength() store.HistoryLength {
	return store.HistoryLength(r.status.GetEarlier().GetEvents() + int64(workflow.GetInfo(r.ctx).GetCurrentHistoryLength()))
}

// unsaved copies the status without the decisions that the record already has in their last form,
// so that many decisions do not make the history grow as their square.
func (r *run) unsaved() *pb.Status { return r.since(r.saved) }

func (r *run) since(version int64) *pb.Status {
	all := r.status.GetDecisions()
	defer func() { r.status.Decisions = all }()
	r.status.Decisions = slices.DeleteFunc(slices.Clone(all), func(d *pb.Decision) bool {
		return r.judgedAt[d] <= version && d.GetOutcome() != process.Held
	})
	return proto.CloneOf(r.status)
}
