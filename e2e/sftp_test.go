package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/sshd"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestAPaymentSettlesOverSFTPAfterAnOutageAndACrash(t *testing.T) {
	testenv.Program(t, sshd.Find())
	bank, err := sshd.Start(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, bank.Close()) })
	screener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, noHits) }))
	t.Cleanup(screener.Close)
	bank.SetDown(true)
	c := bank.Config
	w := testbed.Up(t, testbed.WithConfig(t, fmt.Sprintf(`
screening: {url: %q}
approval: {thresholds: {EUR: 10000}}
accounts: [{org: demo, id: eur, currency: EUR, opening: 1000000}]
partners:
  bank:
    currencies: [EUR]
    files:
      outbox: out
      inbox: in
      debtor: {name: Acme, iban: NL91ABNA0417164300}
      sftp: {address: %q, user: %q, privateKey: "file:%s", hostKey: %q, outbox: %q, inbox: %q}`,
		screener.URL, c.Address, c.User, bank.KeyFile, c.HostKey, c.Outbox, c.Inbox)))
	atBank := func() []string {
		names, err := filepath.Glob(filepath.Join(c.Outbox, "*.xml"))
		require.NoError(t, err)
		return names
	}

	w.Maker.Pay("p")
	s := w.Maker.AwaitWait("p", settlement)
	testbed.Eventually(t, "the outage is measured", func() bool {
		return strings.Contains(scrape(t, w.WorkerMetricsURL), `sluice_sftp_failing{partner="bank",task="connect"} 1`)
	})
	for _, name := range alertedOn(t, true) {
		assert.Contains(t, scrape(t, w.WorkerMetricsURL), name+"{")
	}
	w.KillWorker()
	bank.SetDown(false)
	testbed.Eventually(t, "the bank has the file", func() bool { return len(atBank()) > 0 })
	order, err := os.ReadFile(atBank()[0])
	require.NoError(t, err)
	assert.Contains(t, string(order), s.GetReference())

	require.NoError(t, os.WriteFile(filepath.Join(c.Inbox, "booked.xml"), []byte(booking("DBIT", false, "b1", s.GetReference())), 0o640))
	w.Maker.AwaitEnd("p", process.Completed)
	w.AssertPaid()
	assert.Len(t, atBank(), 1)
}
