package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/platform/auth"
	"github.com/sluice-gateway/sluice/internal/process"
)

// endSignIn signs the browser in, behind its page, with a token that is about to expire, and waits until it has.
func endSignIn(w *testbed.World, b *testbed.Browser, subject string, role process.Role) {
	w.T.Helper()
	config, err := w.Dir.Config()
	require.NoError(w.T, err)
	landsOn := func(path, options string) string {
		return b.Eval(fmt.Sprintf(`(x => (x.open(...%s), x.send(%s), x.status + " " + new URL(x.responseURL).pathname))(new XMLHttpRequest())`, path, options))
	}
	testbed.Eventually(w.T, "a short token is taken", func() bool {
		token, err := auth.Secret(config.Auth.Secret).Mint(process.DemoCaller(subject, "demo", role), 1500*time.Millisecond)
		require.NoError(w.T, err)
		return strings.HasPrefix(landsOn(`["POST", "/sign-in", false]`, fmt.Sprintf("new URLSearchParams({token: %q})", token)), "200")
	})
	testbed.Eventually(w.T, "the sign-in has ended", func() bool { return landsOn(`["GET", "/accounts", false]`, "") == "200 /sign-in" })
}

func TestConsoleLosesNothingThatWasTyped(t *testing.T) {
	w := testbed.Up(t)
	b := w.BrowseAs("Maker")
	b.Press("New payment")
	b.Fill("From account", "usd", "Amount", "5", "Beneficiary name", "Ada Tiles GmbH", "IBAN", "DE89370400440532013000")
	b.Type("Memo", "Invoice 7")
	b.Reload()
	assert.Equal(t, []string{"usd", "Invoice 7"}, []string{b.Value("From account"), b.Value("Memo")})
	b.Fill("From account", "eur")
	b.Press("Accounts")
	b.Back()
	assert.Equal(t, []string{"eur", "Invoice 7"}, []string{b.Value("From account"), b.Value("Memo")})

	endSignIn(w, b, "demo-maker", process.Maker)
	b.Enter("Memo")
	b.See("what you typed comes back")
	b.Look("sign-in-again")
	b.Press("Maker")
	b.See("so this was not sent")
	b.Look("resumed")
	assert.Equal(t, "Invoice 7", b.Value("Memo"))
	assert.Empty(t, w.Maker.List(&pb.ListRequest{}), "nothing is sent by itself")
	b.Press("Review")
	endSignIn(w, b, "demo-maker", process.Maker)
	b.Press("Send payment")
	b.Press("Maker")
	b.See("5.00 EUR to Ada Tiles GmbH")
	b.Press("Send payment")
	b.See("Paid to Ada Tiles GmbH")
	for range 2 {
		b.Back()
		assert.NotContains(t, b.Eval(`[...document.querySelectorAll("input, textarea")].map(e => e.value)`), "Invoice 7", "what was sent does not come back")
	}

	b.Open(w.ConsoleURL + "/new/batch")
	b.Fill("From account", "usd")
	b.Do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{testbed.PutFile(t, t.TempDir(), "may.csv", string(testbed.Payroll(1, 5000)))}))
	endSignIn(w, b, "demo-maker", process.Maker)
	b.Press(b.Eval(`document.querySelector("main .primary").textContent`))
	// As if there were no script.
	b.Eval("sessionStorage.clear()")
	b.Press("Maker")
	b.See("choose any file again")
	assert.Equal(t, "usd", b.Value("From account"))

	w.Maker.Pay("p", testbed.Amount("100000"))
	w.Maker.AwaitWait("p", approval)
	b.Press("Approver")
	b.Open(w.PageOf("p"))
	b.Type("Comment", "Matches the order")
	b.Press("Approve")
	b.Back()
	assert.Equal(t, "Matches the order", b.Value("Comment"))
	b.Press("Second approver")
	assert.Empty(t, b.Value("Comment"))
	b.Back()
	assert.Empty(t, b.Value("Comment"), "it is not shown to another user")
	b.Press("Approver")
	b.Fill("Comment", "Checked twice")

	endSignIn(w, b, "demo-approver", process.Approver)
	w.Approver.Decide("p", approval, approve)
	b.See("Your sign-in has ended")
	b.Look("signed-out")
	b.Press("Sign in again")
	b.Press("Approver")
	assert.Equal(t, "Checked twice", b.Value("Comment"))
	b.Confirm("Approve")
	b.See("Paid to Ada Tiles GmbH")
	for range 2 {
		b.Back()
		assert.NotContains(t, b.Text(), "You typed this")
	}

	// With no cookie, there is no telling whose a form is. It is shown at once, and not kept.
	stranger := testbed.NewVisitor(t, w.ConsoleURL)
	code, page := stranger.Send("/processes/demo/p", url.Values{"comment": {"Half a thought"}, "secret": {"hush"}})
	assert.Equal(t, http.StatusUnauthorized, code)
	assert.Contains(t, page, "Half a thought")
	assert.NotContains(t, page, "hush")
	_, page = stranger.Send("/sign-in", url.Values{"as": {"demo-maker"}, "next": {"/processes/demo/p"}})
	assert.NotContains(t, page, "Half a thought")
}
