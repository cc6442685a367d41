package yield

import (
	"context"
	"time"
)

// Sleep reports false if ctx has ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
	return ctx.Err() == nil
}
