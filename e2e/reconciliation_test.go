package e2e

import (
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
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/process"
)

func balance(kind, value string) string {
	return fmt.Sprintf(`<Bal><Tp><CdOrPrtry><Cd>%s</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">%s</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>%s</Dt></Dt></Bal>`,
		kind, value, time.Now().UTC().Format(time.DateOnly))
}

// reconcile uploads a camt.053 over JSON, and starts its reconciliation.
func reconcile(w *testbed.World, id string, content ...string) {
	w.T.Helper()
	code, body := w.Operator.JSON(http.MethodPost, "/v1/orgs/platform/statements", testbed.CamtHead+strings.Join(content, "")+testbed.CamtTail)
	require.Equal(w.T, http.StatusOK, code, body)
	code, body = w.Operator.JSON(http.MethodPost, "/v1/orgs/platform/workflows",
		fmt.Sprintf(`{"id": %q, "reconciliation": {"file": %q}}`, id, testbed.DecodeJSON[struct{ File string }](w.T, body).File))
	require.Equal(w.T, http.StatusOK, code, body)
}

// breaks lists the open breaks in words.
func breaks(s *pb.Status) (all []string) {
	for _, l := range s.GetReconciliation().GetTally().GetBreaks() {
		all = append(all, fmt.Sprintf("%s: %s/%s", process.Word(l.GetResult()), l.GetBankAmount().GetValue(), l.GetLedgerAmount().GetValue()))
	}
	return all
}

// paid completes a payment of each amount, and returns their references.
func paid(w *testbed.World, values ...string) (references []string) {
	w.T.Helper()
	for range values {
		i := len(references)
		references = append(references, w.Maker.AwaitEnd(w.Maker.Pay(fmt.Sprint("p", i), testbed.Amount(values[i])).GetId(), process.Completed).GetReference())
	}
	return references
}

func TestBreaksOfEachSortAreFoundExactlyThoughTheWorkerIsKilled(t *testing.T) {
	w := testbed.Up(t)
	staff := w.Operator.In("platform")
	ref := paid(w, "1", "2", "3", "4", "5", "6", "6", "7")
	w.Maker.AwaitEnd(w.PayIn("in-1", "eur", "Ada"), process.Completed)
	// Many lines that an earlier statement had make the work long enough to interrupt.
	var old strings.Builder
	for i := range 21_000 {
		old.WriteString(testbed.CamtEntry("-0.01", fmt.Sprint("fee-", i)))
	}
	reconcile(w, "earlier", strings.ReplaceAll(old.String(), time.Now().UTC().Format(time.DateOnly), "2020-01-01"))
	assert.EqualValues(t, 21_000, staff.AwaitWait("earlier", resolution).GetReconciliation().GetTally().GetBankOnly())

	reconcile(w, "r", balance("OPBD", "1000"), balance("CLBD", "1"),
		testbed.CamtEntry("-1", ref[0]), testbed.CamtEntry("-2.50", ref[1]), testbed.CamtEntry("-3", ref[2]),
		strings.ReplaceAll(old.String(), time.Now().UTC().Format(time.DateOnly), "2020-01-01"),
		testbed.CamtEntry("-3", ref[2]), testbed.CamtEntry("-4", "=SOMEONE-ELSES"), testbed.CamtEntry("-5", ""), testbed.CamtEntry("-6", ""), testbed.CamtEntry("-7", ref[7][:16]), testbed.CamtEntry("100", "in-1"))
	staff.Await("r", "it is halfway", func(s *pb.Status) bool { return s.GetReconciliation().GetLines() > 0 })
	w.KillWorker()

	s := staff.AwaitWait("r", resolution)
	assert.Equal(t, []string{
		"other amount: -2.50/-2.00", "duplicate: -3.00/-3.00", "bank only: -4.00/", "bank only: -6.00/", "out of balance: -857.50/",
		"ledger only: /-4.00", "ledger only: /-6.00", "ledger only: /-6.00",
	}, breaks(s))
	tally := s.GetReconciliation().GetTally()
	assert.Equal(t, []int64{5, 21_000}, []int64{tally.GetMatched(), tally.GetSeenBefore()})

	one := testbed.VerdictOn(s, approve)
	one.Breaks = []int64{1}
	assert.Contains(t, staff.Refusal(one, codes.InvalidArgument, "INVALID_REQUEST"), "1 is not an open break")
	one.Breaks, one.Comment = []int64{tally.GetBreaks()[0].GetNumber()}, "+a fee"
	staff.Outcome(one)
	s = staff.AwaitWait("r", resolution)
	assert.EqualValues(t, 7, s.GetReconciliation().GetTally().GetOpenBreaks())
	staff.Resolve(s, approve)
	w.KeepHistory("with-breaks", staff.AwaitEnd("r", process.Completed))

	code, exported := staff.JSON(http.MethodGet, "/v1/orgs/platform/workflows/r/report.csv", "")
	require.Equal(t, http.StatusOK, code)
	rows, err := csv.NewReader(strings.NewReader(exported)).ReadAll()
	require.NoError(t, err)
	assert.Len(t, rows, 1+21_009+1+3)
	assert.Equal(t, []string{"olga", "'+a fee", "2", "demo", "eur", "p1", "rail-eur"}, rows[2][12:19])
	assert.Contains(t, w.MustSluice("report", "r", "--csv", "--breaks-only"), ",'=SOMEONE-ELSES,")
}

func TestAnOverlappingStatementCountsNothingTwice(t *testing.T) {
	w := testbed.Up(t)
	staff := w.Operator.In("platform")
	ref := paid(w, "1", "2", "3")
	first := testbed.CamtEntry("-1", ref[0]) + testbed.CamtEntry("-9", "") + testbed.CamtEntry("-3", ref[2])
	reconcile(w, "first", first)
	assert.Equal(t, []string{"bank only: -9.00/", "ledger only: /-2.00"}, breaks(staff.AwaitWait("first", resolution)))

	reconcile(w, "same", first)
	same := staff.AwaitEnd("same", process.Completed)
	assert.EqualValues(t, 3, same.GetReconciliation().GetTally().GetSeenBefore())
	w.KeepHistory("seen-before", same)

	reconcile(w, "longer", first, testbed.CamtEntry("-9", ""), testbed.CamtEntry("-2", ref[1]))
	s := staff.AwaitWait("longer", resolution)
	assert.Equal(t, []string{"bank only: -9.00/"}, breaks(s), "a second fee just like the first is news")
	assert.EqualValues(t, 1, s.GetReconciliation().GetTally().GetMatched(), "what came late still matches")
}

func TestABookedDebitSettlesItsPayment(t *testing.T) {
	w := testbed.Up(t)
	staff := w.Operator.In("platform")
	w.Maker.Pay("waiting", silent)
	w.Maker.Pay("declined", testbed.Memo("sandbox:decline"))
	w.Maker.Pay("unsent", testbed.NeedsApproval)
	reconcile(w, "r", testbed.CamtEntry("-100", w.Maker.AwaitWait("waiting", settlement).GetReference()),
		testbed.CamtEntry("-100", w.Maker.AwaitEnd("declined", settlementDeclined).GetReference()), testbed.CamtEntry("-100", w.Maker.AwaitWait("unsent", approval).GetReference()))

	assert.Equal(t, []string{"bank only: -100.00/", "bank only: -100.00/"}, breaks(staff.AwaitWait("r", resolution)))
	w.Maker.AwaitEnd("waiting", process.Completed)
	w.Maker.AwaitWait("unsent", approval)
	reconcile(w, "next", testbed.CamtEntry("-1", "fee"))
	assert.Equal(t, []string{"bank only: -1.00/"}, breaks(staff.AwaitWait("next", resolution)), "its entry is not missed later")
}

func TestTheSandboxsOwnStatementReconciles(t *testing.T) {
	w := testbed.Up(t)
	paid(w, "1", "2")
	w.Maker.Pay("back", testbed.Memo("sandbox:return"))
	w.Maker.Pay("pending", silent)
	w.MustSluice("sandbox", "fund", "--account", "jpy", "--amount", "500")
	w.MustSluice("sandbox", "return", "p1", "--amount", "0.50")
	w.Maker.AwaitEnd(w.Maker.AwaitAll(pb.Kind_KIND_RETURN, 2)[0], process.Completed)
	w.Maker.AwaitWait("pending", settlement)

	file := filepath.Join(t.TempDir(), "statement.xml")
	require.NoError(t, os.WriteFile(file, []byte(w.MustSluice("sandbox", "statement")), 0o600))
	assert.Regexp(t, `(?s)Matched +6\nNot booked yet +1\n.*No break is open`, w.MustSluice("reconcile", file))
	assert.Regexp(t, `Seen before +6`, w.MustSluice("reconcile", file))
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "xmllint"), "--noout", "--schema", testenv.Data(t, "xsd", "camt.053.001.08.xsd"), file).CombinedOutput()
	require.NoError(t, err, string(out))
}

func TestOnlyAnOperatorReconcilesAReadableFile(t *testing.T) {
	w := testbed.Up(t)
	staff := w.Operator.In("platform")
	for _, u := range []*testbed.User{w.Maker, w.Analyst} {
		code, _ := u.JSON(http.MethodPost, "/v1/orgs/platform/statements", "x")
		assert.Equal(t, http.StatusForbidden, code)
	}
	code, body := staff.JSON(http.MethodPost, "/v1/orgs/platform/workflows", `{"id": "r", "reconciliation": {"file": "`+strings.Repeat("0", 64)+`"}}`)
	assert.Equal(t, http.StatusBadRequest, code)
	assert.Equal(t, []string{"reconciliation.file"}, badFields(t, body))

	w.Maker.Pay("p", silent)
	reconcile(w, "r", testbed.CamtEntry("-100", w.Maker.AwaitWait("p", settlement).GetReference()), testbed.CamtEntry("-1,5", ""))
	s := staff.AwaitEnd("r", process.Rejected(pb.Reason_REASON_STATEMENT_UNREADABLE))
	assert.Contains(t, s.GetReconciliation().GetProblem(), "line 3")
	assert.Empty(t, w.Operator.Status("p").GetDecisions(), "nothing of a broken file counts")
	code, _ = w.Maker.JSON(http.MethodGet, "/v1/orgs/platform/workflows/r/report.csv", "")
	assert.Equal(t, http.StatusNotFound, code)
	w.KeepHistory("unreadable", s)
}

func TestReconciliationOnPostgreSQL(t *testing.T) {
	t.Parallel()
	c := testbed.NewCluster(t, testbed.ClusterOptions{})
	c.Start(testbed.SluicePath(t), c.FirstServer(), c.NewNode("worker"))
	staff, ref := c.Operator.In("platform"), paid(c.World, "1", "2", "3", "4")
	c.Maker.Pay("waiting", silent)
	reconcile(c.World, "r", testbed.CamtEntry("-1", ref[0]), testbed.CamtEntry("-1", ref[0]), testbed.CamtEntry("-3", ""), testbed.CamtEntry("-4", ""), testbed.CamtEntry("-4", ""),
		testbed.CamtEntry("-100", c.Maker.AwaitWait("waiting", settlement).GetReference()))
	s := staff.AwaitWait("r", resolution)
	assert.Equal(t, []string{"duplicate: -1.00/-1.00", "bank only: -4.00/", "bank only: -4.00/", "ledger only: /-2.00", "ledger only: /-4.00"}, breaks(s))
	staff.Resolve(s, approve)
	staff.AwaitEnd("r", process.Completed)
	c.Maker.AwaitEnd("waiting", process.Completed)
}

func TestAReferenceInTheTextCountsOnlyWithTheVeryAmount(t *testing.T) {
	w := testbed.Up(t)
	staff, ref := w.Operator.In("platform"), paid(w, "1", "2", "3", "3")
	w.Maker.Pay("waiting", silent)
	waiting := w.Maker.AwaitWait("waiting", settlement).GetReference()
	quoting := func(value, reference, text string) string {
		return strings.Replace(testbed.CamtEntry(value, reference), "</Refs>", "</Refs><RmtInf><Ustrd>re "+text+"</Ustrd></RmtInf>", 1)
	}
	reconcile(w, "r", quoting("-0.35", "FEE1", waiting), quoting("-0.36", "", ref[1]), quoting("-1", ref[0][:16], waiting),
		quoting("-2", "BANK7", ref[1]), testbed.CamtEntry("-3", ref[2][:16]), testbed.CamtEntry("-3", ref[3][:16]), testbed.CamtEntry("100", "late"))
	assert.Equal(t, []string{"bank only: -0.35/", "bank only: -0.36/", "bank only: 100.00/"}, breaks(staff.AwaitWait("r", resolution)))
	assert.Empty(t, w.Operator.Status("waiting").GetDecisions())

	// The ledger catches up, and the same entries come again in a file that spells the account otherwise.
	w.Maker.AwaitEnd(w.PayIn("late", "eur", "Ada"), process.Completed)
	file := filepath.Join(t.TempDir(), "report.csv")
	today := time.Now().UTC().Format(time.DateOnly)
	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, "date,amount,currency,reference\n%[1]s,-2.00,EUR,%[2]s\n%[1]s,-2.00,EUR,%[2]s\n", today, ref[1]), 0o600))
	reconcile(w, "again", testbed.CamtEntry("100", "late"), quoting("-100", "", waiting))
	assert.EqualValues(t, 2, staff.AwaitEnd("again", process.Completed).GetReconciliation().GetTally().GetMatched())
	w.Maker.AwaitEnd("waiting", process.Completed)
	assert.Regexp(t, `Seen before +1\nDuplicate +1\n`, w.MustSluice("reconcile", file))
}

func TestOnlyAFinishedReconciliationHasAReport(t *testing.T) {
	w := testbed.Up(t)
	staff, temporal := w.Operator.In("platform"), w.Temporal()
	resume := w.WithoutWorker()
	reconcile(w, "r", testbed.CamtEntry("-1", "fee"))
	workflow := process.WorkflowID(&pb.Status{Org: "platform", Id: "r", Kind: pb.Kind_KIND_RECONCILIATION})
	require.NoError(t, temporal.TerminateWorkflow(t.Context(), workflow, "", "by hand"))
	resume()
	failed := staff.AwaitFailure("r", pb.Reason_REASON_TERMINATED)
	code, body := staff.JSON(http.MethodGet, "/v1/orgs/platform/workflows/r/report.csv", "")
	assert.Equal(t, http.StatusBadRequest, code)
	assert.Contains(t, body, "NO_REPORT")
	watch(w, "other")
	for id, want := range map[string]string{"r": "r is failed: terminated", "other": "only a reconciliation has a report"} {
		for _, csv := range []string{"--csv=false", "--csv"} {
			out, err := w.Sluice("report", id, csv)
			require.Error(t, err, out)
			assert.Contains(t, out, want)
		}
	}

	staff.Resolve(failed, retry)
	staff.Await("r", "it has run again", func(s *pb.Status) bool { return s.GetReconciliation().GetTally() != nil })
	assert.Contains(t, w.MustSluice("report", "r"), "1 of 1 open breaks")
}

func TestBadReadOptionsAreRefusedAtOnce(t *testing.T) {
	w := testbed.Up(t)
	out, err := w.Sluice("reconcile", "never-opened.csv", "--date-order", "xyz")
	require.Error(t, err)
	assert.Contains(t, out, `--date-order: "xyz"`)

	code, body := w.Operator.JSON(http.MethodPost, "/v1/orgs/platform/workflows",
		`{"id": "r", "reconciliation": {"file": "`+strings.Repeat("0", 64)+`", "options": {"dateOrder": "xyz"}}}`)
	assert.Equal(t, http.StatusBadRequest, code)
	assert.Equal(t, []string{"reconciliation.options"}, badFields(t, body))
}
