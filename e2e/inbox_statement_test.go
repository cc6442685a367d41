package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

// statementOf has the entries of some notifications.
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

func TestALateStatementDoesNotMissWhatWasNotifiedSinceItsEnd(t *testing.T) {
	b := upWithFiles(t)
	b.answer(strings.Replace(booking("CRDT", false, "b2", "demo/eur"), "2026-03-01", time.Now().UTC().Format(time.DateOnly), 1))
	b.awaitCredits(1)
	b.answer(statementOf(booking("CRDT", false, "b1", "demo/eur")))
	b.assertReconciled(1)
}

// upWithSharedFiles has a bank in Europe whose payments share files. With ach, its dollars go by NACHA files instead.
func upWithSharedFiles(t *testing.T, ach bool) fileBank {
	t.Helper()
	screener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, noHits) }))
	t.Cleanup(screener.Close)
	currency, keys := "EUR", `debtor: {name: Acme, iban: NL91ABNA0417164300}`
	if ach {
		currency, keys = "USD", `format: nacha, debtor: {name: Acme, routingNumber: "021000021", accountNumber: "123456789", id: "1234567890"}`
	}
	flag := testbed.WithConfig(t, fmt.Sprintf(`
screening: {url: %q}
approval: {thresholds: {%[2]s: 10000}}
accounts: [{org: demo, id: main, currency: %[2]s, opening: 1000}]
partners:
  bank: {currencies: [%[2]s], files: {outbox: out, inbox: in, window: 3s, %[3]s}}`, screener.URL, currency, keys))
	b := fileBank{testbed.Up(t, flag), filepath.Dir(strings.TrimPrefix(flag, "--config="))}
	require.NoError(t, os.MkdirAll(filepath.Join(b.folder, "in"), 0o700))
	return b
}

// payTogether sends the payments p0, p1 and p2 of 100, 101 and 102, and returns their one file.
func (b fileBank) payTogether(currency string, to *pb.Beneficiary) string {
	testbed.Concurrently(3, func(i int) {
		_, err := b.Maker.TryPay(fmt.Sprint("p", i), func(p *pb.Payment) {
			p.Account, p.Amount, p.Beneficiary = "main", &pb.Money{Value: fmt.Sprint(100 + i), Currency: currency}, to
		})
		assert.NoError(b.T, err)
	})
	var files []string
	testbed.Eventually(b.T, "the file is written", func() bool { files = b.collect(); return len(files) > 0 })
	require.Len(b.T, files, 1)
	return files[0]
}

func TestALumpSumSettlesTheFilesPaymentsThatWereNotRejected(t *testing.T) {
	b := upWithSharedFiles(t, false)
	id := regexp.MustCompile(`<MsgId>(\w+)`).FindStringSubmatch(b.payTogether("EUR", testbed.Payment().GetBeneficiary()))[1]
	b.answer(`<FIToFIPmtStsRpt><TxInfAndSts><OrgnlEndToEndId>` + b.Maker.Status("p1").GetReference() + `</OrgnlEndToEndId><TxSts>RJCT</TxSts></TxInfAndSts></FIToFIPmtStsRpt>`)
	b.answer(statementOf(`<Ntry><Amt Ccy="EUR">202</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts>BOOK</Sts><BookgDt><Dt>2026-03-01</Dt></BookgDt>
		<NtryDtls><Btch><MsgId>` + id + `</MsgId></Btch></NtryDtls></Ntry></Ntfctn>`))
	b.Maker.AwaitEnd("p0", process.Completed)
	b.Maker.AwaitEnd("p1", process.Rejected(pb.Reason_REASON_SETTLEMENT_DECLINED))
	b.Maker.AwaitEnd("p2", process.Completed)
	b.Maker.AssertBalance("main", "798.00", "0.00")
	b.assertReconciled(2)
}

// achAnswers gives a file's batch header, and a function that answers one of its entries.
func (b fileBank) achAnswers() (header string, answer func(id, cents, addendum, text string) string) {
	file := b.payTogether("USD", &pb.Beneficiary{Name: "Ada Tiles Inc", RoutingNumber: "091000019", AccountNumber: "555"})
	return regexp.MustCompile(`(?m)^5.{93}`).FindString(file), func(id, cents, addendum, text string) string {
		entry := regexp.MustCompile(`(?m)^6.{38}` + b.Maker.Status(id).GetReference()[:15] + `.{40}`).FindString(file)
		return fmt.Sprintf("621021000021%s%010s%s1091000010000001\n%s%s      09100001%-44s091000010000001\n", entry[12:29], cents, entry[39:78], addendum, entry[79:], text)
	}
}

// achStatement debits the three payments on their batch's day, and credits the amount of the second with no word of why.
func achStatement(header string) string {
	return "01,BANK,ACME," + header[69:75] + ",2300,1,,,2/\n02,ACME,BANK,1," + header[69:75] + ",,USD,2/\n03,000123456789,USD/\n" +
		"16,455,30300,Z,B1,,ACH SETTLEMENT\n16,165,10100,Z,B2,,ITEM\n49,40400,4/\n98,40400,1,6/\n99,40400,1,8/\n"
}

func TestAnACHReturnThatAStatementHadFirstIsNotBookedTwice(t *testing.T) {
	b := upWithSharedFiles(t, true)
	header, answer := b.achAnswers()
	b.answer(achStatement(header))
	for range 2 {
		b.answer(header + "\n" + answer("p1", "10100", "799R02", ""))
	}
	asked := b.Maker.AwaitAll(pb.Kind_KIND_PAY_IN, 1)[0]
	testbed.Eventually(t, "a person is asked", func() bool { return b.Operator.Status(asked).GetReason() == pb.Reason_REASON_POSSIBLE_DUPLICATE })
	assert.Empty(t, b.Operator.Status(asked).GetEntries())
	assert.Empty(t, b.Maker.List(&pb.ListRequest{Kind: pb.Kind_KIND_RETURN}))
	b.Maker.AssertBalance("main", "697.00", "0.00")
	b.assertReconciled(4)
}

func TestAStatementThatDoesNotAddUpIsABreakAndMovesNothing(t *testing.T) {
	b := upWithSharedFiles(t, true)
	header, _ := b.achAnswers()
	b.answer(strings.Replace(achStatement(header), "165,10100,Z,B2,,ITEM", "165,90100,Z,B2,,demo/main", 1))
	staff := b.Operator.In("platform")
	tally := staff.Status(staff.AwaitAll(pb.Kind_KIND_RECONCILIATION, 1)[0]).GetReconciliation().GetTally()
	assert.Equal(t, []int64{1, 0}, []int64{tally.GetOutOfBalance(), tally.GetMatched()})
	assert.Len(t, b.find("in/failed/*.txt"), 1)
	b.Maker.AssertBalance("main", "697.00", "303.00")

	b.answer(achStatement(header))
	b.Maker.AssertBalance("main", "697.00", "0.00")
}

func TestACHPaymentsSettleByTheirTotalAndOneComesBack(t *testing.T) {
	b := upWithSharedFiles(t, true)
	header, answer := b.achAnswers()
	answers := header + "\n" + answer("p1", "10100", "799R02", "") + answer("p2", "0", "798C01", "777")
	b.answer(answers)
	back := b.Maker.AwaitEnd(b.Maker.AwaitAll(pb.Kind_KIND_RETURN, 1)[0], process.Completed)
	assert.Equal(t, "R02", back.GetReturn().GetBankReason().GetCode())
	b.Maker.AssertBalance("main", "798.00", "202.00")

	b.answer(strings.Replace(achStatement(header), "16,165,", "16,168,", 1))
	b.answer(answers)
	b.Maker.AwaitEnd("p0", process.Completed)
	changed := slices.IndexFunc(b.Operator.AwaitEnd("p2", process.Completed).GetDecisions(), func(d *pb.Decision) bool { return d.GetChange().GetAccountNumber() == "777" })
	assert.GreaterOrEqual(t, changed, 0)
	b.Maker.AssertBalance("main", "798.00", "0.00")
	assert.Empty(t, b.Operator.In("platform").List(&pb.ListRequest{Kind: pb.Kind_KIND_PAY_IN}))
	b.assertReconciled(4)
}
