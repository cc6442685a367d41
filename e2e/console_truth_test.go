package e2e

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

var (
	// jargon is an enum, an API field, a flag, a hash, a count of bytes, or a state that says itself twice.
	jargon = regexp.MustCompile(`\b[A-Z]{3,}_[A-Z_]+|\b[a-z]{2,}[A-Z][a-z]+|\s--[a-z]+|SHA-256|\b[0-9a-f]{64}\b|\d bytes|Rejected: [a-z ]*rejected|Failed: [a-z ]*failed`)
	tags   = regexp.MustCompile(`<[^>]*>`)
)

func TestConsoleSaysOnlyWhatHappenedInPlainWords(t *testing.T) {
	model := newModel(t, func(w http.ResponseWriter, _ *http.Request, _ int) { w.WriteHeader(http.StatusUnauthorized) })
	w := testbed.Up(t, testbed.WithConfig(t, "approval: {twoApprovers: {EUR: 100}}\nwatcher: {model: {url: "+model.URL+"/v1, name: small, apiKey: sk-test}}"))
	b := w.BrowseAs("Operator")
	open := func(path string, says ...string) (flow string) {
		t.Helper()
		b.Open(w.ConsoleURL + "/processes/" + path)
		for _, text := range says {
			b.See(text)
		}
		assert.Empty(t, jargon.FindAllString(b.Text(), -1), path)
		return b.Eval(`[...document.querySelectorAll('.flow li')].map(e => e.textContent).join(', ')`)
	}

	w.Maker.Pay("two", testbed.NeedsApproval)
	w.Maker.AwaitWait("two", approval)
	open("demo/two", "Two approvers")
	w.Approver.Decide("two", approval, approve)
	b.See("One more approver")
	w.User("dana", "demo", process.Approver).Decide("two", approval, reject)
	open("demo/two", "Rejected at approval")

	w.Maker.Pay("part", testbed.Amount("50"))
	w.SendBack(w.Maker.AwaitEnd("part", process.Completed), "back", "20.00", "EUR")
	open("demo/part", "Partly returned: 20.00 EUR", "20.00 EUR of 50.00 EUR came back")
	assert.Regexp(t, `(?s)Wait for settlement.*Settlement: settled`, b.Text())

	w.Maker.StartBatch("rows", []byte("name,amount,routing number,account number\nAda,5,123,1\n"))
	open("demo/rows", "Rejected: batch invalid", "routing number")

	w.Maker.StartBatch("payroll", testbed.Payroll(1, 3), func(b *pb.Batch) { b.RequireApproval = true })
	w.Maker.AwaitWait("payroll", approval)
	w.Maker.Outcome(&pb.DecideRequest{Id: w.Maker.Items("payroll", pb.State_STATE_UNSPECIFIED)[1].GetReference(), Verdict: cancel, Comment: "has left"})
	open("demo/payroll", "Row dropped by alice", "has left")

	_, err := w.Operator.TryStart(testbed.CaseOf("typo", &pb.Case{Correction: proposal(nil, "platform/rail-eur", "demo/eurr", "5").GetCorrection()}))
	assert.Equal(t, `case.correction.to: org demo has no account "eurr"`, testbed.RequireError(t, err, codes.InvalidArgument, "INVALID_REQUEST"))
	correct(w, "short", "platform/suspense-eur", "demo/eur")
	assert.Contains(t, open("demo/short", "approved (not carried out)", "insufficient funds"), "Correct: failed")
	b.Look("failed-step")

	openCase(w, "thaw", true)
	open("demo/thaw", "A later freeze stays in force")
	openCase(w, "freeze", false)
	closeCase(w, "freeze", reject)
	assert.Equal(t, "Compliance: done, Freeze: done, Closed: done", open("demo/freeze", "Closed: account frozen"))
	assert.NotContains(t, strings.ToLower(b.Text()), "rejected")
	closeCase(w, "thaw", approve)
	assert.Contains(t, open("demo/thaw", "Closed: account still frozen", "Still frozen by"), "Unfreeze: stopped")
	b.Look("still-frozen")

	lost := w.Operator.AwaitFailure(w.PayIn("typo", "euro", "Ann Lee"), pb.Reason_REASON_ACCOUNT_UNKNOWN)
	w.Operator.Outcome(directTo(lost, "demo/eur"))
	assert.Contains(t, open("demo/"+lost.GetId(), "Failed: account frozen", "the ledger refused: the account is frozen"), "Credit: failed")

	run := watch(w, "run").Await("run", "it has thought", func(s *pb.Status) bool { return s.GetWait() != nil || process.Ended(s) })
	if run.GetWait() != nil {
		w.Operator.In("platform").Decide("run", approval, approve)
	}
	flow := open("platform/run", "Ended: planner failed")
	assert.Contains(t, flow, "Think: stopped")
	assert.NotContains(t, flow, "Alert: stopped")

	out, err := w.Sluice("reconcile", testbed.PutFile(t, t.TempDir(), "march.csv", "Date,Amount\n2026-03-01,1\n"), "--id", "march")
	require.Error(t, err)
	assert.Contains(t, out, "give --currency")
	open("platform/march", "give “Currency”")

	sweepRefusals(w)
	open("demo/gbp", "Screened: holder name")
}

// sweepRefusals sends every verdict bare and with too much to say, and reads each refusal as the console words it.
func sweepRefusals(w *testbed.World) {
	w.T.Helper()
	w.Maker.Start(testbed.Application("gbp", "Sanctioned Trading Ltd"))
	s, analyst := w.Analyst.AwaitWait("gbp", compliance), w.VisitAs("demo-compliance")
	for verdict, number := range pb.Verdict_value {
		for _, comment := range []string{"", strings.Repeat("long ", 1000)} {
			if v := pb.Verdict(number); comment == "" && (v == approve || v == reject) {
				continue
			}
			code, page := analyst.Send("/processes/demo/gbp", url.Values{
				"decisionId": {verdict}, "verdict": {verdict}, "wait": {compliance.String()}, "waitId": {s.GetWait().GetId()}, "comment": {comment}, "step": {"confirmed"},
			})
			assert.GreaterOrEqual(w.T, code, http.StatusBadRequest, verdict)
			assert.Empty(w.T, jargon.FindAllString(html.UnescapeString(tags.ReplaceAllString(page, " ")), -1), verdict)
		}
	}
}
