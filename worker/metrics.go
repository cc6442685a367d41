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

// retryCounter counts the attempts of steps that keep failing. The SDK's metrics count all failures alike.
type retryCounter struct {
	interceptor.WorkerInterceptorBase
	attempts metric.Int64Counter
}

func newRetryCounter(meter metric.Meter) (*retryCounter, error) {
	attempts, err := meter.Int64Counter("sluice_step_late_attempts", metric.WithDescription("Attempts of a step that has failed five times or more."))
	return &retryCounter{attempts: attempts}, err
}

func (c *retryCounter) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &countedActivity{ActivityInboundInterceptorBase: interceptor.ActivityInboundInterceptorBase{Next: next}, attempts: c.attempts}
}

type countedActivity struct {
	interceptor.ActivityInboundInterceptorBase
	attempts metric.Int64Counter
}

func (a *countedActivity) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	// Adding zero makes the series exist, so that its first rise shows as one.
	var late int64
	info := activity.GetInfo(ctx)
	if info.Attempt >= persistentAttempt {
		late = 1
	}
	a.attempts.Add(ctx, late, metric.WithAttributes(attribute.String("step", info.ActivityType.Name)))
	return a.Next.ExecuteActivity(ctx, in)
}
