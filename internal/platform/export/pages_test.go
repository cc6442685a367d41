package export

import (
	"context"
	"errors"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

func TestTheNextPageIsAskedForWhileOneIsVisited(t *testing.T) {
	t.Parallel()
	asked, seen := make(chan string, 1), []string{}
	require.NoError(t, Pages(t.Context(), "1", func(_ context.Context, token string) (*pb.ListResponse, error) {
		n, err := strconv.Atoi(token)
		if n > 1 {
			asked <- token
		}
		if n == 3 {
			return &pb.ListResponse{}, err
		}
		return &pb.ListResponse{NextPageToken: strconv.Itoa(n + 1)}, err
	}, func(page *pb.ListResponse) error {
		if page.GetNextPageToken() != "" {
			seen = append(seen, <-asked)
		}
		return nil
	}))
	assert.Equal(t, []string{"2", "3"}, seen)
}

func TestAVisitThatFailsEndsTheCallUnderWay(t *testing.T) {
	t.Parallel()
	full, ended := errors.New("the disk is full"), false
	require.ErrorIs(t, Pages(t.Context(), "", func(ctx context.Context, token string) (*pb.ListResponse, error) {
		if token != "" {
			<-ctx.Done()
			ended = true
		}
		return &pb.ListResponse{NextPageToken: "next"}, ctx.Err()
	}, func(*pb.ListResponse) error { return full }), full)
	assert.True(t, ended)
}
