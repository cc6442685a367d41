package worker

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
)

// A step at this attempt has been failing for longer than a hiccup.
const persistentAttempt = 6

// stepCounter counts the attempts of steps that keep failing, since the SDK's metrics count all failures alike.
type stepCounter struct {
	interceptor.WorkerInterceptorBase
	late metric.Int64Counter
}

func newStepCounter(meter metric.Meter) (*stepCounter, error) {
	late, err := meter.Int64Counter("sluice_step_late_attempts", metric.WithDescription("Attempts of a step that has failed five times or more."))
	return &stepCounter{late: late}, err
}

func (c *stepCounter) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &countedStep{ActivityInboundInterceptorBase: interceptor.ActivityInboundInterceptorBase{Next: next}, counter: c}
}

type countedStep struct {
	interceptor.ActivityInboundInterceptorBase
	counter *stepCounter
}

func (s *countedStep) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	// Adding zero makes the series exist, so that its first rise shows as one.
	var late int64
	info := activity.GetInfo(ctx)
	if info.Attempt >= persistentAttempt {
		late = 1
	}
	s.counter.late.Add(ctx, late, metric.WithAttributes(attribute.String("step", info.ActivityType.Name)))
	return s.Next.ExecuteActivity(ctx, in)
}
