package server

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
	"google.golang.org/grpc/codes"
)

const (
	// A caller may save up this many seconds of its rate.
	burstSeconds = 10
	// A caller that is forgotten to make room begins again with a full burst.
	maxCallers = 100_000
)

// limiter gives each caller a rate on this server.
type limiter struct {
	perSecond int
	callers   *lru.Cache[string, *rate.Limiter]
}

func newLimiter(perSecond int) limiter {
	callers, _ := lru.New[string, *rate.Limiter](maxCallers) // fails only for a size below 1
	return limiter{perSecond, callers}
}

func (l limiter) admit(caller string) error {
	bucket, known := l.callers.Get(caller)
	if !known {
		bucket = rate.NewLimiter(rate.Limit(l.perSecond), l.perSecond*burstSeconds)
		if other, raced, _ := l.callers.PeekOrAdd(caller, bucket); raced {
			bucket = other
		}
	}
	if bucket.Allow() {
		return nil
	}
	e := fail(codes.ResourceExhausted, rateLimited, "more than %d such calls a second; nothing was done", l.perSecond)
	e.retryAfter = time.Second
	return e
}
