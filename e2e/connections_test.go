package e2e

import (
	"io"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

func TestIdleAndNamelessConnectionsAreClosedAndOthersGoOn(t *testing.T) {
	w := up(t)
	w.maker.pay("p", needsApproval)
	s := w.maker.awaitWait("p", approval)
	// A call that has not sent its request yet keeps its connection from being idle.
	open := func(conn *grpc.ClientConn, u *user) grpc.ClientStream {
		ctx := t.Context()
		if u != nil {
			ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+u.token)
		}
		call, err := conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true}, pb.WorkflowService_GetStatus_FullMethodName)
		require.NoError(t, err)
		return call
	}
	poll := open(dial(t, w.GRPCAddr), w.maker)
	require.NoError(t, poll.SendMsg(&pb.GetStatusRequest{Org: "demo", Id: "p", AfterVersion: new(s.GetVersion()), Timeout: durationpb.New(time.Minute)}))
	require.NoError(t, poll.CloseSend())
	balancer := dial(t, w.GRPCAddr)
	silent, err := new(net.Dialer).DialContext(t.Context(), "tcp", w.GRPCAddr)
	require.NoError(t, err)
	defer silent.Close()
	checkHealth := func() {
		_, err := grpc_health_v1.NewHealthClient(balancer).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
		require.NoError(t, err)
	}
	checkHealth()
	stranger, closed := open(dial(t, w.GRPCAddr), nil), make(chan error, 1)
	go func() { closed <- stranger.RecvMsg(&pb.GetStatusResponse{}) }()

	require.NoError(t, silent.SetDeadline(time.Now().Add(patience)))
	_, err = io.ReadAll(silent)
	require.NoError(t, err)
	checkHealth()
	eventually(t, "the idle connection is closed", func() bool { return w.conn.GetState() == connectivity.Idle })
	checkHealth()
	eventually(t, "the stranger's is closed", func() bool { return len(closed) > 0 })
	assert.Equal(t, codes.Unavailable, status.Code(<-closed))
	assert.Equal(t, connectivity.Ready, balancer.GetState())

	w.approver.decide("p", approval, approve)
	require.NoError(t, poll.RecvMsg(&pb.GetStatusResponse{}), "the long poll outlasted both")
}
