package e2e

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/process"
)

// entry is a booked line of a camt.053, dated today.
func entry(value, reference string) string {
	direction := "CRDT"
	if value[0] == '-' {
		direction, value = "DBIT", value[1:]
	}
	return fmt.Sprintf(`<Ntry><Amt Ccy="EUR">%s</Amt><CdtDbtInd>%s</CdtDbtInd><Sts>BOOK</Sts><BookgDt><Dt>%s</Dt></BookgDt>`+
		`<NtryDtls><TxDtls><Refs><EndToEndId>%s</EndToEndId></Refs></TxDtls></NtryDtls></Ntry>`+"\n",
		value, direction, time.Now().UTC().Format(time.DateOnly), cmp.Or(reference, "NOTPROVIDED"))
}

const (
	camtHead = `<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt><Stmt><Id>1</Id>
<Acct><Id><IBAN>DE89370400440532013000</IBAN></Id><Ccy>EUR</Ccy></Acct>`
	camtTail = `</Stmt></BkToCstmrStmt></Document>`
)

func balance(kind, value string) string {
	return fmt.Sprintf(`<Bal><Tp><CdOrPrtry><Cd>%s</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">%s</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>%s</Dt></Dt></Bal>`,
		kind, value, time.Now().UTC().Format(time.DateOnly))
}

// reconcile uploads a camt.053 over JSON, and starts its reconciliation.
func (w *world) reconcile(id string, content ...string) {
	w.t.Helper()
	code, body := w.operator.json(http.MethodPost, "/v1/orgs/platform/statements", camtHead+strings.Join(content, "")+camtTail)
	require.Equal(w.t, http.StatusOK, code, body)
	code, body = w.operator.json(http.MethodPost, "/v1/orgs/platform/workflows",
		fmt.Sprintf(`{"id": %q, "reconciliation": {"file": %q}}`, id, decodeJSON[struct{ File string }](w.t, body).File))
	require.Equal(w.t, http.StatusOK, code, body)
}

// breaks lists the open breaks in words.
func breaks(s *pb.Status) (all []string) {
	for _, l := range s.GetReconciliation().GetTally().GetBreaks() {
		all = append(all, fmt.Sprintf("%s: %s/%s", process.Word(l.GetResult()), l.GetBankAmount().GetValue(), l.GetLedgerAmount().GetValue()))
	}
	return all
}

// paid completes a payment of each amount, and returns their references.
func (w *world) paid(values ...string) (references []string) {
	w.t.Helper()
	for range values {
		i := len(references)
		references = append(references, w.maker.awaitEnd(w.maker.pay(fmt.Sprint("p", i), amount(values[i])).GetId(), process.Completed).GetReference())
	}
	return references
}

func TestBreaksOfEachSortAreFoundExactlyThoughTheWorkerIsKilled(t *testing.T) {
	w := up(t)
	staff := w.operator.in("platform")
	ref := w.paid("1", "2", "3", "4", "5", "6", "6", "7")
	w.maker.awaitEnd(w.payIn("in-1", "eur", "Ada"), process.Completed)
	// Many lines that an earlier statement had make the work long enough to interrupt.
	var old strings.Builder
	for i := range 21_000 {
		old.WriteString(entry("-0.01", fmt.Sprint("fee-", i)))
	}
	w.reconcile("earlier", strings.ReplaceAll(old.String(), time.Now().UTC().Format(time.DateOnly), "2020-01-01"))
	assert.EqualValues(t, 21_000, staff.awaitWait("earlier", resolution).GetReconciliation().GetTally().GetBankOnly())

	w.reconcile("r", balance("OPBD", "1000"), balance("CLBD", "1"),
		entry("-1", ref[0]), entry("-2.50", ref[1]), entry("-3", ref[2]),
		strings.ReplaceAll(old.String(), time.Now().UTC().Format(time.DateOnly), "2020-01-01"),
		entry("-3", ref[2]), entry("-4", "=SOMEONE-ELSES"), entry("-5", ""), entry("-6", ""), entry("-7", ref[7][:16]), entry("100", "in-1"))
	staff.await("r", "it is halfway", func(s *pb.Status) bool { return s.GetReconciliation().GetLines() > 0 })
	w.killWorker()

	s := staff.awaitWait("r", resolution)
	assert.Equal(t, []string{
		"other amount: -2.50/-2.00", "duplicate: -3.00/-3.00", "bank only: -4.00/", "bank only: -6.00/", "out of balance: -857.50/",
		"ledger only: /-4.00", "ledger only: /-6.00", "ledger only: /-6.00",
	}, breaks(s))
	tally := s.GetReconciliation().GetTally()
	assert.Equal(t, []int64{5, 21_000}, []int64{tally.GetMatched(), tally.GetSeenBefore()})

	one := verdictOn(s, approve)
	one.Breaks = []int64{1}
	assert.Contains(t, staff.refusal(one, codes.InvalidArgument, "INVALID_REQUEST"), "1 is not an open break")
	one.Breaks, one.Comment = []int64{tally.GetBreaks()[0].GetNumber()}, "+a fee"
	staff.outcome(one)
	s = staff.awaitWait("r", resolution)
	assert.EqualValues(t, 7, s.GetReconciliation().GetTally().GetOpenBreaks())
	staff.resolve(s, approve)
	w.keepHistory("with-breaks", staff.awaitEnd("r", process.Completed))

	code, exported := staff.json(http.MethodGet, "/v1/orgs/platform/workflows/r/report.csv", "")
	require.Equal(t, http.StatusOK, code)
	rows, err := csv.NewReader(strings.NewReader(exported)).ReadAll()
	require.NoError(t, err)
	assert.Len(t, rows, 1+21_009+1+3)
	assert.Equal(t, []string{"olga", "'+a fee"}, rows[2][12:])
	assert.Contains(t, w.mustSluice("report", "r", "--csv", "--breaks-only"), ",'=SOMEONE-ELSES,")
}

func TestAnOverlappingStatementCountsNothingTwice(t *testing.T) {
	w := up(t)
	staff := w.operator.in("platform")
	ref := w.paid("1", "2", "3")
	first := entry("-1", ref[0]) + entry("-9", "") + entry("-3", ref[2])
	w.reconcile("first", first)
	assert.Equal(t, []string{"bank only: -9.00/", "ledger only: /-2.00"}, breaks(staff.awaitWait("first", resolution)))

	w.reconcile("same", first)
	same := staff.awaitEnd("same", process.Completed)
	assert.EqualValues(t, 3, same.GetReconciliation().GetTally().GetSeenBefore())
	w.keepHistory("seen-before", same)

	w.reconcile("longer", first, entry("-9", ""), entry("-2", ref[1]))
	s := staff.awaitWait("longer", resolution)
	assert.Equal(t, []string{"bank only: -9.00/"}, breaks(s), "a second fee just like the first is news")
	assert.EqualValues(t, 1, s.GetReconciliation().GetTally().GetMatched(), "what came late still matches")
}

func TestABookedDebitSettlesItsPayment(t *testing.T) {
	w := up(t)
	staff := w.operator.in("platform")
	w.maker.pay("waiting", silent)
	w.maker.pay("declined", memo("sandbox:decline"))
	w.maker.pay("unsent", needsApproval)
	w.reconcile("r", entry("-100", w.maker.awaitWait("waiting", settlement).GetReference()),
		entry("-100", w.maker.awaitEnd("declined", settlementDeclined).GetReference()), entry("-100", w.maker.awaitWait("unsent", approval).GetReference()))

	assert.Equal(t, []string{"bank only: -100.00/", "bank only: -100.00/"}, breaks(staff.awaitWait("r", resolution)))
	w.maker.awaitEnd("waiting", process.Completed)
	w.maker.awaitWait("unsent", approval)
	w.reconcile("next", entry("-1", "fee"))
	assert.Equal(t, []string{"bank only: -1.00/"}, breaks(staff.awaitWait("next", resolution)), "its entry is not missed later")
}

func TestTheSandboxsOwnStatementReconciles(t *testing.T) {
	w := up(t)
	w.paid("1", "2")
	w.maker.pay("back", memo("sandbox:return"))
	w.maker.pay("pending", silent)
	w.mustSluice("sandbox", "fund", "--account", "jpy", "--amount", "500")
	w.mustSluice("sandbox", "return", "p1", "--amount", "0.50")
	w.maker.awaitEnd(w.maker.awaitAll(pb.Kind_KIND_RETURN, 2)[0], process.Completed)
	w.maker.awaitWait("pending", settlement)

	file := filepath.Join(t.TempDir(), "statement.xml")
	require.NoError(t, os.WriteFile(file, []byte(w.mustSluice("sandbox", "statement")), 0o600))
	assert.Regexp(t, `(?s)Matched +6\nNot booked yet +1\n.*No break is open`, w.mustSluice("reconcile", file))
	assert.Regexp(t, `Seen before +6`, w.mustSluice("reconcile", file))
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "xmllint"), "--noout", "--schema", testenv.Data(t, "xsd", "camt.053.001.08.xsd"), file).CombinedOutput()
	require.NoError(t, err, string(out))
}

func TestOnlyAnOperatorReconcilesAReadableFile(t *testing.T) {
	w := up(t)
	staff := w.operator.in("platform")
	for _, u := range []*user{w.maker, w.analyst} {
		code, _ := u.json(http.MethodPost, "/v1/orgs/platform/statements", "x")
		assert.Equal(t, http.StatusForbidden, code)
	}
	code, body := staff.json(http.MethodPost, "/v1/orgs/platform/workflows", `{"id": "r", "reconciliation": {"file": "`+strings.Repeat("0", 64)+`"}}`)
	assert.Equal(t, http.StatusBadRequest, code)
	assert.Equal(t, []string{"reconciliation.file"}, badFields(t, body))

	w.maker.pay("p", silent)
	w.reconcile("r", entry("-100", w.maker.awaitWait("p", settlement).GetReference()), entry("-1,5", ""))
	s := staff.awaitEnd("r", process.Rejected(pb.Reason_REASON_STATEMENT_UNREADABLE))
	assert.Contains(t, s.GetReconciliation().GetProblem(), "line 3")
	assert.Empty(t, w.operator.status("p").GetDecisions(), "nothing of a broken file counts")
	code, _ = w.maker.json(http.MethodGet, "/v1/orgs/platform/workflows/r/report.csv", "")
	assert.Equal(t, http.StatusNotFound, code)
	w.keepHistory("unreadable", s)
}

func TestReconciliationOnPostgreSQL(t *testing.T) {
	t.Parallel()
	c := newCluster(t, clusterOptions{})
	c.start(sluicePath(t), c.firstServer(), c.newNode("worker"))
	staff, ref := c.operator.in("platform"), c.paid("1", "2", "3", "4")
	c.maker.pay("waiting", silent)
	c.reconcile("r", entry("-1", ref[0]), entry("-1", ref[0]), entry("-3", ""), entry("-4", ""), entry("-4", ""),
		entry("-100", c.maker.awaitWait("waiting", settlement).GetReference()))
	s := staff.awaitWait("r", resolution)
	assert.Equal(t, []string{"duplicate: -1.00/-1.00", "bank only: -4.00/", "bank only: -4.00/", "ledger only: /-2.00", "ledger only: /-4.00"}, breaks(s))
	staff.resolve(s, approve)
	staff.awaitEnd("r", process.Completed)
	c.maker.awaitEnd("waiting", process.Completed)
}

func TestAReferenceInTheTextCountsOnlyWithTheVeryAmount(t *testing.T) {
	w := up(t)
	staff, ref := w.operator.in("platform"), w.paid("1", "2", "3", "3")
	w.maker.pay("waiting", silent)
	waiting := w.maker.awaitWait("waiting", settlement).GetReference()
	quoting := func(value, reference, text string) string {
		return strings.Replace(entry(value, reference), "</Refs>", "</Refs><RmtInf><Ustrd>re "+text+"</Ustrd></RmtInf>", 1)
	}
	w.reconcile("r", quoting("-0.35", "FEE1", waiting), quoting("-0.36", "", ref[1]), quoting("-1", ref[0][:16], waiting),
		quoting("-2", "BANK7", ref[1]), entry("-3", ref[2][:16]), entry("-3", ref[3][:16]), entry("100", "late"))
	assert.Equal(t, []string{"bank only: -0.35/", "bank only: -0.36/", "bank only: 100.00/"}, breaks(staff.awaitWait("r", resolution)))
	assert.Empty(t, w.operator.status("waiting").GetDecisions())

	// The ledger catches up, and the same entries come again in a file that spells the account otherwise.
	w.maker.awaitEnd(w.payIn("late", "eur", "Ada"), process.Completed)
	file := filepath.Join(t.TempDir(), "report.csv")
	today := time.Now().UTC().Format(time.DateOnly)
	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, "date,amount,currency,reference\n%[1]s,-2.00,EUR,%[2]s\n%[1]s,-2.00,EUR,%[2]s\n", today, ref[1]), 0o600))
	w.reconcile("again", entry("100", "late"), quoting("-100", "", waiting))
	assert.EqualValues(t, 2, staff.awaitEnd("again", process.Completed).GetReconciliation().GetTally().GetMatched())
	w.maker.awaitEnd("waiting", process.Completed)
	assert.Regexp(t, `Seen before +1\nDuplicate +1\n`, w.mustSluice("reconcile", file))
}

func TestOnlyAFinishedReconciliationHasAReport(t *testing.T) {
	w := up(t)
	staff, temporal := w.operator.in("platform"), w.temporal()
	resume := w.withoutWorker()
	w.reconcile("r", entry("-1", "fee"))
	workflow := process.WorkflowID(&pb.Status{Org: "platform", Id: "r", Kind: pb.Kind_KIND_RECONCILIATION})
	require.NoError(t, temporal.TerminateWorkflow(t.Context(), workflow, "", "by hand"))
	resume()
	failed := staff.awaitFailure("r", pb.Reason_REASON_TERMINATED)
	code, body := staff.json(http.MethodGet, "/v1/orgs/platform/workflows/r/report.csv", "")
	assert.Equal(t, http.StatusBadRequest, code)
	assert.Contains(t, body, "NO_REPORT")
	w.watch("other")
	for id, want := range map[string]string{"r": "r is failed: terminated", "other": "only a reconciliation has a report"} {
		for _, csv := range []string{"--csv=false", "--csv"} {
			out, err := w.sluice("report", id, csv)
			require.Error(t, err, out)
			assert.Contains(t, out, want)
		}
	}

	staff.resolve(failed, retry)
	staff.await("r", "it has run again", func(s *pb.Status) bool { return s.GetReconciliation().GetTally() != nil })
	assert.Contains(t, w.mustSluice("report", "r"), "1 of 1 open breaks")
}

func TestBadReadOptionsAreRefusedAtOnce(t *testing.T) {
	w := up(t)
	out, err := w.sluice("reconcile", "never-opened.csv", "--date-order", "xyz")
	require.Error(t, err)
	assert.Contains(t, out, `--date-order: "xyz"`)

	code, body := w.operator.json(http.MethodPost, "/v1/orgs/platform/workflows",
		`{"id": "r", "reconciliation": {"file": "`+strings.Repeat("0", 64)+`", "options": {"dateOrder": "xyz"}}}`)
	assert.Equal(t, http.StatusBadRequest, code)
	assert.Equal(t, []string{"reconciliation.options"}, badFields(t, body))
}
