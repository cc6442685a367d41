package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/platform/watcher"
	"github.com/sluice-gateway/sluice/internal/process"
)

// An attempt's time-out is also how long a killed worker stalls the step.
var (
	untilWritten  = attempts(5*time.Second, 0)
	untilAnswered = attempts(partner.Timeout+5*time.Second, 0)
	// About ten minutes, which outlasts a database's failover.
	writeOrGiveUp   = unlessRefused(attempts(5*time.Second, 25))
	askOrGiveUp     = attempts(partner.Timeout+5*time.Second, 5)
	untilHandedBack = workflow.ActivityOptions{
		StartToCloseTimeout: untilAnswered.StartToCloseTimeout + partner.Timeout + activities.ExpressScreening, HeartbeatTimeout: 5 * time.Second,
		RetryPolicy: untilWritten.RetryPolicy,
	}
	// For work that takes as long as its input is large.
	whileAlive = workflow.ActivityOptions{StartToCloseTimeout: 2 * time.Hour, HeartbeatTimeout: 10 * time.Second, RetryPolicy: untilWritten.RetryPolicy}
	askModel   = workflow.ActivityOptions{
		StartToCloseTimeout: watcher.ModelTimeout + time.Minute, HeartbeatTimeout: 5 * time.Second,
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: time.Second, MaximumAttempts: 4},
	}
)

// attempts retries with growing pauses. A limit of 0 is none.
func attempts(timeout time.Duration, limit int32) workflow.ActivityOptions {
	return workflow.ActivityOptions{
		StartToCloseTimeout: timeout,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: 200 * time.Millisecond, MaximumInterval: 30 * time.Second, MaximumAttempts: limit},
	}
}

// within asks a partner again and again, until a deadline.
func within(timeout time.Duration) workflow.ActivityOptions {
	options := untilAnswered
	options.ScheduleToCloseTimeout = max(timeout, options.StartToCloseTimeout)
	return options
}

func unlessRefused(options workflow.ActivityOptions) workflow.ActivityOptions {
	options.RetryPolicy.NonRetryableErrorTypes = []string{activities.LedgerRefused}
	return options
}

var errAbandoned = errors.New("the step was abandoned")

// step is one activity on the timeline.
type step struct {
	name    pb.Step
	options workflow.ActivityOptions
	// unless abandons the step as soon as it holds. The activity may still finish.
	unless func() bool
	// local runs it once, inside the workflow task. See closeWith.
	local bool
}

// do runs a step, and judges the decisions that arrive meanwhile.
func do[Result any](r *run, s step, activity any, args ...any) (Result, error) {
	// An express activity may have begun it.
	if process.Current(r.status).GetStep() != s.name {
		process.BeginStep(r.status, s.name, r.now())
	}
	defer func() { process.CloseCurrent(r.status, r.now()) }()
	return await[Result](r, s, true, activity, args...)
}

func await[Result any](r *run, s step, display bool, activity any, args ...any) (result Result, err error) {
	ctx, abandon := workflow.WithCancel(workflow.WithActivityOptions(r.ctx, s.options))
	execute := workflow.ExecuteActivity
	if s.local {
		execute = executeLocally
	}
	future := execute(ctx, activity, args...)
	r.block(func() bool { return future.IsReady() || s.unless != nil && s.unless() }, display)
	if !future.IsReady() {
		abandon()
		return result, errAbandoned
	}
	if err = future.Get(ctx, &result); err != nil && !s.local {
		process.Current(r.status).LastError = cause(err)
	}
	return result, err
}

// executeLocally costs no trip through the engine. It makes one short try, since the workflow task waits for it.
func executeLocally(ctx workflow.Context, activity any, args ...any) workflow.Future {
	return workflow.ExecuteLocalActivity(workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		StartToCloseTimeout: time.Second, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
	}), activity, args...)
}

// write runs a step that has no result, until it works.
func (r *run) write(name pb.Step, activity any, args ...any) {
	must(do[struct{}](r, step{name: name, options: untilWritten}, activity, args...))
}

// must is for a step that is retried without limit, and so cannot fail. Should it all the same, the
// panic fails the workflow task, and the process stands still until the code is mended.
func must[Result any](result Result, err error) Result {
	if err != nil {
		panic(err)
	}
	return result
}

// cause is why a step failed, without Temporal's own words.
func cause(err error) string {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return failure.Message()
	}
	return "the attempt timed out"
}
