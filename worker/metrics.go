package worker

import (
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/store"
)

// A step at this attempt has been failing for longer than a hiccup.
const persistentAttempt = 6

// stepCounter counts the attempts of steps that keep failing, since the SDK's metrics count all
// failures alike, and the calls to each partner, for the watcher.
type stepCounter struct {
	interceptor.WorkerInterceptorBase
	late metric.Int64Counter

	mu      sync.Mutex
	unsaved map[process.Partner]store.PartnerCalls
}

func newStepCounter(meter metric.Meter) (*stepCounter, error) {
	late, err := meter.Int64Counter("sluice_step_late_attempts", metric.WithDescription("Attempts of a step that has failed five times or more."))
	return &stepCounter{late: late, unsaved: map[process.Partner]store.PartnerCalls{}}, err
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

	result, err := s.Next.ExecuteActivity(ctx, in)
	if info.ActivityType.Name == "Screen" {
		s.counter.called("screening", err)
	} else if len(in.Args) > 0 {
		if partner, ok := in.Args[0].(process.Partner); ok {
			s.counter.called(partner, err)
		}
	}
	return result, err
}

func (c *stepCounter) called(partner process.Partner, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	count := c.unsaved[partner]
	count.Partner, count.Calls = partner, count.Calls+1
	if err != nil {
		count.Failures++
	}
	c.unsaved[partner] = count
}

// save writes the counts every second, which keeps a write off each call. A crash loses a few.
func (c *stepCounter) save(ctx context.Context, db *store.DB) {
	for ticker := time.Tick(time.Second); ctx.Err() == nil; <-ticker {
		c.mu.Lock()
		counts := c.unsaved
		c.unsaved = map[process.Partner]store.PartnerCalls{}
		c.mu.Unlock()
		for _, count := range counts {
			_ = db.AddPartnerCalls(ctx, count)
		}
	}
}
