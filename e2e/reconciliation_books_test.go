package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

func statementFile(t *testing.T, account string, content ...string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "statement.xml")
	head := strings.Replace(camtHead, "DE89370400440532013000", account, 1)
	require.NoError(t, os.WriteFile(file, []byte(head+strings.Join(content, "")+camtTail), 0o600))
	return file
}

func TestAPaymentWaitsThroughAPayeeCheckAndAnotherAccountsStatement(t *testing.T) {
	b := upWithFiles(t)
	payment := b.sent("p")
	b.answer(groupStatus(payment, "RVNM", ""))
	assert.Empty(t, b.find("in/failed/*"))
	debit := entry("-100", payment.GetReference())
	assert.Regexp(t, `Not our account +1`, b.mustSluice("reconcile", "--token", b.operator.token, statementFile(t, "DE89370400440532013000", debit)))

	told := b.operator.awaitWait("p", settlement).GetDecisions()
	require.Len(t, told, 1)
	assert.Equal(t, process.Note, told[0].GetVerdict())
	assert.Contains(t, told[0].GetComment(), "the name does not match")

	assert.Regexp(t, `Matched +1`, b.mustSluice("reconcile", "--token", b.operator.token, statementFile(t, "NL91ABNA0417164300", debit)))
	b.maker.awaitEnd("p", process.Completed)
}

func TestAFeeIsABreakUntilItIsBookedAndResolved(t *testing.T) {
	w := up(t)
	staff, file := w.operator.in("platform"), statementFile(t, "DE89370400440532013000", entry("-0.35", "FEE"))
	w.mustSluice("reconcile", file, "--id", "first")
	again := w.mustSluice("reconcile", file)
	assert.NotContains(t, again, "No break is open")
	assert.Contains(t, again, "sluice report first")

	w.mustSluice("start", "case", "fee", "--org", "platform", "--title", "Bank fee",
		"--from", "platform/capital-eur", "--to", "platform/rail-eur", "--amount", "0.35", "--currency", "EUR")
	staff.resolve(staff.awaitWait("fee", resolution), approve)
	staff.awaitEnd("fee", process.Completed)
	staff.resolve(staff.awaitWait("first", resolution), approve)
	staff.awaitEnd("first", process.Completed)
	assert.Contains(t, w.mustSluice("reconcile", file), "No break is open")
	assert.Contains(t, w.mustSluice("report", "first", "--csv"), "booked by the correction")
}

func TestADebitOfAReleasedPaymentOpensACase(t *testing.T) {
	w := up(t)
	w.maker.pay("p", memo("sandbox:decline"))
	reference := w.maker.awaitEnd("p", settlementDeclined).GetReference()
	w.reconcile("r", entry("-100", reference))
	id := w.operator.awaitAll(pb.Kind_KIND_CASE, 1)[0]
	assert.Equal(t, reference, w.operator.awaitWait(id, resolution).GetCase().GetAboutReference())
}
