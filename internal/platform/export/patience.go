package export

import (
	"context"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/status"
)

// Patiently asks for a page. A long list has more than a caller's rate allows at once, so it waits when it is told to.
func Patiently[Page any](ctx context.Context, ask func() (Page, error)) (Page, error) {
	for {
		page, err := ask()
		pause := retryDelay(err)
		if pause <= 0 {
			return page, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return page, err
		}
	}
}

func retryDelay(err error) time.Duration {
	for _, detail := range status.Convert(err).Details() {
		if retry, ok := detail.(*errdetails.RetryInfo); ok {
			return retry.GetRetryDelay().AsDuration()
		}
	}
	return 0
}
