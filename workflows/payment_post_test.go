package workflows_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/worker"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// failingLocalPost fails the local Post, before or after its work, and notes whether each Post was local.
type failingLocalPost struct {
	interceptor.WorkerInterceptorBase
	afterWork bool
	local     []bool
}

func (f *failingLocalPost) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &watchedStep{interceptor.ActivityInboundInterceptorBase{Next: next}, f}
}

type watchedStep struct {
	interceptor.ActivityInboundInterceptorBase
	*failingLocalPost
}

func (s *watchedStep) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	if info := activity.GetInfo(ctx); info.ActivityType.Name == "Post" {
		if s.local = append(s.local, info.IsLocalActivity); info.IsLocalActivity {
			if s.afterWork {
				_, _ = s.Next.ExecuteActivity(ctx, in)
			}
			return nil, errors.New("the connection was lost")
		}
	}
	return s.Next.ExecuteActivity(ctx, in)
}

func TestALocalPostThatFailsIsMadeOnceByAnOrdinaryOne(t *testing.T) {
	t.Parallel()
	for name, afterWork := range map[string]bool{"before its work": false, "after its commit": true} {
		t.Run(name, func(t *testing.T) {
			r, post := newRig(t, &partners{state: rail.Settled}, false), &failingLocalPost{afterWork: afterWork}
			r.SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: time.Minute, Interceptors: []interceptor.WorkerInterceptor{post}})
			r.assertEnds(process.Completed, 0)
			assert.Equal(t, []bool{true, false}, post.local)
			assert.Len(t, r.record().GetEntries(), 3)
		})
	}
}
