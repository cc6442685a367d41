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
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestConsoleTakesAPaymentThroughEveryRole(t *testing.T) {
	w := up(t)
	b := newBrowser(t, w.ConsoleURL)
	b.look("sign-in")
	b.press("Maker")
	b.press("New payment")
	b.fill("From account", "eur", "Amount", "25000.005", "Beneficiary name", "Sanctioned Trading Ltd", "IBAN", "DE89370400440532013000", "Memo", "Invoice 1042")
	b.press("Send payment")
	assert.Contains(t, b.eval(labelled("Amount")+".parentElement.innerText"), "too many decimals")
	assert.Equal(t, "Invoice 1042", b.eval(labelled("Memo")+".value"))
	b.look("form")
	b.fill("Amount", "25000")
	b.press("Send payment")
	b.see("An approver other than demo-maker")
	assert.Equal(t, "undefined", b.eval(byText("button", "Approve")))

	const payment = "25,000.00 EUR to Sanctioned Trading Ltd"
	b.press("Approver")
	b.press("Inbox")
	b.press(payment)
	b.fill("Comment", "Matches the order")
	b.press("Approve")
	b.look("confirm")
	id := w.maker.awaitAll(pb.Kind_KIND_PAYMENT, 1)[0]
	assert.Empty(t, w.maker.status(id).GetDecisions(), "nothing is decided before it is confirmed")
	b.press("Confirm")
	b.see("Waiting for compliance")
	assert.NotContains(t, b.text(), "Screening hits")

	b.press("Compliance")
	b.press("Compliance queue")
	b.see("Listed as")
	b.look("queue")
	b.press(payment)
	b.look("process")
	b.confirm("Approve")
	b.see("Paid to Sanctioned Trading Ltd")
	w.maker.assertBalance("eur", "975000.00", "0.00")
	b.press("eur")
	b.see("975,000.00 EUR")
	b.look("account")
}

func TestConsoleResolvesAFailureAndFollowsChanges(t *testing.T) {
	w := up(t)
	w.maker.pay("wrong", memo("sandbox:wrong-amount"))
	w.maker.awaitFailure("wrong", pb.Reason_REASON_SETTLEMENT_MISMATCH)
	b := w.browseAs("Operator")
	b.press("Failed")
	b.press("100.00 EUR to Ada Tiles GmbH")
	b.see("the bank moved 100.01 EUR")
	assert.NotContains(t, b.text(), "Reject", "the money is known to have left")
	b.fill("Comment", "The bank confirms it")
	b.confirm("Approve: the money left")
	b.see("Paid to Ada Tiles GmbH")
	w.assertPaid()

	const markup = `<img src=x><b id=planted>Ada</b>`
	w.maker.pay("live", needsApproval, memo(markup+" sandbox:silent"), func(p *pb.Payment) { p.Beneficiary.Name = markup })
	w.maker.awaitWait("live", approval)
	b.press("Overview")
	b.see("100.00 EUR to " + markup)
	b.look("overview")
	b.open(w.ConsoleURL + "/search?q=live")
	b.see(markup + " sandbox:silent")
	assert.Equal(t, "null", b.eval("document.querySelector('#planted, main img')"))

	b.press("Maker")
	b.fill("Comment", "half a thought")
	w.approver.decide("live", approval, approve)
	b.see("Waiting for settlement")
	assert.Equal(t, "half a thought", b.eval("document.querySelector('textarea').value"))

	w.maker.pay("refused", needsApproval)
	b.open(w.pageOf("refused"))
	w.approver.decide(w.maker.awaitWait("refused", approval).GetId(), approval, reject)
	b.see("Released, and available")
	assert.Equal(t, "Approval: stopped", b.eval("document.querySelector('.flow .stopped').textContent"))

	b.press("Inbox")
	b.see("Nothing is waiting for you")
	w.up.signal(syscall.SIGTERM)
	b.see("this page may be out of date")
}

func TestConsoleRunsTheBackOffice(t *testing.T) {
	w := up(t)
	lost := w.payIn("typo", "euro", "Ann Lee")
	b := w.browseAs("Operator")
	b.press("Failed")
	b.press("100.00 EUR from Ann Lee")
	b.fill("Account to credit", "demo/eur", "Comment", "The sender meant eur")
	b.confirm("Credit the account")
	w.operator.awaitEnd(lost, process.Completed)

	b.press("Cases")
	b.press("Propose a correction")
	b.fill("Title", "Fee", "From account", "demo/eur", "To account", "platform/suspense-eur", "Amount", "40", "Currency", "EUR")
	b.press("Propose correction")
	b.see("An operator other than demo-operator")
	b.press("Second operator")
	b.fill("Comment", "Checked the fee")
	b.confirm("Approve correction")
	b.see("40.00 EUR moved to platform/suspense-eur")
	w.maker.assertBalance("eur", "1000060.00", "0.00")

	file := filepath.Join(t.TempDir(), "march.xml")
	require.NoError(t, os.WriteFile(file, []byte(camtHead+entry("-7.00", "BANK-FEE")+camtTail), 0o600))
	b.press("Reconciliations")
	b.press("Upload a statement")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{file}))
	b.press("Reconcile")
	b.see("Bank only")
	b.look("breaks")
	b.fill("Comment", "A bank fee")
	b.confirm("Resolve breaks")
	b.see("No break is open")

	b.press("Watcher runs")
	b.press("Run the watcher")
	b.press("Start run")
	b.see("Finding")
	b.see("Transcript")
	b.look("watcher")

	b.press("Compliance")
	b.press("Cases")
	b.press("Open a case")
	b.fill("Title", "Unusual pattern", "Organisation", "demo", "Account id", "eur")
	b.press("Open case")
	b.see("Waiting for compliance")
	b.fill("Comment", "Asked the customer")
	b.press("Add note")
	b.see("Asked the customer")
	b.confirm("Freeze the account")
	b.see("Rejected: account frozen")

	b.press("Maker")
	b.see("Not found")
	b.press("Open an account")
	b.fill("Account id", "gbp", "Currency", "GBP", "Holder name", "Sanctioned Trading Ltd", "Country", "GB", "Owners", "Ann Lee, GB")
	b.press("Start onboarding")
	b.see("Waiting for compliance")
	b.press("Compliance")
	b.fill("Question", "Who owns you?")
	b.press("Ask the applicant")
	b.press("Maker")
	b.fill("Answer", "Ann Lee alone")
	b.press("Send answer")
	b.see("Information: answered")
}
