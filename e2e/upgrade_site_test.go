package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
)

// upgrade is a company that runs the release, and all around it that the upgrade leaves as it is.
type upgrade struct {
	*testbed.World
	test    *testing.T
	release string

	// The partner is the sandbox, as a real rail. Francs go to a bank by file.
	partner       *httptest.Server
	partnerSecret string
	partnerDown   atomic.Bool
	bank          fileBank
	endpoint      *receiver

	secondApprover, secondAnalyst, secondOperator *testbed.User
}

// installation is one way of running Sluice. It keeps its data and its addresses from one start to the next.
type installation struct {
	start            func(sluice, config string)
	loseWorker, stop func()
}

func newUpgrade(t *testing.T) *upgrade {
	t.Helper()
	t.Parallel()
	u := &upgrade{
		World: &testbed.World{T: t}, test: t, release: testenv.Release(t, released), partner: httptest.NewUnstartedServer(nil),
		partnerSecret: signing.NewSecret(), endpoint: newReceiver(t),
	}
	u.bank = fileBank{World: u.World, folder: t.TempDir()}
	u.partnerDown.Store(true)
	return u
}

// config is in the release's words, and is never brought up to date.
func (u *upgrade) config(settlement string) string {
	return fmt.Sprintf(`
deadlines: {settlement: %[1]s}
approval: {thresholds: {EUR: 10000, USD: 10000, CHF: 10000}, twoApprovers: {EUR: 50000}}
screening: {url: %[2]q, dataset: sandbox}
watcher: {alertUrl: "%[2]s/alerts"}
webhooks: {allowPrivate: [127.0.0.0/8]}
partners:
  sandbox: {url: %[2]q, secrets: [%[3]q], currencies: ["*"], keyLife: 30m, identity: true}
  bank:
    currencies: [CHF]
    files: {outbox: "%[4]s/out", inbox: "%[4]s/in", debtor: {name: Acme, iban: NL91ABNA0417164300}}
accounts:
  - {org: demo, id: eur, currency: EUR, opening: 1000000}
  - {org: demo, id: usd, currency: USD, opening: 1000}
  - {org: demo, id: chf, currency: CHF, opening: 1000}
  - {org: demo, id: frozen, currency: EUR, opening: 1000}
  - {org: demo, id: suspect, currency: EUR, opening: 1000}
`, settlement, u.partner.URL, u.partnerSecret, u.bank.folder)
}

// openPartner starts the partner. While it is down, it fails the calls that a name marks for it.
func (u *upgrade) openPartner() {
	books, err := sandbox.Open(u.T.Context(), filepath.Join(u.T.TempDir(), "sandbox.db"), u.HTTPURL+"/v1/callbacks/sandbox", u.partnerSecret)
	require.NoError(u.T, err)
	marks := map[string]string{"/match/sandbox": "Unscreened", "/transfers": "Unsent", "/verifications": "Unasked", "/alerts": "text"}
	u.partner.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if mark := marks[r.URL.Path]; u.partnerDown.Load() && mark != "" && bytes.Contains(body, []byte(mark)) {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		books.ServeHTTP(w, r)
	})
	u.partner.Start()
	u.T.Cleanup(func() { u.partner.Close(); assert.NoError(u.T, books.Close()) })
	u.SandboxURL, u.CallbackSecret = u.partner.URL, u.partnerSecret
}

func (u *upgrade) onEmbeddedStack() installation {
	address, resume := testbed.FreeAddress(u.T), func() {}
	u.Dir, u.HTTPURL = testbed.Dir(u.T.TempDir()), "http://"+address
	u.openPartner()
	return installation{
		start: func(sluice, config string) {
			u.Args = []string{testbed.WithConfig(u.T, config), "--http-addr", address}
			u.Boot(sluice)
			u.SandboxURL, u.CallbackSecret = u.partner.URL, u.partnerSecret
		},
		loseWorker: func() { resume = u.WithoutWorker() },
		stop:       func() { u.Up.Stop(); resume() },
	}
}

func (u *upgrade) onPostgres() installation {
	c := testbed.NewCluster(u.T, testbed.ClusterOptions{EngineProgram: u.release + "-engine"})
	u.Dir, u.Runtime = c.Dir, c.Runtime
	u.openPartner()
	server, worker := c.FirstServer(), c.NewNode("worker")
	return installation{
		start: func(sluice, config string) {
			if engine := sluice + "-engine"; engine != c.EngineProgram {
				c.Engine.Stop()
				c.EngineProgram = engine
				c.StartEngine()
			}
			c.Business = config
			c.WriteConfig()
			c.Start(sluice, worker, server)
			u.Conn = testbed.Dial(u.T, c.GRPCAddr)
		},
		loseWorker: func() { worker.Signal(syscall.SIGKILL) },
		stop:       func() { server.Stop(); worker.Stop() },
	}
}

// hire has the release make the tokens, which then serve throughout.
func (u *upgrade) hire() {
	hire := func(subject, org, role string) *testbed.User {
		token, err := u.Run(u.release, "token", "--subject", subject, "--org", org, "--roles", role)
		require.NoError(u.T, err, token)
		return &testbed.User{World: u.World, Token: strings.TrimSpace(token), Org: "demo"}
	}
	u.Maker, u.Approver, u.secondApprover = hire("alice", "demo", "maker"), hire("bob", "demo", "approver"), hire("bea", "demo", "approver")
	u.Analyst, u.secondAnalyst = hire("carol", "platform", "compliance"), hire("cora", "platform", "compliance")
	u.Operator, u.secondOperator = hire("olga", "platform", "operator"), hire("otto", "platform", "operator")
}

// call returns the JSON API's answer as it is. The release's do not fit today's OpenAPI document.
func (u *upgrade) call(by *testbed.User, method, path, body string) string {
	return string(u.PlainCall(by, method, path, strings.NewReader(body)))
}
