package e2e

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sluice-gateway/sluice/internal/dev/testbed"
)

func TestConsoleSignsInByOIDCAndOutlivesItsTokens(t *testing.T) {
	p := newProvider(t)
	w := testbed.Up(t, testbed.WithConfig(t, `auth: {oidc: {issuer: `+p.URL+`, audience: console, roles: {payers: maker}, claims: {roles: groups}}}`))
	console := testbed.SpawnWith(t, []string{"SLUICE_COOKIE_KEY=" + rand.Text() + rand.Text(), "SLUICE_CLIENT_SECRET=hush"}, testbed.SluicePath(t),
		"console", "--addr", w.GRPCAddr, "--listen", "127.0.0.1:0", "--issuer", p.URL, "--client-id", "console",
		"--scopes", "offline_access", "--roles-claim", "groups", "--roles", "payers=maker")
	console.AwaitLine(t, "Serving the console")
	origin := regexp.MustCompile(`http://\S+`).FindString(console.Printed.String())
	p.console.Store(&origin)
	signIn := func(v *testbed.Visitor, name, next string) string {
		p.signedIn.Store(&name)
		return v.Get("/sign-in/oidc?next=" + next)
	}

	// Ida and Ben leave their tabs alone, and Ben's session is ended at the provider. Ann's page follows a payment.
	ida, ben := testbed.NewVisitor(t, origin), testbed.NewVisitor(t, origin)
	signIn(ida, "ida", "/")
	signIn(ben, "ben", "/")
	require.NoError(t, p.TerminateSession(t.Context(), "ben", "console"))
	w.Maker.Pay("p", testbed.NeedsApproval)
	p.signedIn.Store(new("ann"))
	b := testbed.NewBrowser(t, origin+"/processes/demo/p")
	b.Look("sign-in-oidc")
	b.Press("Sign in with single sign-on")
	first := *w.Maker
	first.Token = *p.lastToken.Load()
	first.AwaitWait("p", approval)
	assert.Empty(t, b.Eval("document.cookie"))

	require.Eventually(t, func() bool {
		_, err := first.TryStatus("p")
		return status.Code(err) == codes.Unauthenticated
	}, 3*time.Minute, time.Second, "the API refuses the first token")

	w.Approver.Decide("p", approval, approve)
	b.See("Paid to Ada Tiles GmbH")
	assert.NotContains(t, b.Text(), "sign-in has ended")
	b.Press("New payment")
	b.Fill("Amount", "5", "Beneficiary name", "Ada Tiles GmbH", "IBAN", "DE89370400440532013000")
	b.Press("Review")
	b.Press("Send payment")
	b.See("Paid to Ada Tiles GmbH")
	b.See("by ann")

	testbed.Concurrently(8, func(int) { assert.Contains(t, ida.Get("/"), "<b>ida</b>") })
	assert.Zero(t, p.refused.Load(), "no refresh token is sent twice")

	_, page := ben.Send("/new/payment", url.Values{"payment.memo": {"Garage in May"}})
	assert.Contains(t, page, "what you typed comes back")
	assert.NotContains(t, signIn(ben, "eve", "/new/payment"), "Garage in May")
	assert.Contains(t, signIn(ben, "ben", "/new/payment"), "Garage in May")

	b.Press("Sign out")
	assert.EqualValues(t, 1, p.revoked.Load())
	b.Open(origin)
	b.See("single sign-on")

	stranger := testbed.NewVisitor(t, origin)
	code, _ := stranger.Send("/sign-in/callback?code=c&state=", nil)
	assert.Equal(t, http.StatusBadRequest, code)
	code, _ = stranger.Send("/sign-in", url.Values{"as": {"demo-maker"}})
	assert.Equal(t, http.StatusNotFound, code)
	p.wrongNonce.Store(true)
	code, _ = stranger.Send("/sign-in/oidc", nil)
	assert.Equal(t, http.StatusUnauthorized, code)
}
