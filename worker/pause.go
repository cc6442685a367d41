package worker

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/interceptor"

	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// pause fails every step while a stop is in force, so that nothing is booked on balances that lack something.
// The engine tries the steps again. Sends do not rely on it: each looks for a stop in its own transaction.
type pause struct {
	// known is closed once the database has said whether there is a stop.
	known chan struct{}
	stop  atomic.Pointer[error]
}

func (p *pause) follow(ctx context.Context, db *store.DB) {
	for ticker := time.Tick(500 * time.Millisecond); ctx.Err() == nil; <-ticker {
		reading, cancel := context.WithTimeout(ctx, 5*time.Second)
		err := store.Stopped(reading, db)
		cancel()
		if (err == nil || errors.Is(err, store.ErrStopped)) && p.stop.Swap(&err) == nil {
			close(p.known)
		}
	}
}

type pausable struct {
	interceptor.ActivityInboundInterceptorBase
	*pause
}

func (p *pausable) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	select {
	case <-p.known:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := *p.stop.Load(); err != nil {
		return nil, err
	}
	return p.Next.ExecuteActivity(ctx, in)
}
