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
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
)

func TestIdleAndNamelessConnectionsAreClosedAndOthersGoOn(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.NeedsApproval)
	s := w.Maker.AwaitWait("p", approval)
	// A call that has not sent its request yet keeps its connection from being idle.
	open := func(conn *grpc.ClientConn, u *testbed.User) grpc.ClientStream {
		ctx := t.Context()
		if u != nil {
			ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+u.Token)
		}
		call, err := conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true}, pb.WorkflowService_GetStatus_FullMethodName)
		require.NoError(t, err)
		return call
	}
	poll := open(testbed.Dial(t, w.GRPCAddr), w.Maker)
	require.NoError(t, poll.SendMsg(&pb.GetStatusRequest{Org: "demo", Id: "p", AfterVersion: new(s.GetVersion()), Timeout: durationpb.New(time.Minute)}))
	require.NoError(t, poll.CloseSend())
	balancer := testbed.Dial(t, w.GRPCAddr)
	silent, err := new(net.Dialer).DialContext(t.Context(), "tcp", w.GRPCAddr)
	require.NoError(t, err)
	defer silent.Close()
	checkHealth := func() {
		_, err := grpc_health_v1.NewHealthClient(balancer).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
		require.NoError(t, err)
	}
	checkHealth()
	stranger, closed := open(testbed.Dial(t, w.GRPCAddr), nil), make(chan error, 1)
	go func() { closed <- stranger.RecvMsg(&pb.GetStatusResponse{}) }()

	require.NoError(t, silent.SetDeadline(time.Now().Add(testbed.Patience)))
	_, err = io.ReadAll(silent)
	require.NoError(t, err)
	checkHealth()
	testbed.Eventually(t, "the idle connection is closed", func() bool { return w.Conn.GetState() == connectivity.Idle })
	checkHealth()
	testbed.Eventually(t, "the stranger's is closed", func() bool { return len(closed) > 0 })
	assert.Equal(t, codes.Unavailable, status.Code(<-closed))
	assert.Equal(t, connectivity.Ready, balancer.GetState())

	w.Approver.Decide("p", approval, approve)
	require.NoError(t, poll.RecvMsg(&pb.GetStatusResponse{}), "the long poll outlasted both")
}
