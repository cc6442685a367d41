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
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestReplicasShareAStockTemporalAndPostgreSQL(t *testing.T) {
	t.Parallel()
	c := newCluster(t, clusterOptions{temporal: stockTemporal(t)})
	second := c.newNode("server")
	// They all meet an empty database together.
	c.start(sluicePath(t), c.firstServer(), second, c.newNode("worker"), c.newNode("worker"))
	other := *c.world
	other.conn = dial(t, second.grpcAddr)
	other.meetUsers()

	concurrently(20, func(i int) {
		_, err := []*user{c.maker, other.maker}[i%2].tryPay(fmt.Sprint("p", i/2), needsApproval)
		assert.NoError(t, err)
	})
	for i := range 10 {
		other.approver.awaitWait(fmt.Sprint("p", i), approval)
		other.approver.decide(fmt.Sprint("p", i), approval, approve)
	}
	for i := range 10 {
		c.maker.awaitEnd(fmt.Sprint("p", i), process.Completed)
	}
	c.maker.assertBalance("eur", "999000.00", "0.00")
	assert.Len(t, c.transfers(), 10)

	c.maker.pay("back", memo("sandbox:return"))
	c.maker.start(application("gbp", "Acme Ltd"))
	c.maker.awaitEnd(c.payIn("1", "eur", "Ada"), process.Completed)
	c.maker.awaitEnd("gbp", process.Completed)
	c.maker.awaitEnd(c.maker.awaitAll(pb.Kind_KIND_RETURN, 1)[0], process.Completed)
	c.terminate(c.openCase("c", false))
	eventually(t, "the sweep finds it", func() bool { return len(c.operator.list(&pb.ListRequest{State: pb.State_STATE_FAILED})) == 1 })
	c.operator.resolve(c.operator.awaitWait("c", resolution), retry)
	c.analyst.awaitWait("c", compliance)

	assert.Contains(t, c.mustSluice("replay"), "(1 checked)")
	assert.Contains(t, c.mustSluice("doctor"), "All is well")
	c.closeCase("c", reject)
	c.maker.awaitEnd(c.maker.pay("frozen").GetId(), accountFrozen)

	shown, err := c.run(testenv.Program(t, "temporal"), "workflow", "show", "--namespace", "payments", "--workflow-id", "demo/p0", "--detailed",
		"--codec-endpoint", c.HTTPURL+"/v1/codec", "--codec-auth", "Bearer "+c.operator.token)
	require.NoError(t, err, shown)
	assert.Contains(t, shown, "Ada Tiles GmbH", "staff read a history with Temporal's own tool")
}

func TestAnOutageOfTheDatabaseIsToldAndOutlived(t *testing.T) {
	t.Parallel()
	c := newCluster(t, clusterOptions{})
	server, worker := c.firstServer(), c.newNode("worker")
	c.start(sluicePath(t), server, worker)
	c.maker.pay("p", needsApproval)
	c.maker.awaitWait("p", approval)

	c.postgres.Crash()
	_, err := c.maker.tryPay("q")
	assert.NotContains(t, requireError(t, err, codes.Unavailable, "DATABASE_UNAVAILABLE"), "postgres")
	assert.False(t, c.isReady(server))
	assert.False(t, c.isReady(worker))
	code, _ := c.maker.json(http.MethodGet, "/healthz", "")
	assert.Equal(t, http.StatusOK, code, "restarting it would not help")

	require.NoError(t, c.postgres.Start(t.Context()))
	eventually(t, "both are ready again", func() bool { return c.isReady(server) && c.isReady(worker) })
	c.maker.awaitWait("p", approval)
	c.approver.decide("p", approval, approve)
	c.maker.awaitEnd("p", process.Completed)
}

func TestShutdownAnswersTheCallsUnderWay(t *testing.T) {
	t.Parallel()
	c := newCluster(t, clusterOptions{})
	server, worker := c.firstServer(), c.newNode("worker")
	c.start(sluicePath(t), server, worker)
	c.maker.pay("p", needsApproval)
	s := c.maker.awaitWait("p", approval)

	// Calls on one connection reach the server in order, so the poll is under way once the read after it is answered.
	poll, err := c.conn.NewStream(c.maker.ctx(), &grpc.StreamDesc{}, pb.WorkflowService_GetStatus_FullMethodName)
	require.NoError(t, err)
	require.NoError(t, poll.SendMsg(&pb.GetStatusRequest{Org: "demo", Id: "p", AfterVersion: new(s.GetVersion())}))
	c.maker.status("p")
	server.signal(syscall.SIGTERM)
	var res pb.GetStatusResponse
	require.NoError(t, poll.RecvMsg(&res))
	assert.Equal(t, s.GetVersion(), res.GetStatus().GetVersion())

	worker.signal(syscall.SIGTERM)
	assert.Zero(t, server.ProcessState.ExitCode()+worker.ProcessState.ExitCode())
}

func TestReplicasWorkBehindPgBouncer(t *testing.T) {
	t.Parallel()
	c := newCluster(t, clusterOptions{config: allowLoopback, route: func(part, address string) string {
		if part == "database" {
			return storetest.PgBouncer(t, address, "")
		}
		return address
	}})
	c.start(sluicePath(t), c.firstServer(), c.newNode("server"), c.newNode("worker"), c.newNode("worker"))
	erp := newReceiver(t)
	secret := c.mustSluice("webhooks", "add", "erp", erp.URL, "--addr", c.GRPCAddr, "--token", c.maker.token)
	concurrently(10, func(i int) {
		_, err := c.maker.tryPay(fmt.Sprint("p", i))
		assert.NoError(t, err)
	})
	for i := range 10 {
		c.maker.awaitEnd(fmt.Sprint("p", i), process.Completed)
	}
	assert.Len(t, c.transfers(), 10)
	erp.take(t, 10, secret)
	assert.Contains(t, c.mustSluice("doctor"), "All is well")
}

func TestNobodyIsReadyWhileTheDiskIsFull(t *testing.T) {
	t.Parallel()
	disk := storetest.NewDisk(t, 32)
	c := newCluster(t, clusterOptions{})
	c.database = disk.Location()
	c.writeConfig()
	server, worker := c.firstServer(), c.newNode("worker")
	c.start(sluicePath(t), server, worker)
	empty := disk.Fill()
	eventually(t, "neither is ready", func() bool { return !c.isReady(server) && !c.isReady(worker) })
	empty()
	eventually(t, "both are ready again", func() bool { return c.isReady(server) && c.isReady(worker) })
	c.maker.awaitEnd(c.maker.pay("p").GetId(), process.Completed)
}

func TestAControlCharacterIsTheCallersMistakeOnPostgreSQLToo(t *testing.T) {
	t.Parallel()
	c := newCluster(t, clusterOptions{config: allowLoopback})
	c.start(sluicePath(t), c.firstServer())
	for _, control := range []string{`\u0000`, `\n`, `\u001b`, `\u0085`} {
		code, body := c.maker.json(http.MethodPost, "/v1/orgs/demo/endpoints", `{"id": "erp", "url": "http://127.0.0.1:1/#`+control+`"}`)
		assert.Equal(t, http.StatusBadRequest, code)
		assert.Contains(t, body, "url: contains a control character")
	}
	for _, path := range []string{"workflows/a%00", "workflows/a%0A", "workflows?pageToken=%00", "accounts/a%00", "accounts/a%00/entries", "endpoints/a%00/deliveries"} {
		code, body := c.maker.json(http.MethodGet, "/v1/orgs/demo/"+path, "")
		assert.Equal(t, http.StatusBadRequest, code, path)
		assert.Contains(t, body, "contains a control character")
	}
}
