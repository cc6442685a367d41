package export

import (
	"context"
	"sync"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// LargestPage is the most that the API gives at once.
const LargestPage = 500

// Pages visits each page of a list from a token on. The server makes the next page while one is visited, so ask is
// called beside visit, though never beside itself, and not after Pages has returned.
func Pages[Page interface{ GetNextPageToken() string }](
	ctx context.Context, token string, ask func(ctx context.Context, token string) (Page, error), visit func(Page) error,
) error {
	type answer struct {
		page Page
		err  error
	}
	var asking sync.WaitGroup
	defer asking.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	next := make(chan answer, 1)
	begin := func(token string) {
		asking.Go(func() {
			page, err := Patiently(ctx, func() (Page, error) { return ask(ctx, token) })
			next <- answer{page, err}
		})
	}
	for begin(token); ; {
		got := <-next
		if got.err != nil {
			return got.err
		}
		token := got.page.GetNextPageToken()
		if token != "" {
			begin(token)
		}
		if err := visit(got.page); err != nil || token == "" {
			return err
		}
	}
}

// All reads the whole of a list that is short.
func All[T any, Page interface{ GetNextPageToken() string }](
	ctx context.Context, items func(Page) []T, ask func(ctx context.Context, token string) (Page, error),
) (all []T, err error) {
	err = Pages(ctx, "", ask, func(page Page) error {
		all = append(all, items(page)...)
		return nil
	})
	return all, err
}

// listed visits each page of the processes that a request asks for.
func listed(ctx context.Context, api pb.WorkflowServiceClient, req *pb.ListRequest, visit func(*pb.ListResponse) error) error {
	req = proto.CloneOf(req)
	return Pages(ctx, req.GetPageToken(), func(ctx context.Context, token string) (*pb.ListResponse, error) {
		req.PageSize, req.PageToken = LargestPage, token
		return api.List(ctx, req)
	}, visit)
}

// Patiently asks for a page. A long list has more than a caller's rate allows at once, so it waits when it is told to.
func Patiently[Page any](ctx context.Context, ask func() (Page, error)) (Page, error) {
	for {
		page, err := ask()
		pause := RetryHint(err)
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

// RetryHint is how long the server asked a caller to wait, or zero.
func RetryHint(err error) time.Duration {
	for _, detail := range status.Convert(err).Details() {
		if retry, ok := detail.(*errdetails.RetryInfo); ok {
			return retry.GetRetryDelay().AsDuration()
		}
	}
	return 0
}
