package bench

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/bench/peer"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/load"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/platform/codec"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/telemetry"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
	sluice "github.com/sluice-gateway/sluice/worker"
)

// peerEngine is a Temporal server for the peers, which run inside the benchmark's own process.
type peerEngine struct {
	*temporalclient.Client
	address string
	pids    []int
}

func newPeerEngine(b *testing.B, command func(dir, port string) []string, pids ...int) peerEngine {
	b.Helper()
	address := testbed.FreeAddress(b)
	_, port, _ := net.SplitHostPort(address)
	line := command(b.TempDir(), port)
	server := testbed.Spawn(b, line[0], line[1:]...)
	e, err := temporalclient.Dial(config.Config{
		Temporal: config.Temporal{Address: address}, Encryption: config.Encryption{Keys: []config.Secret{config.Secret(codec.NewKey())}},
	}, telemetry.Quiet())
	require.NoError(b, err)
	b.Cleanup(e.Close)
	testbed.Eventually(b, "the engine answers", func() bool { return e.Ping(b.Context()) == nil })
	return peerEngine{e, address, append(pids, server.Process.Pid)}
}

func startWorker(b *testing.B, w worker.Worker) {
	b.Helper()
	require.NoError(b, w.Start())
	b.Cleanup(w.Stop)
}

// plain has the SDK's default options, and encrypts as Sluice does.
func (e peerEngine) plain(b *testing.B, name, database string) *contender {
	b.Helper()
	temporal, err := client.DialContext(b.Context(), client.Options{
		HostPort: e.address, DataConverter: e.ForWorkflows.Data, Logger: log.NewStructuredLogger(telemetry.Quiet().Log),
	})
	require.NoError(b, err)
	b.Cleanup(temporal.Close)
	return e.paying(b, name, database, temporal, worker.Options{}, plainPayment, false)
}

// sluiceOptions are those of Sluice's own worker that bear on speed.
var sluiceOptions = worker.Options{MaxConcurrentWorkflowTaskPollers: sluice.Pollers, StickyScheduleToStartTimeout: time.Second}

// tuned has Sluice's own client and pollers.
func (e peerEngine) tuned(b *testing.B, database string) *contender {
	b.Helper()
	return e.paying(b, "tuned", database, e.SDK, sluiceOptions, tunedPayment, false)
}

// tunedApproved is tuned with an approval. Its approver hears of the wait at no cost, and reads no outcome back.
func (e peerEngine) tunedApproved(b *testing.B, database string) *contender {
	b.Helper()
	return e.paying(b, "tuned-approved", database, e.SDK, sluiceOptions, tunedPayment, true)
}

func (e peerEngine) paying(
	b *testing.B, name, database string, temporal client.Client, options worker.Options, payment func(workflow.Context, *pb.Status) error, approved bool,
) *contender {
	b.Helper()
	steps, err := peer.Open(b.Context(), database, b.TempDir(), func(ctx context.Context, reference process.Reference) error {
		return temporal.SignalWorkflow(ctx, string(reference), "", "settled", nil)
	})
	require.NoError(b, err)
	b.Cleanup(func() {
		assert.NoError(b, steps.CheckEnded(context.Background()), name)
		assert.NoError(b, steps.Close())
	})

	w := worker.New(temporal, name, options)
	w.RegisterWorkflow(payment)
	for _, some := range []any{steps.Records, steps.Ledger, steps.Screening, steps.Rails, peer.Notify} {
		w.RegisterActivity(some)
	}
	var asked sync.Map
	w.RegisterActivityWithOptions(func(ctx context.Context, s *pb.Status) error {
		err := steps.Records.Save(ctx, 1, s)
		if shown, ok := asked.LoadAndDelete(s.GetReference()); ok {
			close(shown.(chan struct{}))
		}
		return err
	}, activity.RegisterOptions{Name: "AskApproval"})
	startWorker(b, w)
	return &contender{name: name, pids: e.pids, temporal: temporal, run: func(ctx context.Context, id string) (string, error) {
		s, err := steps.Claim(ctx, id)
		if err != nil {
			return "", err
		}
		shown := make(chan struct{})
		if s.GetPayment().RequireApproval = approved; approved {
			asked.Store(s.GetReference(), shown)
		}
		run, err := temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: s.GetReference(), TaskQueue: name}, payment, s)
		if err == nil && approved {
			<-shown
			err = temporal.SignalWorkflow(ctx, run.GetID(), "", "approved", nil)
		}
		if err != nil {
			return "", err
		}
		return run.GetID(), run.Get(ctx, nil)
	}}
}

// floor has Sluice's own client and pollers, so that it gains from their tuning too.
func (e peerEngine) floor(b *testing.B) *contender {
	b.Helper()
	w := worker.New(e.SDK, "floor", sluiceOptions)
	w.RegisterWorkflow(floor)
	startWorker(b, w)
	return &contender{name: "floor", pids: e.pids, temporal: e.SDK, run: func(ctx context.Context, id string) (string, error) {
		run, err := e.SDK.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: id, TaskQueue: "floor"}, floor)
		if err != nil {
			return "", err
		}
		return id, cmp.Or(e.SDK.SignalWorkflow(ctx, id, "", "settled", nil), run.Get(ctx, nil))
	}}
}

// dbos builds and starts the program in bench/dbos, beside a cluster's database.
func dbos(b *testing.B, c *testbed.Cluster) *contender {
	b.Helper()
	dir, address := b.TempDir(), testbed.FreeAddress(b)
	out, err := exec.CommandContext(b.Context(), "go", "build", "-C", filepath.Join(testenv.Root(b), "bench", "dbos"), "-o", dir).CombinedOutput()
	require.NoError(b, err, "%s", out)
	program := testbed.Spawn(b, filepath.Join(dir, "dbos"), "-addr", address, "-dir", dir, "-database", c.NewDatabase(), "-system", c.NewDatabase())

	call := func(ctx context.Context, method, id string) error {
		req, err := http.NewRequestWithContext(ctx, method, "http://"+address+"/"+id, nil)
		if err != nil {
			return err
		}
		res, err := load.HTTP.Do(req)
		if err != nil {
			return err
		}
		defer res.Body.Close()
		if body, err := io.ReadAll(res.Body); err != nil || res.StatusCode != http.StatusOK {
			return cmp.Or(err, fmt.Errorf("%s: %s", res.Status, body))
		}
		return nil
	}
	testbed.Eventually(b, "DBOS answers", func() bool { return call(b.Context(), http.MethodGet, "") == nil })
	return &contender{name: "dbos", pids: []int{program.Process.Pid, c.Postgres.PID()}, run: func(ctx context.Context, id string) (string, error) {
		return "", call(ctx, http.MethodPost, id)
	}}
}
