package server

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/auth"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestACallNeedsATokenThatSeesItsOrg(t *testing.T) {
	t.Parallel()
	const secret = "a secret of more than 32 characters"
	tokens, err := auth.NewVerifier(t.Context(), config.Auth{Secret: secret}, slog.Default())
	require.NoError(t, err)
	s := &Server{tokens: tokens, reads: newLimiter(100), writes: newLimiter(1), log: slog.Default()}
	call := func(secret auth.Secret, org process.Org, role process.Role, req any) codes.Code {
		token, err := secret.Mint(process.Caller{Subject: "ann", Org: org, Roles: []process.Role{role}}, time.Minute)
		require.NoError(t, err)
		ctx := metadata.NewIncomingContext(t.Context(), metadata.Pairs("authorization", "Bearer "+token))
		if _, err = s.authenticate(ctx, req, &grpc.UnaryServerInfo{}, func(context.Context, any) (any, error) { return nil, nil }); err != nil {
			return s.translate(ctx, err).code
		}
		return codes.OK
	}
	demo, all := &pb.GetStatusRequest{Org: "demo"}, &pb.ListRequest{Org: "-"}
	assert.Equal(t, codes.OK, call(secret, "demo", process.Viewer, demo))
	assert.Equal(t, codes.OK, call(secret, process.Platform, process.Auditor, demo))
	assert.Equal(t, codes.OK, call(secret, process.Platform, process.Auditor, all))
	assert.Equal(t, codes.Unauthenticated, call(secret+"!", "demo", process.Viewer, demo))
	assert.Equal(t, codes.NotFound, call(secret, "other", process.Maker, demo))
	assert.Equal(t, codes.NotFound, call(secret, "demo", process.Maker, all))
	assert.Equal(t, codes.InvalidArgument, call(secret, process.Platform, process.Auditor, &pb.GetStatusRequest{Org: "-"}))

	var writes []codes.Code
	for range 2 * burstSeconds {
		writes = append(writes, call(secret, "demo", process.Maker, &pb.StartRequest{Org: "demo"}))
	}
	assert.Contains(t, writes, codes.ResourceExhausted)
	assert.Equal(t, codes.OK, call(secret, "demo", process.Maker, demo), "reads have a rate of their own")
}
