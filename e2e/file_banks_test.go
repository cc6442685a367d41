package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

func bankFiles(w *testbed.World, pattern string) []string {
	w.T.Helper()
	files, err := filepath.Glob(w.File("banks/" + pattern))
	require.NoError(w.T, err)
	return files
}

// assertReconciled waits until the statements have matched so many transfers, with no break and no file given up.
func assertReconciled(w *testbed.World, transfers int) {
	w.T.Helper()
	staff := w.Operator.In("platform")
	testbed.Eventually(w.T, "the statements to match every transfer", func() bool {
		matched := 0
		for _, id := range staff.List(&pb.ListRequest{Kind: pb.Kind_KIND_RECONCILIATION}) {
			s := staff.Await(id, "its tally", func(s *pb.Status) bool { return s.GetReconciliation().GetTally() != nil })
			if s.GetState() == pb.State_STATE_WAITING {
				require.Fail(w.T, "a statement has breaks", w.MustSluice("report", id))
			}
			matched += int(s.GetReconciliation().GetTally().GetMatched())
		}
		return matched == transfers
	})
	assert.Empty(w.T, bankFiles(w, "*/in/failed/*"))
	assert.Empty(w.T, bankFiles(w, "*/refused/*"))
}

func TestTheRehearsalForGoingLiveWorks(t *testing.T) {
	w := testbed.Up(t, "--file-banks")
	assert.Contains(t, w.Up.Printed.String(), w.File("banks/usbank"))
	printed := pasteFrom(w, "docs/go-live.md")

	assert.Contains(t, printed, "9988776655", "the notice of change")
	for id, bank := range map[string]string{"paint": "eubank", "moved": "usbank", "deposit": "uswires"} {
		assert.Equal(t, bank, w.Maker.AwaitEnd(id, process.Completed).GetPayment().GetRail())
	}
	assert.Equal(t, "AC04", w.Maker.Status("closed").GetPayment().GetBankReason().GetCode())
	assert.Equal(t, "R03", w.Maker.AwaitEnd("supplies", returned).GetPayment().GetBankReason().GetCode())
	assertReconciled(w, 9)
	w.Maker.AssertBalance("eur", "999200.00", "0.00")
	w.Maker.AssertBalance("usd", "995640.00", "0.00")
	assert.Empty(t, w.Transfers(), "nothing went by HTTP")
}

func TestASandboxRunsWithAndWithoutItsFileBanks(t *testing.T) {
	w := testbed.Up(t)
	restart := func(args ...string) {
		w.Up.Stop()
		w.Args = args
		w.Boot(testbed.SluicePath(t))
	}
	pay := func(id, bank string) {
		w.Maker.Pay(id)
		assert.Equal(t, bank, w.Maker.AwaitEnd(id, process.Completed).GetPayment().GetRail())
	}
	pay("before", "sandbox")
	restart("--file-banks")
	pay("by-file", "eubank")
	w.Maker.Pay("waiting", testbed.NeedsApproval)

	restart()
	pay("after", "sandbox")
	w.Approver.Decide("waiting", pb.Wait_WAIT_APPROVAL, pb.Verdict_VERDICT_APPROVE)
	assert.Equal(t, "eubank", w.Maker.AwaitEnd("waiting", process.Completed).GetPayment().GetRail())
	w.MustSluice("sandbox", "return", "by-file")
	assertReconciled(w, 3)
	w.Maker.AssertBalance("eur", "999700.00", "0.00")
}

func TestPretendBanksNeverRunBesideARealOne(t *testing.T) {
	t.Parallel()
	w := &testbed.World{T: t, Dir: testbed.Dir(t.TempDir())}
	out, err := w.Sluice("up", "--file-banks", testbed.WithConfig(t, `
screening: {sanctionsDir: lists}
partners:
  bank: {currencies: [GBP], files: {outbox: out, inbox: in, debtor: {name: Acme, iban: GB29NWBK60161331926819}}}`))
	require.Error(t, err)
	assert.Contains(t, out, "--file-banks is for a sandbox")
}

func TestALumpSumIsSplitAsItsNotificationWas(t *testing.T) {
	w := testbed.Up(t, "--file-banks")
	// With no worker, all are ready at once.
	resume := w.WithoutWorker()
	w.Maker.Pay("unpaid", testbed.Memo("sandbox:silent"))
	w.Maker.Pay("declined", testbed.Memo("sandbox:decline"))
	w.Maker.Pay("paid")
	w.Maker.Pay("overpaid", testbed.Memo("sandbox:wrong-amount"))
	resume()
	w.Maker.AwaitEnd("paid", process.Completed)
	w.Maker.AwaitFailure("overpaid", pb.Reason_REASON_SETTLEMENT_MISMATCH)
	report := w.MustSluice("report", w.Operator.In("platform").AwaitAll(pb.Kind_KIND_RECONCILIATION, 1)[0], "--csv")
	assert.Regexp(t, `matched,[-\d]+,-100\.00,`, report)
	assert.Contains(t, report, ",-100.01,")
	assert.NotContains(t, report, "ledger only")
	w.Maker.AssertBalance("eur", "999700.00", "200.00")
}
