package worker

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	sdk "go.temporal.io/sdk/worker"

	"github.com/sluice-gateway/sluice/activities"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/watcher"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/workflows"
)

// newWatcherQueue serves the watcher's task queue, with slots of its own, so that no run can starve a payment.
func (w *Worker) newWatcherQueue(c config.Watcher, options sdk.Options) sdk.Worker {
	var planner watcher.Planner = watcher.Rules{}
	if c.Model.URL != "" {
		planner = watcher.NewModel(c.Model)
	}
	options.MaxConcurrentActivityExecutionSize, options.WorkerStopTimeout = 4, time.Second
	queue := sdk.New(w.temporal.SDK, process.WatcherQueue, options)
	workflows.Register(queue)
	queue.RegisterActivity(&activities.Records{DB: w.db})
	queue.RegisterActivity(&activities.Watching{Watcher: &watcher.Watcher{DB: w.db, Temporal: w.temporal, Config: c, Planner: planner}})
	return queue
}

// keepSchedule makes Temporal's schedule what the config says. With a period of zero there is none.
func (w *Worker) keepSchedule(ctx context.Context, every time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	const id = "sluice-watcher"
	schedules := w.temporal.SDK.ScheduleClient()
	if every == 0 {
		err := schedules.GetHandle(ctx, id).Delete(ctx)
		if _, none := errors.AsType[*serviceerror.NotFound](err); none {
			return nil
		}
		return err
	}
	spec := client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{{Every: every}}}
	_, err := schedules.Create(ctx, client.ScheduleOptions{
		ID: id, Spec: spec, CatchupWindow: max(every, 10*time.Second),
		Action: &client.ScheduleWorkflowAction{ID: process.TickWorkflow, Workflow: process.TickWorkflow, TaskQueue: process.WatcherQueue},
	})
	if !errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		return err
	}
	return schedules.GetHandle(ctx, id).Update(ctx, client.ScheduleUpdateOptions{
		DoUpdate: func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			in.Description.Schedule.Spec = &spec
			return &client.ScheduleUpdate{Schedule: &in.Description.Schedule}, nil
		},
	})
}
