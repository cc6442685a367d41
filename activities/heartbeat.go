package activities

import (
	"context"
	"time"

	"go.temporal.io/sdk/activity"
)

// keepAlive beats until it is stopped, so that a killed worker is noticed long before a slow call would end.
func keepAlive(ctx context.Context) (stop func()) {
	done := make(chan struct{})
	go func() {
		for ticker := time.Tick(time.Second); ; {
			select {
			case <-ticker:
				activity.RecordHeartbeat(ctx)
			case <-done:
				return
			}
		}
	}()
	return func() { close(done) }
}
