package activities

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/watcher"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Watching does the steps of watcher runs. The messages stay in the transcript, and out of the history.
type Watching struct{ Watcher *watcher.Watcher }

func workflowID(ctx context.Context) string { return activity.GetInfo(ctx).WorkflowExecution.ID }

// Think is one call of the planner.
func (w *Watching) Think(ctx context.Context, step int32, instruction string) (watcher.Reply, error) {
	defer keepAlive(ctx)()
	turn, err := w.Watcher.Think(ctx, workflowID(ctx), step, instruction)
	if refusal, ok := errors.AsType[watcher.Refusal](err); ok {
		err = temporal.NewApplicationErrorWithOptions(refusal.Error(), "ModelRefused",
			temporal.ApplicationErrorOptions{NonRetryable: refusal.Final, NextRetryDelay: refusal.RetryAfter})
	}
	return turn, err
}

// UseTool is one call of a tool.
func (w *Watching) UseTool(ctx context.Context, step int32, index int) error {
	defer keepAlive(ctx)()
	const chances = 3
	return w.Watcher.UseTool(ctx, workflowID(ctx), step, index, activity.GetInfo(ctx).Attempt >= chances)
}

// JudgeFinding holds a finding against the facts.
func (w *Watching) JudgeFinding(ctx context.Context, said *watcher.Finding) (watcher.Verdict, error) {
	defer keepAlive(ctx)()
	return w.Watcher.Judge(ctx, said)
}

// RecheckAlert holds an approved alert against the facts again.
func (w *Watching) RecheckAlert(ctx context.Context, approved watcher.Verdict) (watcher.Verdict, error) {
	defer keepAlive(ctx)()
	return w.Watcher.Recheck(ctx, approved)
}

// PostAlert tells the operators.
func (w *Watching) PostAlert(ctx context.Context, id process.ID, reference process.Reference, v watcher.Verdict) (pb.Alert, error) {
	return w.Watcher.Post(ctx, id, reference, v)
}

// ClaimScheduled claims a scheduled run.
func (w *Watching) ClaimScheduled(ctx context.Context, tick time.Time) error {
	return w.Watcher.ClaimScheduled(ctx, tick)
}
