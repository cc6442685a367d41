package e2e

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

// listed is the ids of the processes in a page's list.
func listed(b *testbed.Browser) []string {
	return strings.Fields(b.Eval(`[...document.querySelectorAll("#list .lead > small:first-of-type")].map(e => e.textContent.split(" · ")[1]).join(" ")`))
}

func tickedBoxes(b *testbed.Browser) string {
	return b.Eval(`[...document.querySelectorAll("#list input")].map(e => +e.checked).join("")`)
}

// downloadBy gets the file that a button of a form leads to.
func downloadBy(b *testbed.Browser, v *testbed.Visitor, button string) string {
	return v.Get(b.Eval(`(e => e.getAttribute("formaction") + "?" + new URLSearchParams(new FormData(e.form)))(` + testbed.ByText("button", button) + ")"))
}

func noteBeside(b *testbed.Browser, label string) string {
	return b.Eval(testbed.Labelled(label) + ".parentElement.querySelector('.error')?.textContent")
}

func TestConsoleListsSearchesAndExports(t *testing.T) {
	w := testbed.Up(t)
	today := time.Now().UTC()
	w.Maker.Start(&pb.StartRequest{Id: "tiles", Metadata: map[string]string{"invoice": "A=1"}, Process: &pb.StartRequest_Payment{
		Payment: testbed.Payment(testbed.Amount("1250"), testbed.Memo("Blue tiles"), testbed.NeedsApproval),
	}})
	w.Maker.AwaitWait("tiles", approval)
	twin := w.Maker.Pay("twin", testbed.Amount("1250"), testbed.Memo("Blue tiles"), testbed.NeedsApproval)
	w.Maker.AwaitWait("twin", approval)

	b := w.BrowseAs("Approver")
	b.Press("Inbox")
	assert.Equal(t, []string{"tiles", "twin"}, listed(b))
	for _, text := range []string{"by alice", "Blue tiles", "has the same payee, amount and memo", twin.GetStartedAt().AsTime().Format("2 Jan 2006")} {
		b.See(text)
	}
	b.Eval(`document.querySelector("#list input").click()`)
	b.Press("Tick none")
	assert.Equal(t, "00", tickedBoxes(b))
	b.Press("Tick all on this page")
	b.Look("inbox")
	b.Eval(`document.querySelector("#list input").click()`)
	w.Maker.Pay("rent", testbed.Memo("March rent"), testbed.NeedsApproval)
	b.See("March rent")
	assert.Equal(t, "010", tickedBoxes(b), "a refresh keeps the ticks, and adds none")
	b.Press("Review the ticked")
	assert.Equal(t, "/decide?process="+url.QueryEscape("demo/"+twin.GetReference()+"/1"), b.Eval("location.pathname + location.search"))

	b.Press("All activity")
	b.Fill("Words", "half typed")
	w.Maker.Pay("late", testbed.Memo("Came late"))
	b.See("Came late")
	assert.Equal(t, "half typed", b.Value("Words"))
	for _, c := range []struct {
		filters []string
		want    string
	}{
		{[]string{"Words", "BLUE til", "Account id", "eur"}, "twin tiles"},
		{[]string{"Account id", "usd"}, ""},
		{[]string{"Max amount", "125,50"}, "late rent"},
		{[]string{"Last day", today.AddDate(0, 0, -1).Format(time.DateOnly)}, ""},
		{[]string{"Min amount", "1.250,00", "Metadata", "invoice=A=1", "First day", today.Format(time.DateOnly), "Last day", time.Now().UTC().Format(time.DateOnly)}, "tiles"},
	} {
		b.Press("Clear")
		b.Fill(c.filters...)
		b.Press("Filter")
		assert.Equal(t, c.want, strings.Join(listed(b), " "), c.filters)
	}
	b.Look("activity")
	for _, button := range []string{"Export payments CSV", "Export audit CSV"} {
		file := downloadBy(b, w.VisitAs("demo-approver"), button)
		assert.Contains(t, file, "Blue tiles")
		assert.NotContains(t, file, "twin")
	}

	b.Fill("Last day", "soon", "Metadata", "invoice")
	b.Press("Export payments CSV")
	assert.Contains(t, noteBeside(b, "Last day"), "not a day")
	assert.Contains(t, noteBeside(b, "Metadata"), "a key and its value")
	b.Fill("Last day", "", "Metadata", "", "Max amount", "5")
	b.Press("Filter")
	assert.Equal(t, "Is less than min amount.", noteBeside(b, "Max amount"))
	assert.Equal(t, "1.250,00", b.Value("Min amount"))
	b.Look("activity-refused")

	b.Press("Auditor")
	for words, want := range map[string]string{"twin": twin.GetReference(), "demo/twin": twin.GetReference(), twin.GetReference(): twin.GetReference(), "march": "March rent"} {
		b.Open(w.ConsoleURL + "/search?q=" + words)
		b.See(want)
	}

	for i := range 48 {
		w.Maker.Pay(fmt.Sprint("p", i), testbed.NeedsApproval, testbed.Amount("1"))
	}
	b.Open(w.ConsoleURL + "/processes?text=ada")
	first := listed(b)
	b.Press("Next page")
	assert.Equal(t, []string{"demo/twin", "demo/tiles"}, listed(b))
	b.Press("Previous page")
	assert.Equal(t, first, listed(b))
	assert.Equal(t, "ada", b.Value("Words"))
}

func TestConsoleShowsAccountsToWhomTheyConcern(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "accounts: [{org: other, id: main, currency: EUR, opening: 500, holder: Other Holdings}]"))
	zed := w.User("zed", "other", process.Maker).In("other")
	zed.Pay("tiles", testbed.Memo("Blue tiles"), func(p *pb.Payment) { p.Account = "main" })
	zed.AwaitEnd("tiles", process.Completed)
	analyst := w.Analyst.In("other")
	analyst.Start(testbed.CaseOf("odd", &pb.Case{Account: "main"}))
	analyst.Resolve(analyst.AwaitWait("odd", compliance), reject)
	analyst.Await("odd", "it ends", process.Ended)

	w.Operator.AwaitWait(w.PayIn("typo", "euro", "Ann Lee"), resolution)

	b := w.BrowseAs("Compliance")
	b.Press("Cases")
	b.See("Many small payments")
	b.Press("Waiting, oldest first")
	b.See("Nothing is waiting.")
	b.Press("Accounts")
	b.See("suspense-eur")
	b.Look("orgs")
	b.Press("other")
	b.See("400.00 EUR")
	page := w.ConsoleURL + "/accounts/other/main"
	b.Open(page)
	b.See("Organisation other · Holder Other Holdings")
	b.See("Blue tiles")
	b.Look("account-frozen")
	for button, want := range map[string]string{"Statement as CSV": "Blue tiles,Ada Tiles GmbH,-100.00", "Statement as camt.053": "<Ustrd>Blue tiles</Ustrd>"} {
		b.Fill("First day", "2020-01-01", "Last day", "")
		assert.Contains(t, downloadBy(b, w.VisitAs("demo-compliance"), button), want)
		b.Fill("Last day", "2020-12-31")
		assert.NotContains(t, downloadBy(b, w.VisitAs("demo-compliance"), button), "Blue tiles")
	}
	b.Press("Show entries")
	b.See("There are no entries to show.")
	b.Fill("First day", "2999-01-01", "Last day", "")
	b.Press("Statement as CSV")
	assert.Contains(t, noteBeside(b, "First day"), "after the last day")

	b.Press("case odd")
	b.See("Many small payments")
	b.Open(page)
	b.Press("Unfreeze")
	assert.Equal(t, "other main true", b.Eval(`["org", "case.account"].map(id => document.getElementById(id).value).join(" ") + " " + document.getElementById("case.unfreeze").checked`))
	b.Open(page)
	b.Press("Ada Tiles GmbH")
	b.See("Paid to Ada Tiles GmbH")

	b.Open(page)
	b.Press("Viewer")
	b.See("1,000,000.00 EUR")
	assert.NotContains(t, b.Text(), "Other Holdings")

	signInWith := func(u *testbed.User) {
		b.Press("Sign out")
		b.Eval(fmt.Sprintf(`(window.left = true, fetch("/sign-in", {method: "POST", body: new URLSearchParams({token: %q})}).then(() => location = "/"))`, u.Token))
		b.Press("Accounts")
	}
	signInWith(zed)
	b.See("400.00 EUR")
	b.Open(page)
	b.See("This account is frozen")
	assert.NotRegexp(t, `Unfreeze|odd|case`, b.Eval("document.querySelector('main').innerHTML"))
	b.Press("Ada Tiles GmbH")
	b.See("Paid to Ada Tiles GmbH")
	signInWith(w.User("nia", "newcomer", process.Maker))
	b.See("There are no accounts here yet.")
}
