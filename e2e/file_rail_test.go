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

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

// fileBank is a stack whose euros go by file, and the bank's side of its folders.
type fileBank struct {
	*testbed.World
	folder string
}

func upWithFiles(t *testing.T) fileBank {
	t.Helper()
	screener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, noHits)
	}))
	t.Cleanup(screener.Close)
	flag := testbed.WithConfig(t, `
screening: {url: "`+screener.URL+`"}
approval: {thresholds: {EUR: 10000}}
accounts: [{org: demo, id: eur, currency: EUR, opening: 1000000}]
partners:
  bank:
    currencies: [EUR]
    files: {outbox: out, inbox: in, unreadableAfter: 5s, debtor: {name: Acme, iban: NL91ABNA0417164300}}`)
	b := fileBank{testbed.Up(t, flag), filepath.Dir(strings.TrimPrefix(flag, "--config="))}
	require.NoError(t, os.MkdirAll(filepath.Join(b.folder, "in"), 0o700))
	return b
}

func (b fileBank) find(pattern string) []string {
	names, err := filepath.Glob(filepath.Join(b.folder, pattern))
	require.NoError(b.T, err)
	return names
}

// collect empties the outbox, as the bank's agent does.
func (b fileBank) collect() (contents []string) {
	for _, name := range b.find("out/*") {
		content, err := os.ReadFile(name)
		require.NoError(b.T, err)
		require.NoError(b.T, os.Remove(name))
		contents = append(contents, string(content))
	}
	return contents
}

func (b fileBank) write(name, content string) {
	require.NoError(b.T, os.WriteFile(filepath.Join(b.folder, "in", name), []byte(content), 0o600))
}

// answer writes a file, and waits until Sluice has put it away.
func (b fileBank) answer(content string) {
	b.write("answer.xml", content)
	testbed.Eventually(b.T, "the file is put away", func() bool { return len(b.find("in/answer.xml")) == 0 })
}

func (b fileBank) sent(id string) *pb.Status {
	b.Maker.Pay(id)
	return b.Maker.AwaitWait(id, settlement)
}

func groupStatus(s *pb.Status, status, reason string) string {
	return fmt.Sprintf(`<Document xmlns="urn:iso:std:iso:20022:tech:xsd:pain.002.001.10"><CstmrPmtStsRpt><OrgnlGrpInfAndSts>
		<OrgnlMsgId>%s</OrgnlMsgId><GrpSts>%s</GrpSts><StsRsnInf><Rsn><Cd>%s</Cd></Rsn></StsRsnInf>
		</OrgnlGrpInfAndSts></CstmrPmtStsRpt></Document>`, s.GetReference(), status, reason)
}

// booking notifies an entry of 100 EUR.
func booking(direction string, reversal bool, bankReference, reference string) string {
	return fmt.Sprintf(`<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.054.001.08"><BkToCstmrDbtCdtNtfctn><Ntfctn>
		<Id>n</Id><Acct><Id><IBAN>NL91ABNA0417164300</IBAN></Id></Acct>
		<Ntry><Amt Ccy="EUR">100</Amt><CdtDbtInd>%s</CdtDbtInd><RvslInd>%t</RvslInd><Sts><Cd>BOOK</Cd></Sts>
		<BookgDt><Dt>2026-03-01</Dt></BookgDt><AcctSvcrRef>%s</AcctSvcrRef>
		<NtryDtls><TxDtls><Refs><EndToEndId>%s</EndToEndId></Refs><RltdPties><Dbtr><Pty><Nm>Ada</Nm></Pty></Dbtr></RltdPties></TxDtls></NtryDtls>
		</Ntry></Ntfctn></BkToCstmrDbtCdtNtfctn></Document>`, direction, reversal, bankReference, reference)
}

func TestAPaymentCompletesAndComesBackThroughTwoFolders(t *testing.T) {
	b := upWithFiles(t)
	s := b.sent("p")
	files := b.collect()
	require.Len(t, files, 1)
	assert.Contains(t, files[0], "<EndToEndId>"+s.GetReference()+"<")

	b.answer(groupStatus(s, "ACSP", ""))
	assert.Empty(t, b.Maker.AwaitWait("p", settlement).GetDecisions())
	b.AssertHeld()

	b.answer(groupStatus(s, "ACSC", ""))
	b.answer(booking("DBIT", false, "b1", s.GetReference()))
	assert.Len(t, b.Maker.AwaitEnd("p", process.Completed).GetDecisions(), 1)
	b.AssertPaid()

	for range 2 {
		b.answer(booking("CRDT", true, "b2", s.GetReference()))
	}
	b.Maker.AwaitEnd(b.Maker.AwaitAll(pb.Kind_KIND_RETURN, 1)[0], process.Completed)
	b.AssertUntouched()
	assert.Len(t, b.find("in/done/*"), 5)
}

func TestARejectedGroupReleasesUnlessItIsADuplicate(t *testing.T) {
	b := upWithFiles(t)
	s := b.sent("p")
	b.answer(groupStatus(s, "RJCT", "DU01"))
	assert.Empty(t, b.Maker.AwaitWait("p", settlement).GetDecisions())
	assert.Len(t, b.find("in/failed/*.xml"), 1)

	b.answer(groupStatus(s, "RJCT", "FF01"))
	b.answer(groupStatus(s, "RJCT", "AC01"))
	assert.Len(t, b.Maker.AwaitEnd("p", process.Rejected(pb.Reason_REASON_SETTLEMENT_DECLINED)).GetDecisions(), 1)
	b.AssertUntouched()
	assert.Len(t, b.find("in/done/*"), 2)
}

func TestAKilledWorkerAndATakenFileGiveNoSecondFile(t *testing.T) {
	b := upWithFiles(t)
	const payments = 20
	testbed.Concurrently(payments, func(i int) {
		_, err := b.Maker.TryPay(fmt.Sprint("p", i))
		assert.NoError(t, err)
	})
	var files []string
	testbed.Eventually(t, "the agent has taken some", func() bool { files = b.collect(); return len(files) > 0 })
	b.KillWorker()
	for i := range payments {
		files = append(files, b.collect()...)
		b.Maker.AwaitWait(fmt.Sprint("p", i), settlement)
	}
	all := strings.Join(append(files, b.collect()...), "")
	for i := range payments {
		assert.Equal(t, 1, strings.Count(all, "<MsgId>"+b.Maker.Status(fmt.Sprint("p", i)).GetReference()))
	}
}

func TestBadFilesAndAnOutageLoseNothing(t *testing.T) {
	b := upWithFiles(t)
	report := groupStatus(b.sent("p"), "ACSC", "")
	b.write("junk.xml", "not XML")
	testbed.Eventually(t, "the junk is given up", func() bool { return len(b.find("in/failed/*junk.xml")) == 1 })

	b.write("slow.xml", strings.TrimSuffix(report, "</Document>"))
	b.answer(booking("CRDT", false, "b1", "demo/eur"))
	assert.Empty(t, b.Maker.AwaitWait("p", settlement).GetDecisions())
	b.write("slow.xml", report)
	b.Maker.AwaitEnd("p", process.Completed)

	resume := b.WithoutEngine()
	b.write("again.xml", booking("CRDT", false, "b1", "demo/eur"))
	b.write("new.xml", booking("CRDT", false, "b2", "demo/eur"))
	b.Up.AwaitLine(t, "reading an inbox failed")
	assert.Len(t, b.find("in/new.xml"), 1)
	resume()
	testbed.Eventually(t, "the inbox is empty", func() bool { return len(b.find("in/*.xml")) == 0 })
	for _, id := range b.Maker.AwaitAll(pb.Kind_KIND_PAY_IN, 2) {
		b.Maker.AwaitEnd(id, process.Completed)
	}
	b.Maker.AssertBalance("eur", "1000100.00", "0.00")

	b.answer(booking("CRDT", false, "b3", "thank you"))
	staff := b.Operator.In("platform")
	staff.Resolve(staff.AwaitWait(staff.AwaitAll(pb.Kind_KIND_PAY_IN, 1)[0], resolution), reject)
}

func TestAStatementMatchesTheFileRailsPayInsByTheBanksReference(t *testing.T) {
	b := upWithFiles(t)
	b.answer(booking("CRDT", false, "b1", "demo/eur"))
	b.answer(booking("CRDT", false, "b2", "demo/eur"))
	for _, id := range b.Maker.AwaitAll(pb.Kind_KIND_PAY_IN, 2) {
		b.Maker.AwaitEnd(id, process.Completed)
	}
	credit := func(value, bankReference string) string {
		return strings.Replace(testbed.CamtEntry(value, "demo/eur"), "<NtryDtls>", "<AcctSvcrRef>"+bankReference+"</AcctSvcrRef><NtryDtls>", 1)
	}
	b.reconcileOwn("r", credit("100", "b3"), credit("100", "b2"), credit("99", "b1"))
	s := b.Operator.In("platform").AwaitWait("r", resolution)
	assert.Equal(t, []string{"bank only: 100.00/", "other amount: 99.00/100.00"}, breaks(s))
	assert.EqualValues(t, 1, s.GetReconciliation().GetTally().GetMatched())
}

// reconcileOwn starts the reconciliation of a statement of this bank's account.
func (b fileBank) reconcileOwn(id string, entries ...string) {
	b.T.Helper()
	head := strings.Replace(testbed.CamtHead, "DE89370400440532013000", "NL91ABNA0417164300", 1)
	file := filepath.Join(b.T.TempDir(), "statement.xml")
	require.NoError(b.T, os.WriteFile(file, []byte(head+strings.Join(entries, "")+testbed.CamtTail), 0o600))
	b.MustSluice("reconcile", file, "--id", id, "--token", b.Operator.Token)
}
