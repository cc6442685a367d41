package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

// statementOf has the entries of some notifications, booked today.
func statementOf(notifications ...string) string {
	var entries string
	for _, n := range notifications {
		entries += n[strings.Index(n, "<Ntry>"):strings.Index(n, "</Ntfctn>")]
	}
	return `<Document><BkToCstmrStmt><Stmt><Id>s</Id><Acct><Id><IBAN>NL91ABNA0417164300</IBAN></Id></Acct>` + entries + `</Stmt></BkToCstmrStmt></Document>`
}

// assertReconciled checks that the inbox has reconciled one statement, with no break.
func (b fileBank) assertReconciled(matched int) {
	staff := b.Operator.In("platform")
	s := staff.Status(staff.AwaitAll(pb.Kind_KIND_RECONCILIATION, 1)[0])
	assert.Empty(b.T, breaks(s))
	assert.Equal(b.T, pb.State_STATE_COMPLETED, s.GetState())
	assert.EqualValues(b.T, matched, s.GetReconciliation().GetTally().GetMatched())
	assert.Empty(b.T, b.find("in/failed/*"))
}

func TestAStatementAloneSettlesCreditsReturnsAndIsReconciled(t *testing.T) {
	b := upWithFiles(t)
	paid, back := b.sent("paid").GetReference(), b.sent("back").GetReference()
	nameless := booking("CRDT", false, "", "demo/eur")
	statement := statementOf(booking("CRDT", true, "b3", back), booking("DBIT", false, "b1", paid), booking("DBIT", false, "b2", back), nameless, nameless)
	b.answer(statement)
	b.write("copy.xml", statement)
	testbed.Eventually(t, "the copy is put away", func() bool { return len(b.find("in/done/*")) == 2 })

	b.Maker.AwaitEnd("paid", process.Completed)
	b.awaitCredits(2)
	b.Maker.AssertBalance("eur", "1000100.00", "0.00")
	b.assertReconciled(5)
}

func TestAStatementAfterNotificationsBooksNothingAgain(t *testing.T) {
	b := upWithFiles(t)
	reference := b.sent("p").GetReference()
	for _, n := range []string{booking("DBIT", false, "b1", reference), booking("CRDT", true, "b2", reference), booking("CRDT", false, "b3", "demo/eur")} {
		b.answer(n)
	}
	b.answer(":20:S\n:25:ABNANL2A/0417164300\n:60F:C260228EUR0,\n" +
		":61:2603010301D100,NTRFEREF//1\n:86:/EREF/" + reference + "\n" +
		":61:2603010301C100,NRTIEREF//2\n:86:/EREF/" + reference + "\n" +
		":61:2603010301C100,NTRFNONREF//3\n:86:/NAME/Ada/REMI/demo/eur\n:62F:C260301EUR100,\n")
	b.awaitCredits(1)
	b.Maker.AwaitAll(pb.Kind_KIND_RETURN, 1)
	b.Maker.AssertBalance("eur", "1000100.00", "0.00")
	b.assertReconciled(3)
}
