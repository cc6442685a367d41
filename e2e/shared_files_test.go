package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestAWindowsPaymentsShareAFileButForThoseThatWereStopped(t *testing.T) {
	screener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, noHits) }))
	t.Cleanup(screener.Close)
	// Neither the window nor the cut-off comes during the test.
	flag := testbed.WithConfig(t, `
screening: {url: "`+screener.URL+`"}
approval: {thresholds: {EUR: 10000}}
accounts: [{org: demo, id: eur, currency: EUR, opening: 1000000}, {org: demo, id: other, currency: EUR, opening: 1000000}]
partners:
  bank:
    currencies: [EUR]
    timeZone: UTC
    cutOffs: {SEPA: "`+time.Now().UTC().Add(12*time.Hour).Format("15")+`:30"}
    files: {window: 1h, outbox: out, inbox: in, debtor: {name: Acme, iban: NL91ABNA0417164300}}`)
	b := fileBank{testbed.Up(t, flag), filepath.Dir(strings.TrimPrefix(flag, "--config="))}
	first, second := b.sent("first"), b.sent("second")

	// One operator is enough, since it is certain not to have left.
	b.Operator.Resolve(b.sent("recalled"), reject)
	b.Maker.AwaitEnd("recalled", settlementDeclined)

	b.Terminate(b.sent("terminated"))
	b.Operator.AwaitFailure("terminated", pb.Reason_REASON_TERMINATED)

	b.Maker.Pay("frozen", drawnOn("other", "EUR"))
	b.Maker.AwaitWait("frozen", settlement)
	b.Analyst.Start(testbed.CaseOf("case", &pb.Case{Account: "other"}))
	b.Analyst.AwaitWait("case", compliance)
	closeCase(b.World, "case", reject)

	b.KillWorker()
	assert.Empty(t, b.collect())
	b.Exec("sluice.db", `UPDATE file_drafts SET due = 0`)
	var files []string
	testbed.Eventually(t, "the window has closed", func() bool { files = b.find("out/*"); return len(files) > 0 })
	content := strings.Join(b.collect(), "")
	assert.Equal(t, 2, strings.Count(content, "<EndToEndId>"))
	for _, s := range []*pb.Status{first, second} {
		assert.Contains(t, content, "<EndToEndId>"+s.GetReference())
		assert.Contains(t, content, fmt.Sprintf("<Dt>%s</Dt>", s.GetPayment().GetExecutionDate()))
	}

	found, err := b.Sluice("doctor")
	require.Error(t, err)
	assert.Contains(t, found, "its account was frozen")
	assert.Contains(t, found, "its workflow was terminated")

	b.answer(groupStatus(&pb.Status{Reference: strings.TrimSuffix(filepath.Base(files[0]), ".xml")}, "ACSC", ""))
	b.Maker.AwaitEnd("first", process.Completed)
	b.Maker.AwaitEnd("second", process.Completed)
	b.Operator.Resolve(b.Operator.AwaitWait("frozen", settlement), reject)
	b.Maker.AwaitEnd("frozen", settlementDeclined)
	assert.Empty(t, b.collect())
}
