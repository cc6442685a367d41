package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestConsoleTakesAPaymentThroughEveryRole(t *testing.T) {
	w := testbed.Up(t)
	b := testbed.NewBrowser(t, w.ConsoleURL)
	b.Look("sign-in")
	b.Press("Maker")
	b.Press("New payment")
	b.Fill("From account", "eur", "Amount", "25000.005", "Beneficiary name", "Sanctioned Trading Ltd", "IBAN", "DE89370400440532013000", "Memo", "Invoice 1042")
	b.Press("Review")
	assert.Contains(t, b.Eval(testbed.Labelled("Amount")+".parentElement.innerText"), "too many decimals")
	assert.Equal(t, "Invoice 1042", b.Eval(testbed.Labelled("Memo")+".value"))
	b.Look("form")
	b.Fill("Amount", "25000")
	b.Press("Review")
	b.Press("Send payment")
	b.See("An approver other than demo-maker")
	assert.Equal(t, "undefined", b.Eval(testbed.ByText("button", "Approve")))

	const payment = "25,000.00 EUR to Sanctioned Trading Ltd"
	b.Press("Approver")
	b.Press("Inbox")
	b.Press(payment)
	b.Fill("Comment", "Matches the order")
	b.Press("Approve")
	b.Look("confirm")
	id := w.Maker.AwaitAll(pb.Kind_KIND_PAYMENT, 1)[0]
	assert.Empty(t, w.Maker.Status(id).GetDecisions(), "nothing is decided before it is confirmed")
	b.Press("Confirm")
	b.See("Waiting for compliance")
	assert.NotContains(t, b.Text(), "Screening hits")

	b.Press("Compliance")
	b.Press("Compliance queue")
	b.See("Listed as")
	b.Look("queue")
	b.Press(payment)
	b.Look("process")
	b.Confirm("Approve")
	b.See("Paid to Sanctioned Trading Ltd")
	w.Maker.AssertBalance("eur", "975000.00", "0.00")
	b.Press("eur")
	b.See("975,000.00 EUR")
	b.Look("account")
}

func TestConsoleResolvesAFailureAndFollowsChanges(t *testing.T) {
	w := testbed.Up(t)
	w.Maker.Pay("wrong", testbed.Memo("sandbox:wrong-amount"))
	w.Maker.AwaitFailure("wrong", pb.Reason_REASON_SETTLEMENT_MISMATCH)
	b := w.BrowseAs("Operator")
	b.Press("Failed")
	b.Press("100.00 EUR to Ada Tiles GmbH")
	b.See("the bank moved 100.01 EUR")
	assert.NotContains(t, b.Text(), "Reject", "the money is known to have left")
	b.Fill("Comment", "The bank confirms it")
	b.Confirm("Approve: the money left")
	b.See("Paid to Ada Tiles GmbH")
	w.AssertPaid()

	const markup = `<img src=x><b id=planted>Ada</b>`
	w.Maker.Pay("live", testbed.NeedsApproval, testbed.Memo(markup+" sandbox:silent"), func(p *pb.Payment) { p.Beneficiary.Name = markup })
	w.Maker.AwaitWait("live", approval)
	b.Press("Overview")
	b.See("100.00 EUR to " + markup)
	b.Look("overview")
	b.Open(w.ConsoleURL + "/search?q=live")
	b.See(markup + " sandbox:silent")
	assert.Equal(t, "null", b.Eval("document.querySelector('#planted, main img')"))

	b.Press("Maker")
	b.Fill("Comment", "half a thought")
	w.Approver.Decide("live", approval, approve)
	b.See("Waiting for settlement")
	assert.Equal(t, "half a thought", b.Eval("document.querySelector('textarea').value"))

	w.Maker.Pay("refused", testbed.NeedsApproval)
	b.Open(w.PageOf("refused"))
	w.Approver.Decide(w.Maker.AwaitWait("refused", approval).GetId(), approval, reject)
	b.See("Released, and available")
	assert.Equal(t, "Approval: stopped", b.Eval("document.querySelector('.flow .stopped').textContent"))

	b.Press("Inbox")
	b.See("Nothing is waiting for you")
	w.Up.Signal(syscall.SIGTERM)
	b.See("this page may be out of date")
}

func TestConsoleRunsTheBackOffice(t *testing.T) {
	w := testbed.Up(t)
	lost := w.PayIn("typo", "euro", "Ann Lee")
	b := w.BrowseAs("Operator")
	b.Press("Failed")
	b.Press("100.00 EUR from Ann Lee")
	b.Fill("Account to credit", "demo/eur", "Comment", "The sender meant eur")
	b.Confirm("Credit the account")
	w.Operator.AwaitEnd(lost, process.Completed)

	b.Press("Cases")
	b.Press("Propose a correction")
	b.Fill("Title", "Fee", "From account", "demo/eur", "To account", "platform/suspense-eur", "Amount", "40", "Currency", "EUR")
	b.Press("Review")
	b.Press("Propose correction")
	b.See("An operator other than demo-operator")
	b.Press("Second operator")
	b.Fill("Comment", "Checked the fee")
	b.Confirm("Approve correction")
	b.See("40.00 EUR moved to platform/suspense-eur")
	w.Maker.AssertBalance("eur", "1000060.00", "0.00")

	file := filepath.Join(t.TempDir(), "march.xml")
	require.NoError(t, os.WriteFile(file, []byte(testbed.CamtHead+testbed.CamtEntry("-7.00", "BANK-FEE")+testbed.CamtTail), 0o600))
	b.Press("Reconciliations")
	b.Press("Upload a statement")
	b.Do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{file}))
	b.Press("Reconcile")
	b.See("Bank only")
	b.Look("breaks")
	b.Fill("Comment", "A bank fee")
	require.Equal(t, "true", b.Eval("("+testbed.Labelled("Resolve every open break, ticked or not")+").checked = true"))
	b.Confirm("Resolve breaks")
	b.See("No break is open")

	b.Press("Watcher runs")
	b.Press("Run the watcher")
	b.Press("Start run")
	b.See("Finding")
	b.See("Transcript")
	b.Look("watcher")

	b.Press("Compliance")
	b.Press("Cases")
	b.Press("Open a case")
	b.Fill("Title", "Unusual pattern", "Organisation", "demo", "Account id", "eur")
	b.Press("Open case")
	b.See("Waiting for compliance")
	b.Fill("Comment", "Asked the customer")
	b.Press("Add note")
	b.See("Asked the customer")
	b.Confirm("Freeze the account")
	b.See("Closed: account frozen")

	b.Press("Maker")
	b.Press("Open an account")
	b.Fill("Account id", "gbp", "Currency", "GBP", "Holder name", "Sanctioned Trading Ltd", "Country", "GB", "Owner 1 name", "Ann Lee", "Owner 1 country", "GB")
	b.Press("Review")
	b.Press("Start onboarding")
	b.See("Waiting for compliance")
	b.Press("Compliance")
	b.Fill("Question", "Who owns you?")
	b.Press("Ask the applicant")
	b.Press("Maker")
	b.Fill("Answer", "Ann Lee alone")
	b.Press("Send answer")
	b.See("Information: answered")
}
