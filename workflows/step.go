package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/ledger"
	"github.com/sluice-gateway/sluice/internal/partner"
	"github.com/sluice-gateway/sluice/internal/process"
)

// An attempt's time-out is also how long a killed worker stalls the step.
var (
	untilWritten  = attempts(5*time.Second, 0)
	untilAnswered = attempts(partner.Timeout+5*time.Second, 0)
	// About ten minutes, which outlasts a database's failover.
	writeOrGiveUp = attempts(5*time.Second, 25)
	askOrGiveUp   = attempts(partner.Timeout+5*time.Second, 5)
)

// attempts retries with growing pauses. A limit of 0 is none.
func attempts(timeout time.Duration, limit int32) workflow.ActivityOptions {
	return workflow.ActivityOptions{
		StartToCloseTimeout: timeout,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: 200 * time.Millisecond, MaximumInterval: 30 * time.Second, MaximumAttempts: limit},
	}
}

var errAbandoned = errors.New("the step was abandoned")

// step is one activity on the timeline.
type step struct {
	name    pb.Step
	options workflow.ActivityOptions
	// unless abandons the step as soon as it holds. The activity may still finish.
	unless func() bool
}

// do runs a step, and judges the decisions that arrive meanwhile.
func do[Result any](r *run, s step, activity any, args ...any) (Result, error) {
	process.BeginStep(r.status, s.name, r.now())
	defer func() { process.CloseCurrent(r.status, r.now()) }()
	return await[Result](r, s, true, activity, args...)
}

func await[Result any](r *run, s step, display bool, activity any, args ...any) (result Result, err error) {
	ctx, abandon := workflow.WithCancel(workflow.WithActivityOptions(r.ctx, s.options))
	future := workflow.ExecuteActivity(ctx, activity, args...)
	r.block(func() bool { return future.IsReady() || s.unless != nil && s.unless() }, display)
	if !future.IsReady() {
		abandon()
		return result, errAbandoned
	}
	if err = future.Get(ctx, &result); err != nil {
		process.Current(r.status).LastError = cause(err)
	}
	return result, err
}

// closeWith runs the ledger step that is meant to end the process. If the ledger answers as expected,
// the process has ended when this returns, and the step has written its final record.
func (r *run) closeWith(s step, c activities.Closing, activity any, args ...any) (ledger.Result, error) {
	process.BeginStep(r.status, s.name, r.now())
	c.Turn = r.turn()
	sent := r.status.GetVersion()
	receipt, err := await[ledger.Receipt](r, s, false, activity, append(args, c, r.unsaved())...)
	r.note(receipt)
	if receipt.Result != c.Expect {
		process.CloseCurrent(r.status, r.now())
		return receipt.Result, err
	}
	quiet := r.status.GetVersion() == sent
	r.end(c.Ending, receipt.At)
	r.saved = sent
	if quiet {
		r.saved = r.status.GetVersion()
	}
	return receipt.Result, nil
}

func (r *run) note(receipt ledger.Receipt) {
	r.status.Entries = append(r.status.Entries, ledger.Protos(receipt.Entries)...)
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
