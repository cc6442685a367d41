package e2e

import (
	"fmt"
	"net/http"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestReplicasShareAStockTemporalAndPostgreSQL(t *testing.T) {
	t.Parallel()
	c := testbed.NewCluster(t, testbed.ClusterOptions{Temporal: testbed.StockTemporal(t)})
	second := c.NewNode("server")
	// They all meet an empty database together.
	c.Start(testbed.SluicePath(t), c.FirstServer(), second, c.NewNode("worker"), c.NewNode("worker"))
	other := *c.World
	other.Conn = testbed.Dial(t, second.GRPCAddr)
	other.MeetUsers()

	testbed.Concurrently(20, func(i int) {
		_, err := []*testbed.User{c.Maker, other.Maker}[i%2].TryPay(fmt.Sprint("p", i/2), testbed.NeedsApproval)
		assert.NoError(t, err)
	})
	for i := range 10 {
		other.Approver.AwaitWait(fmt.Sprint("p", i), approval)
		other.Approver.Decide(fmt.Sprint("p", i), approval, approve)
	}
	for i := range 10 {
		c.Maker.AwaitEnd(fmt.Sprint("p", i), process.Completed)
	}
	c.Maker.AssertBalance("eur", "999000.00", "0.00")
	assert.Len(t, c.Transfers(), 10)

	c.Maker.Pay("back", testbed.Memo("sandbox:return"))
	c.Maker.Start(testbed.Application("gbp", "Acme Ltd"))
	c.Maker.AwaitEnd(c.PayIn("1", "eur", "Ada"), process.Completed)
	c.Maker.AwaitEnd("gbp", process.Completed)
	c.Maker.AwaitEnd(c.Maker.AwaitAll(pb.Kind_KIND_RETURN, 1)[0], process.Completed)
	c.Terminate(openCase(c.World, "c", false))
	testbed.Eventually(t, "the sweep finds it", func() bool { return len(c.Operator.List(&pb.ListRequest{State: pb.State_STATE_FAILED})) == 1 })
	c.Operator.Resolve(c.Operator.AwaitWait("c", resolution), retry)
	c.Analyst.AwaitWait("c", compliance)

	assert.Contains(t, c.MustSluice("replay"), "(1 checked)")
	assert.Contains(t, c.MustSluice("doctor"), "All is well")
	closeCase(c.World, "c", reject)
	c.Maker.AwaitEnd(c.Maker.Pay("frozen").GetId(), accountFrozen)

	shown, err := c.Run(testenv.Program(t, "temporal"), "workflow", "show", "--namespace", "payments", "--workflow-id", "demo/p0", "--detailed",
		"--codec-endpoint", c.HTTPURL+"/v1/codec", "--codec-auth", "Bearer "+c.Operator.Token)
	require.NoError(t, err, shown)
	assert.Contains(t, shown, "Ada Tiles GmbH", "staff read a history with Temporal's own tool")
}

func TestAnOutageOfTheDatabaseIsToldAndOutlived(t *testing.T) {
	t.Parallel()
	c := testbed.NewCluster(t, testbed.ClusterOptions{})
	server, worker := c.FirstServer(), c.NewNode("worker")
	c.Start(testbed.SluicePath(t), server, worker)
	c.Maker.Pay("p", testbed.NeedsApproval)
	c.Maker.AwaitWait("p", approval)

	c.Postgres.Crash()
	_, err := c.Maker.TryPay("q")
	assert.NotContains(t, testbed.RequireError(t, err, codes.Unavailable, "DATABASE_UNAVAILABLE"), "postgres")
	assert.False(t, c.IsReady(server))
	assert.False(t, c.IsReady(worker))
	code, _ := c.Maker.JSON(http.MethodGet, "/healthz", "")
	assert.Equal(t, http.StatusOK, code, "restarting it would not help")

	require.NoError(t, c.Postgres.Start(t.Context()))
	testbed.Eventually(t, "both are ready again", func() bool { return c.IsReady(server) && c.IsReady(worker) })
	c.Maker.AwaitWait("p", approval)
	c.Approver.Decide("p", approval, approve)
	c.Maker.AwaitEnd("p", process.Completed)
}

func TestShutdownAnswersTheCallsUnderWay(t *testing.T) {
	t.Parallel()
	c := testbed.NewCluster(t, testbed.ClusterOptions{})
	server, worker := c.FirstServer(), c.NewNode("worker")
	c.Start(testbed.SluicePath(t), server, worker)
	c.Maker.Pay("p", testbed.NeedsApproval)
	s := c.Maker.AwaitWait("p", approval)

	// Calls on one connection reach the server in order, so the poll is under way once the read after it is answered.
	poll, err := c.Conn.NewStream(c.Maker.Ctx(), &grpc.StreamDesc{}, pb.WorkflowService_GetStatus_FullMethodName)
	require.NoError(t, err)
	require.NoError(t, poll.SendMsg(&pb.GetStatusRequest{Org: "demo", Id: "p", AfterVersion: new(s.GetVersion())}))
	c.Maker.Status("p")
	server.Signal(syscall.SIGTERM)
	var res pb.GetStatusResponse
	require.NoError(t, poll.RecvMsg(&res))
	assert.Equal(t, s.GetVersion(), res.GetStatus().GetVersion())

	worker.Signal(syscall.SIGTERM)
	assert.Zero(t, server.ProcessState.ExitCode()+worker.ProcessState.ExitCode())
}

func TestReplicasWorkBehindPgBouncer(t *testing.T) {
	t.Parallel()
	c := testbed.NewCluster(t, testbed.ClusterOptions{Config: allowLoopback, Route: func(part, address string) string {
		if part == "database" {
			return storetest.PgBouncer(t, address, "")
		}
		return address
	}})
	c.Start(testbed.SluicePath(t), c.FirstServer(), c.NewNode("server"), c.NewNode("worker"), c.NewNode("worker"))
	erp := newReceiver(t)
	secret := c.MustSluice("webhooks", "add", "erp", erp.URL, "--addr", c.GRPCAddr, "--token", c.Maker.Token)
	testbed.Concurrently(10, func(i int) {
		_, err := c.Maker.TryPay(fmt.Sprint("p", i))
		assert.NoError(t, err)
	})
	for i := range 10 {
		c.Maker.AwaitEnd(fmt.Sprint("p", i), process.Completed)
	}
	assert.Len(t, c.Transfers(), 10)
	erp.take(t, 10, secret)
	assert.Contains(t, c.MustSluice("doctor"), "All is well")
}

func TestNobodyIsReadyWhileTheDiskIsFull(t *testing.T) {
	t.Parallel()
	disk := storetest.NewDisk(t, 32)
	c := testbed.NewCluster(t, testbed.ClusterOptions{})
	c.Database = disk.Location()
	c.WriteConfig()
	server, worker := c.FirstServer(), c.NewNode("worker")
	c.Start(testbed.SluicePath(t), server, worker)
	empty := disk.Fill()
	testbed.Eventually(t, "neither is ready", func() bool { return !c.IsReady(server) && !c.IsReady(worker) })
	empty()
	testbed.Eventually(t, "both are ready again", func() bool { return c.IsReady(server) && c.IsReady(worker) })
	c.Maker.AwaitEnd(c.Maker.Pay("p").GetId(), process.Completed)
}

func TestAControlCharacterIsTheCallersMistakeOnPostgreSQLToo(t *testing.T) {
	t.Parallel()
	c := testbed.NewCluster(t, testbed.ClusterOptions{Config: allowLoopback})
	c.Start(testbed.SluicePath(t), c.FirstServer())
	for _, control := range []string{`\u0000`, `\n`, `\u001b`, `\u0085`} {
		code, body := c.Maker.JSON(http.MethodPost, "/v1/orgs/demo/endpoints", `{"id": "erp", "url": "http://127.0.0.1:1/#`+control+`"}`)
		assert.Equal(t, http.StatusBadRequest, code)
		assert.Contains(t, body, "url: contains a control character")
	}
	for _, path := range []string{"workflows/a%00", "workflows/a%0A", "workflows?pageToken=%00", "accounts/a%00", "accounts/a%00/entries", "endpoints/a%00/deliveries"} {
		code, body := c.Maker.JSON(http.MethodGet, "/v1/orgs/demo/"+path, "")
		assert.Equal(t, http.StatusBadRequest, code, path)
		assert.Contains(t, body, "contains a control character")
	}
}
