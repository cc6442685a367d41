package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

// formUser is a browser at the forms that start a process.
type formUser struct {
	*testbed.Browser
	t *testing.T
}

func (b formUser) textAround(label string) string {
	return b.Eval(testbed.Labelled(label) + ".parentElement.innerText")
}

func (b formUser) choose(name, content string) {
	b.Do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{testbed.PutFile(b.t, b.t.TempDir(), name, content)}))
}

func TestConsoleSendsOnlyThePaymentThatWasReviewed(t *testing.T) {
	w := testbed.Up(t)
	b := formUser{w.BrowseAs("Maker"), t}
	b.Open(w.ConsoleURL + "/new/payment?payment.account=usd")
	assert.Contains(t, b.textAround("Amount"), "USD")
	b.Fill("From account", "eur")
	b.Eval(testbed.Labelled("From account") + ".dispatchEvent(new Event('change'))")
	assert.Contains(t, b.textAround("Amount"), "EUR")
	assert.NotContains(t, b.Text(), "Sort code", "what is rare is folded away")
	b.Look("payment-form")

	b.Fill("Amount", "1,250", "Beneficiary name", "Ada Tiles GmbH", "IBAN", "DE89370400440532013000", "BIC", "nonsense!", "Town", "Köln", "Country", "DE",
		"Memo", "Invoice 1042", "Creditor's reference", "RF18539007547034", "Purpose", "SUPP", "Scheme", "sepa", "Key 2", "invoice", "Value 2", "1042")
	b.Enter("Amount")
	assert.Contains(t, b.textAround("Amount"), "may mean 1250.00 or 1.25")
	assert.Equal(t, "true", b.Eval(testbed.Labelled("BIC")+".checkVisibility() && "+testbed.Labelled("BIC")+".ariaInvalid"))
	b.Look("payment-refused")
	b.Fill("BIC", "COBADEFFXXX")
	for _, typed := range []string{"1,250.00", "1 250,00", "1'250.00"} {
		b.Fill("Amount", typed)
		b.Press("Review")
		b.See("1,250.00 EUR to Ada Tiles GmbH")
		b.Press("Go back")
		assert.Equal(t, typed, b.Value("Amount"))
	}
	b.Fill("Amount", "125,50")
	b.Enter("Amount")
	b.Reload()
	for _, fact := range []string{"125.50 EUR to Ada Tiles GmbH", "eur · ", "DE89370400440532013000", "The earliest day", "invoice=1042", "leaves at once", "may still need approval"} {
		assert.Contains(t, b.Text(), fact)
	}
	assert.Regexp(t, `^\?id=pay-\w+&review=on$`, b.Eval("location.search"))
	b.Look("payment-review")
	b.Back()
	assert.Equal(t, "125,50", b.Value("Amount"))
	assert.Equal(t, "Köln", b.Value("Town"))
	assert.Empty(t, w.Maker.List(&pb.ListRequest{}))

	b.Fill("Amount", "12.500,00")
	b.Press("Review")
	b.Press("Send payment")
	assert.Contains(t, b.textAround("Memo"), "SEPA carries only one", "what only the server knows comes back to its field")
	b.Fill("Memo", "")
	b.Press("Review")
	b.See("An approver must approve it first")
	b.Press("Send payment")
	b.See("Waiting for approval")
	b.Back()
	b.See("sent already")
	assert.NotContains(t, b.Text(), "You typed this")
	b.Look("payment-sent")
	b.Back()
	b.See("sent already")
	assert.NotContains(t, b.Text(), "You typed this")
	id := w.Maker.AwaitAll(pb.Kind_KIND_PAYMENT, 1)[0]

	b.Open(w.ConsoleURL + "/new/payment?from=" + id)
	b.See("has not ended")
	w.Approver.Decide(id, approval, process.Reject)
	first := w.Maker.Await(id, "ended", process.Ended)
	assert.Equal(t, "12500.00", first.GetPayment().GetAmount().GetValue())
	assert.Equal(t, "COBADEFFXXX", first.GetPayment().GetBeneficiary().GetBic())
	assert.Equal(t, map[string]string{"invoice": "1042"}, first.GetMetadata())
	b.Open(w.ConsoleURL + "/new/payment?from=" + id)
	b.See("Filled in from " + id)
	assert.Equal(t, "sepa", b.Value("Scheme"))
	b.Press("Review")
	b.Press("Send payment")
	second := w.Maker.Status(w.Maker.AwaitAll(pb.Kind_KIND_PAYMENT, 2)[1])
	require.NotEqual(t, id, second.GetId())
	assert.True(t, process.SameRequest(first, second), "%v", second)

	w.Analyst.Start(testbed.CaseOf("freeze", &pb.Case{Title: "Unusual", Account: "usd"}))
	w.Analyst.AwaitWait("freeze", pb.Wait_WAIT_COMPLIANCE)
	w.Analyst.Decide("freeze", pb.Wait_WAIT_COMPLIANCE, process.Reject)
	w.Analyst.Await("freeze", "ended", process.Ended)
	b.Open(w.ConsoleURL + "/new/payment")
	assert.Contains(t, b.textAround("From account"), "usd (frozen)")
	b.Fill("From account", "usd", "Amount", "301", "Beneficiary name", "Bo", "Routing number", "021000021", "Account number", "123456789", "US account type", "savings")
	b.Press("Review")
	b.See("301.00 USD to Bo")
	b.See("Account usd is frozen")
}

func TestConsoleFormsHaveAFieldForEachThing(t *testing.T) {
	w := testbed.Up(t)
	b := formUser{w.BrowseAs("Maker"), t}
	b.Open(w.ConsoleURL + "/new/onboarding")
	b.Fill("Account id", "chf", "Currency", "CHF", "Holder name", "Acme Ltd", "Country", "GB", "Owner 1 name", "Siemens, AG")
	b.Press("More owners")
	b.Fill("Owner 4 name", "Ann Lee", "Owner 4 country", "Russia", "Owner 4 birth date", "1962")
	b.Enter("Owner 4 name")
	assert.Contains(t, b.textAround("Owner 4 country"), "Russia")
	b.Look("owners")
	b.Fill("Owner 4 country", "GB")
	b.Press("Review")
	b.Back()
	b.Press("Review")
	b.Press("Start onboarding")
	var owners [][]string
	for _, o := range w.Maker.Status(w.Maker.AwaitAll(pb.Kind_KIND_ONBOARDING, 1)[0]).GetOnboarding().GetOwners() {
		owners = append(owners, []string{o.GetName(), o.GetCountry(), o.GetBirthDate()})
	}
	assert.Equal(t, [][]string{{"Siemens, AG", "", ""}, {"Ann Lee", "GB", "1962"}}, owners)

	b.Open(w.ConsoleURL + "/new/batch")
	b.choose("rows.csv", "name,iban,amount\nAda,DE89370400440532013000,1250.00\n")
	b.Fill("From account", "eur", "Expected total", "1.250")
	b.Press("Review")
	b.See("rows.csv is uploaded")
	b.Fill("Expected total", "1.250,00")
	b.Press("Review")
	b.See("The rows of rows.csv, in EUR")
	b.Press("Start batch")
	w.Maker.AwaitEnd(w.Maker.AwaitAll(pb.Kind_KIND_BATCH, 1)[0], process.Completed)

	b.Press("Operator")
	b.Open(w.ConsoleURL + "/new/limits")
	b.Fill("Organisation", "demo", "Currency", "eur", "Approval from", "2.000,00", "Daily, in all", "none")
	b.Press("Review")
	b.See("2,000.00 EUR")
	b.See("until a second operator approves")
	b.Press("Ask for the change")
	b.See("Waiting for approval")

	b.Open(w.ConsoleURL + "/new/correction")
	b.Fill("Title", "Bank fee", "From account", "platform/capital-eur", "To account", "platform/suspense-eur", "Amount", "0,01", "Currency", "EUR")
	b.Enter("Amount")
	b.See("0.01 EUR from platform/capital-eur to platform/suspense-eur")
	b.See("Check this before you send it")

	b.Open(w.ConsoleURL + "/new/reconciliation")
	b.choose("march.csv", "Wann;Wieviel;Text\n2026-03-01;-1.234;Geb\xfchr\n")
	b.Fill("Encoding", "klingon")
	b.Press("Reconcile")
	b.See(`“Encoding”: "klingon" is not a known encoding`)
	b.Fill("Encoding", "")
	b.Press("Reconcile")
	platform := w.Operator.In("platform")
	unread := platform.Await(platform.AwaitAll(pb.Kind_KIND_RECONCILIATION, 1)[0], "ended", process.Ended)
	require.NotEmpty(t, unread.GetReconciliation().GetProblem())
	b.Open(w.ConsoleURL + "/new/reconciliation?from=" + unread.GetId())
	b.See("march.csv is uploaded")
	b.Fill("Encoding", "windows-1252", "Decimal mark", ",", "Currency", "EUR", "Bank account", "DE02120300000000202051", "Our account 1", "DE02120300000000202051",
		"Meaning 1", "date", "Heading 1", "Wann", "Meaning 2", "amount", "Heading 2", "Wieviel")
	b.Press("More columns")
	b.Look("statement-form")
	b.Press("Reconcile")
	b.See("-1,234.00")
	b.See("Gebühr")
}
