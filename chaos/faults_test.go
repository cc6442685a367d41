package chaos

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

// config is what both modes share: the partners, the accounts and the deadline.
func (c *campaign) config() string {
	return fmt.Sprintf(`
deadlines: {settlement: %[1]s}
%[10]s
screening: {url: "http://%[2]s", dataset: sandbox}
partners:
  sandbox: {url: "http://%[2]s", secrets: [%[3]q], currencies: ["*"], keyLife: %[4]s, identity: true, timeZone: %[9]q}
  bank:
    currencies: [CHF]
    files: {outbox: %[5]q, inbox: %[6]q, debtor: {name: Acme, iban: %[7]s, address: {town: Utrecht, country: NL}}}
%[8]s
accounts:
  - {org: demo, id: eur, currency: EUR, opening: "10000000"}
  - {org: demo, id: usd, currency: USD, opening: "10000000"}
  - {org: demo, id: jpy, currency: JPY, opening: "500000000"}
  - {org: demo, id: chf, currency: CHF, opening: "100000000"}
  - {org: demo, id: sek, currency: SEK, opening: "10000000"}
  - {org: demo, id: sepa, currency: EUR, opening: "100000000"}
  - {org: demo, id: ach, currency: USD, opening: "100000000"}
`, settlementDeadline, c.partner.link.addr(), c.partner.secret, sandbox.KeyLife, c.bank.carrier.outbox, c.bank.carrier.inbox, folderIBAN, c.housesConfig(), c.midnight.Zone(), c.approvalConfig())
}

func (c *campaign) hire(w *testbed.World) {
	hire := func(name string, org process.Org, role process.Role) person {
		return person{name, w.User(name, org, role).Token}
	}
	c.maker = hire("alice", "demo", process.Maker)
	for i := range 2 {
		c.approvers[i] = hire(fmt.Sprint("approver", i), "demo", process.Approver)
		c.analysts[i] = hire(fmt.Sprint("analyst", i), "platform", process.Compliance)
		c.operators[i] = hire(fmt.Sprint("operator", i), "platform", process.Operator)
	}
}

func (c *campaign) openDoor(grpcAddr, httpURL string) door {
	d := door{calls: newLink(c.t, ""), callbacks: newLink(c.t, "")}
	d.aim(grpcAddr, httpURL)
	reconnect := backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.3, MaxDelay: 300 * time.Millisecond}
	var err error
	d.conn, err = grpc.NewClient(d.calls.addr(), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: 5 * time.Second}))
	require.NoError(c.t, err)
	c.t.Cleanup(func() { assert.NoError(c.t, d.conn.Close()) })
	c.doors = append(c.doors, d)
	return d
}

func (d door) aim(grpcAddr, httpURL string) {
	d.calls.aim(grpcAddr)
	d.callbacks.aim(strings.TrimPrefix(httpURL, "http://"))
}

func outage(dice *rand.Rand) time.Duration {
	return time.Duration(200+dice.IntN(1300)) * time.Millisecond
}

// mayBreak adds the two faults of a connection. Each strikes one of the links.
func (c *campaign) mayBreak(name string, links ...*link) {
	c.faults["cut "+name] = func(dice *rand.Rand) { oneOf(dice, links...).cut(outage(dice)) }
	c.faults["delay "+name] = func(dice *rand.Rand) {
		// The longest outlasts the server's patience with the engine.
		lag := oneOf(dice, 20*time.Millisecond, 300*time.Millisecond, process.EngineTimeout+time.Second/2)
		oneOf(dice, links...).delay(lag, outage(dice))
	}
}

func (c *campaign) mayBreakOuterLinks() {
	var calls, callbacks []*link
	for _, d := range c.doors {
		calls, callbacks = append(calls, d.calls), append(callbacks, d.callbacks)
	}
	c.mayBreak("clients to server", calls...)
	c.mayBreak("partner to server", callbacks...)
	c.mayBreak("workers to partner", c.partner.link)
}

func (c *campaign) onEmbeddedStack(sluice string) {
	w := &testbed.World{T: c.t, Dir: testbed.Dir(filepath.Join(c.t.TempDir(), "data")), Args: []string{testbed.WithConfig(c.t, c.config())}}
	w.Boot(sluice)
	c.hire(w)
	d := c.openDoor(w.GRPCAddr, w.HTTPURL)
	c.mayBreakOuterLinks()
	engine := newLink(c.t, w.TemporalAddr)
	c.temporal = (&testbed.World{T: c.t, Dir: w.Dir, Runtime: testbed.Runtime{TemporalAddr: engine.addr()}}).Temporal()
	c.killWorkers = "kill the worker"
	c.faults[c.killWorkers] = func(*rand.Rand) { w.KillWorker() }
	c.faults["kill the engine"] = func(*rand.Rand) { w.Kill(func(r testbed.Runtime) int { return r.EnginePID }) }
	c.faults["kill up, which is the server"] = func(*rand.Rand) {
		w.Up.Signal(syscall.SIGKILL)
		// Another program may be given the ports that have just come free.
		d.aim("", "")
		engine.aim("")
		w.Boot(sluice)
		engine.aim(w.TemporalAddr)
		d.aim(w.GRPCAddr, w.HTTPURL)
	}
}

func (c *campaign) onPostgres(sluice string) {
	cl := testbed.NewCluster(c.t, testbed.ClusterOptions{Business: c.config(), Route: func(part, address string) string {
		if part != "database" && part != "engine" {
			return address
		}
		l := newLink(c.t, address)
		c.mayBreak("Sluice to "+part, l)
		return l.addr()
	}})
	servers, workers := []*testbed.Node{cl.FirstServer(), cl.NewNode("server")}, []*testbed.Node{cl.NewNode("worker"), cl.NewNode("worker")}
	cl.Start(sluice, append(servers, workers...)...)
	c.hire(cl.World)
	for _, n := range servers {
		c.openDoor(n.GRPCAddr, n.HTTPAddr)
	}
	c.mayBreakOuterLinks()

	kill := func(dice *rand.Rand, nodes ...*testbed.Node) {
		for _, n := range nodes {
			require.True(c.t, n.Alive(), "a %s exited by itself: %s", n.Role, n.Printed)
			n.Signal(syscall.SIGKILL)
		}
		c.pause(outage(dice))
		cl.Start(sluice, nodes...)
	}
	c.faults["kill a server"] = func(dice *rand.Rand) { kill(dice, oneOf(dice, servers...)) }
	c.faults["kill a worker"] = func(dice *rand.Rand) { kill(dice, oneOf(dice, workers...)) }
	c.temporal, c.killWorkers = cl.World.Temporal(), "kill all servers and workers"
	c.faults[c.killWorkers] = func(dice *rand.Rand) { kill(dice, append(servers, workers...)...) }
	c.faults["kill the engine"] = func(dice *rand.Rand) {
		require.True(c.t, cl.Engine.Alive(), "the engine exited by itself: %s", cl.Engine.Printed)
		cl.Engine.Signal(syscall.SIGKILL)
		c.pause(outage(dice))
		cl.StartEngine()
		cl.World.Engine()
	}
	c.faults["crash the database"] = func(*rand.Rand) { require.NoError(c.t, cl.Postgres.Restart(c.ctx)) }
}
