package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

func statementFile(t *testing.T, account string, content ...string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "statement.xml")
	head := strings.Replace(testbed.CamtHead, "DE89370400440532013000", account, 1)
	require.NoError(t, os.WriteFile(file, []byte(head+strings.Join(content, "")+testbed.CamtTail), 0o600))
	return file
}

func TestAPaymentWaitsThroughAPayeeCheckAndAnotherAccountsStatement(t *testing.T) {
	b := upWithFiles(t)
	payment := b.sent("p")
	b.answer(groupStatus(payment, "RVNM", ""))
	assert.Empty(t, b.find("in/failed/*"))
	debit := testbed.CamtEntry("-100", payment.GetReference())
	assert.Regexp(t, `Not our account +1`, b.MustSluice("reconcile", "--token", b.Operator.Token, statementFile(t, "DE89370400440532013000", debit)))

	told := b.Operator.AwaitWait("p", settlement).GetDecisions()
	require.Len(t, told, 1)
	assert.Equal(t, process.Note, told[0].GetVerdict())
	assert.Contains(t, told[0].GetComment(), "the name does not match")

	assert.Regexp(t, `Matched +1`, b.MustSluice("reconcile", "--token", b.Operator.Token, statementFile(t, "NL91ABNA0417164300", debit)))
	b.Maker.AwaitEnd("p", process.Completed)
}

func TestAFeeIsABreakUntilItIsBookedAndResolved(t *testing.T) {
	w := testbed.Up(t)
	staff, file := w.Operator.In("platform"), statementFile(t, "DE89370400440532013000", testbed.CamtEntry("-0.35", "FEE"))
	w.MustSluice("reconcile", file, "--id", "first")
	again := w.MustSluice("reconcile", file)
	assert.NotContains(t, again, "No break is open")
	assert.Contains(t, again, "sluice report first")

	w.MustSluice("start", "case", "fee", "--org", "platform", "--title", "Bank fee",
		"--from", "platform/capital-eur", "--to", "platform/rail-eur", "--amount", "0.35", "--currency", "EUR")
	staff.Resolve(staff.AwaitWait("fee", resolution), approve)
	staff.AwaitEnd("fee", process.Completed)
	staff.Resolve(staff.AwaitWait("first", resolution), approve)
	staff.AwaitEnd("first", process.Completed)
	assert.Contains(t, w.MustSluice("reconcile", file), "No break is open")
	assert.Contains(t, w.MustSluice("report", "first", "--csv"), "booked by the correction")
}

func TestADebitOfAReleasedPaymentOpensACase(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("p", testbed.Memo("sandbox:decline"))
	reference := w.Maker.AwaitEnd("p", settlementDeclined).GetReference()
	reconcile(w, "r", testbed.CamtEntry("-100", reference))
	id := w.Operator.AwaitAll(pb.Kind_KIND_CASE, 1)[0]
	assert.Equal(t, reference, w.Operator.AwaitWait(id, resolution).GetCase().GetAboutReference())
}
