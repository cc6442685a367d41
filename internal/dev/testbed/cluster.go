package testbed

import (
	"cmp"
	"errors"
	"fmt"
	"net"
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
	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
)

// Cluster is Sluice as a company runs it: servers and workers apart, on PostgreSQL. Its world's users
// call the first server, which also takes the sandbox partner's callbacks.
type Cluster struct {
	*World
	ClusterOptions
	Postgres *storetest.Postgres
	Engine   *Program
	// Keys are the encryption keys of the programs that start next.
	Keys []string

	Database, partnerURL, engineRoute, timeZone string
}

// ClusterOptions say how a cluster differs from the usual one.
type ClusterOptions struct {
	// Route gives the address by which Sluice reaches the "database", the "engine" or the "partner",
	// and by which the partner reaches the "server". Nil is directly.
	Route func(part, address string) string
	// Temporal is a program's command line for an engine on a port, if not Sluice's own. It is then
	// found through the SDK's environment.
	Temporal func(dir, port string) []string
	// EngineOnPostgres keeps the engine's data there too. Such an engine cannot be started again.
	EngineOnPostgres bool
	// EngineProgram is another build of Sluice's own engine.
	EngineProgram string
	// Config is added to the config file.
	Config string
	// Business takes the place of the config's thresholds, accounts, screening and partners.
	Business string
}

// FreeAddress is a loopback address on which nothing listens yet.
func FreeAddress(t testing.TB) string {
	t.Helper()
	address, err := port.Reserve(t.Context())
	require.NoError(t, err)
	return address
}

// NewCluster starts the database, the engine and the partner. The test starts the servers and workers.
func NewCluster(t testing.TB, o ClusterOptions) *Cluster {
	t.Helper()
	if o.Route == nil {
		o.Route = func(_, address string) string { return address }
	}
	c := &Cluster{World: &World{T: t, Dir: Dir(t.TempDir())}, ClusterOptions: o, Keys: []string{codec.NewKey()}}
	c.Runtime = Runtime{
		GRPCAddr: FreeAddress(t), HTTPURL: "http://" + FreeAddress(t), TemporalAddr: FreeAddress(t), CallbackSecret: signing.NewSecret(),
	}

	var err error
	if c.Postgres, err = storetest.StartPostgres(t.Context()); errors.Is(err, storetest.ErrNoPostgres) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Postgres.Close()) })
	c.Database = strings.Replace(c.NewDatabase(), c.Postgres.Addr, o.Route("database", c.Postgres.Addr), 1)

	callbacks := "http://" + o.Route("server", strings.TrimPrefix(c.HTTPURL, "http://")) + "/v1/callbacks/sandbox"
	partner, err := sandbox.Open(t.Context(), c.File("sandbox.db"), callbacks, c.CallbackSecret)
	require.NoError(t, err)
	web := httptest.NewServer(partner)
	t.Cleanup(func() { web.Close(); assert.NoError(t, partner.Close()) })
	c.SandboxURL, c.partnerURL = web.URL, "http://"+o.Route("partner", web.Listener.Addr().String())

	c.engineRoute = o.Route("engine", c.TemporalAddr)
	c.WriteConfig()
	c.StartEngine()
	c.World.Engine()
	c.Conn = Dial(t, c.GRPCAddr)
	c.MeetUsers()
	return c
}

// NewDatabase returns the URL of another, empty database.
func (c *Cluster) NewDatabase() string {
	c.T.Helper()
	url, err := c.Postgres.NewDatabase(c.T.Context())
	require.NoError(c.T, err)
	return url
}

// WriteConfig puts the file where `sluice up` would, so that the world's commands and tokens work.
func (c *Cluster) WriteConfig() {
	c.T.Helper()
	temporal := fmt.Sprintf("temporal: {address: %q}", c.engineRoute)
	if c.ClusterOptions.Temporal != nil {
		temporal, c.Env = "temporal: {namespace: payments}", []string{"TEMPORAL_ADDRESS=" + c.engineRoute}
	}
	business := cmp.Or(c.Business, fmt.Sprintf(`
approval: {thresholds: {EUR: 10000}}
accounts: [{org: demo, id: eur, currency: EUR, opening: 1000000}]
screening: {url: %[1]q, dataset: sandbox}
partners: {sandbox: {secrets: [%[2]s], url: %[1]q, currencies: ["*"], keyLife: 30m, identity: true, timeZone: %[3]q}}`, c.partnerURL, c.CallbackSecret, c.timeZone))
	require.NoError(c.T, os.WriteFile(c.Dir.ConfigFile(), fmt.Appendf(nil, `
database: %q
%s
encryption: {keys: [%s]}
auth: {secret: "a secret of more than 32 characters"}
%s
%s`, c.Database, temporal, strings.Join(c.Keys, ", "), business, c.Config), 0o600))
}

// EngineCommand is the command line of Sluice's own engine.
func EngineCommand(t testing.TB, db, port string) []string {
	t.Helper()
	return []string{filepath.Join(filepath.Dir(SluicePath(t)), "sluice-engine"), "--db", db, "--port", port, "--schedules=false"}
}

// StockTemporal is the development server of Temporal's own command line.
func StockTemporal(t testing.TB) func(dir, port string) []string {
	t.Helper()
	temporal := testenv.Program(t, "temporal")
	return func(dir, port string) []string {
		return []string{temporal, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port, "--namespace", "payments",
			"--db-filename", filepath.Join(dir, "temporal.db")}
	}
}

// StartEngine starts the engine, for the first time or again.
func (c *Cluster) StartEngine() {
	c.T.Helper()
	_, port, _ := net.SplitHostPort(c.TemporalAddr)
	command := EngineCommand(c.T, c.File("engine.db"), port)
	if c.EngineOnPostgres {
		command = EngineCommand(c.T, c.NewDatabase(), port)
	} else if c.ClusterOptions.Temporal != nil {
		command = c.ClusterOptions.Temporal(string(c.Dir), port)
	}
	c.Engine = Spawn(c.T, cmp.Or(c.EngineProgram, command[0]), command[1:]...)
}
