package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

// deciding is a browser on a process's page.
type deciding struct {
	*testbed.Browser
	w *testbed.World
}

func (d deciding) openAs(role, page string) { d.w.T.Helper(); d.Press(role); d.Open(page) }

func (d deciding) offers(button string) bool {
	return d.Eval(testbed.ByText("main button, main a", button)) != "undefined"
}

func (d deciding) noteOf(label string) string {
	return d.Eval(testbed.Labelled(label) + ".closest('.field').innerText")
}

func (d deciding) tick(script string) {
	d.w.T.Helper()
	require.Equal(d.w.T, "true", d.Eval("(e => (e.click(), e.checked))("+script+")"))
}

func TestConsoleDecidesForStaffOnlyWhatIsMeant(t *testing.T) {
	w := testbed.Up(t)
	d := deciding{w.BrowseAs("Compliance"), w}
	d.aQuestionIsAskedAndTheApplicantRejected(t)
	d.aHitIsShownAndRemembered(t)
	d.aPayInIsDirected(t)
	d.aCorrectionIsProposedAndWithdrawn(t)
	d.breaksAreTicked(t)
}

func (d deciding) aQuestionIsAskedAndTheApplicantRejected(t *testing.T) {
	t.Helper()
	d.w.Maker.Start(testbed.Application("gbp", "Review Ltd"))
	d.w.Maker.AwaitWait("gbp", compliance)
	d.Open(d.w.PageOf("gbp"))
	d.Look("ask")
	d.Type("Question", "Who owns you?")
	d.Enter("Question")
	assert.Equal(t, "Who owns you?", d.w.Analyst.AwaitWait("gbp", information).GetOnboarding().GetQuestions()[0].GetQuestion())

	assert.False(t, d.offers("Approve"))
	d.Confirm("Reject")
	d.w.Maker.AwaitEnd("gbp", process.Rejected(pb.Reason_REASON_COMPLIANCE_REJECTED))
}

func (d deciding) aHitIsShownAndRemembered(t *testing.T) {
	t.Helper()
	const once, reason = "Clear this once, and do not remember it", "Another company\nSee the register"
	d.w.Maker.Pay("hit", testbed.Sanctioned)
	d.w.Maker.AwaitWait("hit", compliance)
	d.Open(d.w.PageOf("hit"))
	d.Press("Approve")
	d.See("Listed as")
	assert.NotContains(t, d.Text(), "beneficiary.name")
	d.See("This will not be remembered, since you gave no reason")
	d.Back()

	d.Type("Comment", strings.ReplaceAll(reason, "\n", "\r"))
	d.tick(testbed.Labelled(once))
	d.Enter(once)
	d.See("This will not be remembered. It clears this payment alone")
	assert.NotContains(t, d.Eval("location.href"), "company")
	d.Back()
	assert.Equal(t, reason, d.Value("Comment"))

	d.Eval(testbed.Labelled(once) + ".click()")
	d.Press("Approve")
	d.Press("Go back")
	assert.Equal(t, reason, d.Value("Comment"))
	d.Press("Approve")
	d.Reload()
	d.See("This will be remembered")
	d.Look("confirm-hit")
	d.Press("Confirm")
	assert.Len(t, d.w.Analyst.AwaitEnd("hit", process.Completed).GetDecisions(), 2, "the analyst's, and the bank's")
	assert.Len(t, d.w.Analyst.Status("hit").GetClearances(), 1)
	for range 3 {
		d.Back()
		d.See("Paid to Sanctioned Trading Ltd")
	}
}

func (d deciding) aPayInIsDirected(t *testing.T) {
	t.Helper()
	lost := d.w.PayIn("typo", "euro", "Ann Lee")
	d.w.Operator.AwaitWait(lost, resolution)
	d.openAs("Operator", d.w.PageOf(lost))
	d.Fill("Comment", "The sender meant eur")
	for account, refusal := range map[string]string{"demo/eurr": `no account "eurr"`, "demo/usd": "holds USD", "": `no account "euro"`} {
		d.Fill("Account to credit", account)
		d.Enter("Account to credit")
		assert.Contains(t, d.noteOf("Account to credit"), refusal)
		assert.Equal(t, []string{account, "The sender meant eur"}, []string{d.Value("Account to credit"), d.Value("Comment")})
	}
	assert.Empty(t, d.w.Operator.Status(lost).GetDecisions())
	d.Fill("Account to credit", "demo/eur")
	d.Enter("Account to credit")
	d.See("Credit the account — ")
	d.Press("Confirm")
	d.w.Operator.AwaitEnd(lost, process.Completed)
}

func (d deciding) aCorrectionIsProposedAndWithdrawn(t *testing.T) {
	t.Helper()
	require.Equal(t, http.StatusOK, d.w.CallBack(testbed.Declined(d.w.Maker.Status("hit"))))
	id := d.w.Operator.AwaitAll(pb.Kind_KIND_CASE, 1)[0]
	d.w.Operator.AwaitWait(id, resolution)
	d.Open(d.w.PageOf(id))
	d.Fill("From account", "platform/blocked-eur", "To account", "demo/eurr", "Currency", "eur", "Reason", "The bank did decline")
	d.Type("Amount", "1.250,00")
	d.Enter("Amount")
	assert.Contains(t, d.noteOf("To account"), `no account "eurr"`)
	assert.Equal(t, []string{"1.250,00", "The bank did decline"}, []string{d.Value("Amount"), d.Value("Reason")})
	assert.Empty(t, d.w.Operator.Status(id).GetDecisions())
	d.Look("correction-refused")

	d.Fill("To account", "demo/eur")
	d.Enter("To account")
	d.See("1,250.00 EUR from platform/blocked-eur to demo/eur")
	d.See("An operator other than demo-operator")
	assert.False(t, d.offers("Approve correction"))
	d.Fill("Comment", "The wrong book")
	d.Press("Withdraw correction")
	d.See("Propose correction")
	assert.Nil(t, d.w.Operator.Status(id).GetCase().GetProposal())
}

func (d deciding) breaksAreTicked(t *testing.T) {
	t.Helper()
	var fees []string
	for i := range 55 {
		fees = append(fees, testbed.CamtEntry("-0.01", fmt.Sprint("fee-", i+1)))
	}
	reconcile(d.w, "r", fees...)
	operator := d.w.Operator.In("platform")
	open := operator.AwaitWait("r", resolution).GetReconciliation().GetTally().GetOpenBreaks()
	d.Open(d.w.ConsoleURL + "/processes/platform/r")
	d.Press("Next page")
	d.Fill("Comment", "Bank fees")
	d.Press("Resolve breaks")
	d.See("Tick the breaks to resolve")

	d.tick(testbed.Labelled("52. Bank only"))
	d.tick(testbed.Labelled("54. Bank only"))
	d.Look("breaks-ticked")
	d.Press("Resolve breaks")
	d.See("You resolve 2 breaks")
	d.See("fee-54")
	assert.NotContains(t, d.Text(), "fee-53")
	d.Press("Confirm")
	d.See(fmt.Sprintf("Still open: %d breaks", open-2))
	assert.Equal(t, 2, strings.Count(d.Text(), "Resolved by demo-operator: Bank fees"))

	d.Press("Previous page")
	d.tick(testbed.Labelled("Resolve every open break, ticked or not"))
	d.Fill("Comment", "More fees")
	d.Confirm("Resolve breaks")
	d.See("No break is open")
	operator.AwaitEnd("r", process.Completed)
}

func TestConsoleDecidesPaymentsAloneAndTogether(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, `approval: {twoApprovers: {EUR: "50000"}}`))
	d := deciding{w.BrowseAs("Approver"), w}
	d.aPaymentIsShownInFull(t)
	d.severalAreDecided(t)
	d.rowsPageBothWays(t)
	d.aCommentOutlastsBackWithNoScript(t)
}

func (d deciding) aPaymentIsShownInFull(t *testing.T) {
	t.Helper()
	d.w.Maker.AwaitEnd(d.w.Maker.Pay("known").GetId(), process.Completed)
	p := testbed.Payment(testbed.NeedsApproval, testbed.ToAccountOf("moved"))
	p.Purpose, p.CreditorReference, p.Scheme = "SUPP", "RF18539007547034", pb.Scheme_SCHEME_SEPA
	p.Beneficiary.Bic, p.Beneficiary.Address = "COBADEFFXXX", &pb.Address{Street: "Kiln Lane", Building: "7b", PostalCode: "50667", Town: "Bonn", Region: "NRW", Country: "DE"}
	d.w.Maker.Start(&pb.StartRequest{Id: "full", Metadata: map[string]string{"order": "A-1042"}, Process: &pb.StartRequest_Payment{Payment: p}})
	s := d.w.Maker.AwaitWait("full", approval)
	d.Open(d.w.PageOf("full"))
	details := d.Eval("document.querySelector('#details').innerText")
	for _, want := range []string{
		"SUPP", "RF18539007547034", "SEPA", "COBADEFFXXX", "Kiln Lane", "7b", "50667", "Bonn", "NRW", "order", "A-1042", s.GetPayment().GetExecutionDate(), s.GetPayment().GetRail(),
	} {
		assert.Contains(t, details, want)
	}
	d.Look("approval")
	d.Do(chromedp.EmulateViewport(375, 600))
	assert.Equal(t, "true", d.Eval("(e => (r => scrollY === 0 && document.elementFromPoint(r.left + 9, r.bottom - 9) === e)(e.getBoundingClientRect()))("+
		testbed.ByText("button", "Approve")+")"), "Approve is on a phone's first screen")
	d.Press("Approve")
	d.See("Warning. It pays a known name at new bank details")
	d.Look("confirm-warning")
	d.Back()
	d.Confirm("Reject")
	d.See("Released, and available")
	assert.False(t, d.offers("Edit and send again"), "an approver starts no payments")

	d.Press("Maker")
	d.Press("Edit and send again")
	assert.Equal(t, "RF18539007547034", d.Value("Creditor's reference"))
}

func (d deciding) severalAreDecided(t *testing.T) {
	t.Helper()
	d.w.Maker.Pay("warned", testbed.NeedsApproval, testbed.Amount("1200.50"), testbed.ToAccountOf("new"), testbed.Memo("Invoice 7"))
	d.w.Maker.Pay("large", testbed.Amount("60000"))
	d.w.Maker.Pay("overtaken", testbed.NeedsApproval, testbed.Amount("3"))
	d.w.Maker.Pay("dollars", testbed.NeedsApproval, func(p *pb.Payment) {
		p.Account, p.Amount.Currency, p.Beneficiary = "usd", "USD", &pb.Beneficiary{Name: "Bo Inc", RoutingNumber: "021000021", AccountNumber: "12345678"}
	})
	for _, id := range []string{"warned", "large", "overtaken", "dollars"} {
		d.w.Maker.AwaitWait(id, approval)
	}
	d.openAs("Approver", d.w.ConsoleURL+"/queues/inbox")
	testbed.Eventually(t, "the inbox has all four", func() bool { return d.Eval("document.querySelectorAll('[name=process]').length") == "4" })
	d.Eval("document.querySelectorAll('[name=process]').forEach(e => e.click())")
	d.Press("Review the ticked")
	for _, want := range []string{"alice", "Invoice 7", "new bank details", "A second approver must follow", "61,203.50 EUR in 3 payments", "100.00 USD in 1 payment", "Up to 50"} {
		assert.Contains(t, d.Text(), want)
	}
	d.Look("several")

	d.w.Approver.Decide("overtaken", approval, reject)
	again := d.Eval("document.querySelector('#several').getAttribute('action')")
	form := url.Values{"decisionId": {d.Eval("document.querySelector('[name=decisionId]').value")}, "verdict": {approve.String()}, "comment": {"Friday's run"}}
	d.Fill("Comment", "Friday's run")
	d.Press("Approve 4 payments")
	d.See("took effect on 3 of 4 payments")
	d.See("it waits for a second approver")
	d.See("bob decided first")
	d.Look("several-result")
	d.Back()
	d.See("There is nothing to decide here")

	approver := d.w.VisitAs("demo-approver")
	_, page := approver.Send(again, form)
	assert.Contains(t, page, "took effect on 3 of 4 payments")
	large := d.w.Maker.AwaitWait("large", approval)
	require.Len(t, large.GetDecisions(), 1, "sent twice, it counts once")
	assert.Equal(t, "Friday's run", large.GetDecisions()[0].GetComment())
	d.w.Maker.AwaitEnd("warned", process.Completed)
	d.w.Maker.AwaitEnd("dollars", process.Completed)

	second := d.w.VisitAs("demo-approver-2")
	_, page = second.Send("/decide?process=demo/"+large.GetReference()+"/9", form)
	assert.Contains(t, page, "took effect on 0 of 1 payment", "that is not the wait that is open")
	tooMany := url.Values{}
	for i := range 51 {
		tooMany.Add("process", fmt.Sprintf("demo/p%d/1", i))
	}
	_, page = second.Send("/decide?"+tooMany.Encode(), nil)
	assert.Contains(t, page, "At most 50 payments")
	assert.Contains(t, second.Get("/decide?process=demo/none/1"), "There is no such payment")
}

func (d deciding) rowsPageBothWays(t *testing.T) {
	t.Helper()
	d.w.Maker.StartBatch("payroll", testbed.Payroll(1, 101), func(b *pb.Batch) { b.RequireApproval = true })
	d.w.Maker.AwaitWait("payroll", approval)
	d.Open(d.w.PageOf("payroll"))
	for _, step := range [][2]string{{"Next page", "· e51 ·"}, {"Next page", "· e101 ·"}, {"Previous page", "· e51 ·"}, {"Previous page", "· e1 ·"}} {
		d.Press(step[0])
		assert.Contains(t, d.Eval("document.querySelector('#items tbody tr').innerText"), step[1])
	}
}

func (d deciding) aCommentOutlastsBackWithNoScript(t *testing.T) {
	t.Helper()
	s := d.w.Maker.AwaitWait("payroll", approval)
	path, approver := "/processes/demo/"+s.GetReference(), d.w.VisitAs("demo-approver")
	form := url.Values{"decisionId": {"once"}, "waitId": {s.GetWait().GetId()}, "verdict": {reject.String()}, "comment": {"Last month again"}}
	approver.Send(path, form)
	assert.Contains(t, approver.Get(path+"/confirm?decision=once"), "Confirm your decision")
	assert.Contains(t, approver.Get(path), "Last month again</textarea>")

	var long string
	for len(long) < 3500 {
		long += rand.Text()
	}
	form.Set("comment", long)
	_, page := approver.Send(path, form)
	assert.Contains(t, page, long, "what no cookie holds is answered at once")
	form.Set("step", "confirmed")
	for range 2 {
		code, _ := approver.Send(path, form)
		assert.Equal(t, http.StatusOK, code)
	}
	assert.Len(t, d.w.Maker.AwaitEnd("payroll", process.Rejected(pb.Reason_REASON_APPROVAL_REJECTED)).GetDecisions(), 1)

	form.Set("decisionId", "late")
	form.Set("comment", "Too late")
	code, page := approver.Send(path, form)
	assert.Equal(t, http.StatusConflict, code)
	assert.Contains(t, page, "This was not sent: <b>Too late</b>")
}
