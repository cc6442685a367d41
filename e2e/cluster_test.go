package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/platform/codec"
	"github.com/sluice-gateway/sluice/internal/platform/port"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/program/stack"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

// cluster is Sluice as a company runs it: servers and workers apart, on PostgreSQL. Its world's users
// call the first server, which also takes the sandbox partner's callbacks.
type cluster struct {
	*world
	clusterOptions
	postgres *storetest.Postgres
	engine   *program
	// keys are the encryption keys of the programs that start next.
	keys []string

	database, partnerURL, engineRoute string
}

type clusterOptions struct {
	// route gives the address by which Sluice reaches the "database", the "engine" or the "partner",
	// and by which the partner reaches the "server". Nil is directly.
	route func(part, address string) string
	// temporal is a program's command line for an engine on a port, if not Sluice's own. It is then
	// found through the SDK's environment.
	temporal func(dir, port string) []string
	// engineOnPostgres keeps the engine's data there too. Such an engine cannot be started again.
	engineOnPostgres bool
	// engineProgram is another build of Sluice's own engine.
	engineProgram string
	// config is added to the config file.
	config string
	// business takes the place of the config's thresholds, accounts, screening and partners.
	business string
}

// node is a server or a worker. Started again, it has the same addresses.
type node struct {
	*program
	role, grpcAddr, httpAddr, metricsAddr string
}

func freeAddress(t testing.TB) string {
	t.Helper()
	address, err := port.Reserve(t.Context())
	require.NoError(t, err)
	return address
}

// newCluster starts the database, the engine and the partner. The test starts the servers and workers.
func newCluster(t testing.TB, o clusterOptions) *cluster {
	t.Helper()
	if o.route == nil {
		o.route = func(_, address string) string { return address }
	}
	c := &cluster{world: &world{t: t, dir: stack.Dir(t.TempDir())}, clusterOptions: o, keys: []string{codec.NewKey()}}
	c.Runtime = stack.Runtime{
		GRPCAddr: freeAddress(t), HTTPURL: "http://" + freeAddress(t), TemporalAddr: freeAddress(t), CallbackSecret: callback.NewSecret(),
	}

	var err error
	if c.postgres, err = storetest.StartPostgres(t.Context()); errors.Is(err, storetest.ErrNoPostgres) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.postgres.Close()) })
	c.database = strings.Replace(c.newDatabase(), c.postgres.Addr, o.route("database", c.postgres.Addr), 1)

	callbacks := "http://" + o.route("server", strings.TrimPrefix(c.HTTPURL, "http://")) + "/v1/callbacks/sandbox"
	partner, err := sandbox.Open(t.Context(), c.file("sandbox.db"), callbacks, c.CallbackSecret)
	require.NoError(t, err)
	web := httptest.NewServer(partner)
	t.Cleanup(func() { web.Close(); assert.NoError(t, partner.Close()) })
	c.SandboxURL, c.partnerURL = web.URL, "http://"+o.route("partner", web.Listener.Addr().String())

	c.engineRoute = o.route("engine", c.TemporalAddr)
	c.writeConfig()
	c.startEngine()
	c.world.engine()
	c.conn = dial(t, c.GRPCAddr)
	c.meetUsers()
	return c
}

func (c *cluster) newDatabase() string {
	c.t.Helper()
	url, err := c.postgres.NewDatabase(c.t.Context())
	require.NoError(c.t, err)
	return url
}

// writeConfig puts the file where `sluice up` would, so that the world's commands and tokens work.
func (c *cluster) writeConfig() {
	c.t.Helper()
	temporal := fmt.Sprintf("temporal: {address: %q}", c.engineRoute)
	if c.clusterOptions.temporal != nil {
		temporal, c.env = "temporal: {namespace: payments}", []string{"TEMPORAL_ADDRESS=" + c.engineRoute}
	}
	business := cmp.Or(c.business, fmt.Sprintf(`
approval: {thresholds: {EUR: 10000}}
accounts: [{org: demo, id: eur, currency: EUR, opening: 1000000}]
screening: {url: %[1]q, dataset: sandbox}
partners: {sandbox: {secrets: [%[2]s], url: %[1]q, currencies: ["*"], keyLife: 30m, identity: true}}`, c.partnerURL, c.CallbackSecret))
	require.NoError(c.t, os.WriteFile(c.dir.ConfigFile(), fmt.Appendf(nil, `
database: %q
%s
encryption: {keys: [%s]}
auth: {secret: "a secret of more than 32 characters"}
%s
%s`, c.database, temporal, strings.Join(c.keys, ", "), business, c.config), 0o600))
}

func engineCommand(t testing.TB, db, port string) []string {
	t.Helper()
	return []string{filepath.Join(filepath.Dir(sluicePath(t)), "sluice-engine"), "--db", db, "--port", port, "--schedules=false"}
}

// stockTemporal is the development server of Temporal's own command line.
func stockTemporal(t testing.TB) func(dir, port string) []string {
	t.Helper()
	temporal := testenv.Program(t, "temporal")
	return func(dir, port string) []string {
		return []string{temporal, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port, "--namespace", "payments",
			"--db-filename", filepath.Join(dir, "temporal.db")}
	}
}

func (c *cluster) startEngine() {
	c.t.Helper()
	_, port, _ := net.SplitHostPort(c.TemporalAddr)
	command := engineCommand(c.t, c.file("engine.db"), port)
	if c.engineOnPostgres {
		command = engineCommand(c.t, c.newDatabase(), port)
	} else if c.clusterOptions.temporal != nil {
		command = c.clusterOptions.temporal(string(c.dir), port)
	}
	c.engine = spawn(c.t, cmp.Or(c.engineProgram, command[0]), command[1:]...)
}

// firstServer is the one that the users and the partner call. It is not started yet.
func (c *cluster) firstServer() *node {
	return &node{role: "server", grpcAddr: c.GRPCAddr, httpAddr: strings.TrimPrefix(c.HTTPURL, "http://"), metricsAddr: freeAddress(c.t)}
}

// newNode makes another "server", or a "worker". It is not started yet.
func (c *cluster) newNode(role string) *node {
	return &node{role: role, grpcAddr: freeAddress(c.t), httpAddr: freeAddress(c.t), metricsAddr: freeAddress(c.t)}
}

// launch starts a node from a sluice program, and does not wait for it.
func (c *cluster) launch(n *node, sluice string) {
	c.t.Helper()
	args := []string{n.role, "--config", c.dir.ConfigFile(), "--metrics-addr", n.metricsAddr}
	if n.role == "server" {
		args = append(args, "--grpc-addr", n.grpcAddr, "--http-addr", n.httpAddr)
	}
	n.program = spawnWith(c.t, c.env, sluice, args...)
}

// start starts nodes all at once, and waits until each says that it is ready.
func (c *cluster) start(sluice string, nodes ...*node) {
	c.t.Helper()
	for _, n := range nodes {
		c.launch(n, sluice)
	}
	for _, n := range nodes {
		n.awaitLine(c.t, map[string]string{"server": "Serving", "worker": "taking tasks"}[n.role])
		eventually(c.t, "the "+n.role+" is ready", func() bool { return c.isReady(n) })
	}
}

func (c *cluster) isReady(n *node) bool {
	c.t.Helper()
	code, _, _ := fetch(c.t, http.MethodGet, "http://"+n.metricsAddr+"/readyz", nil, "")
	return code == http.StatusOK
}
