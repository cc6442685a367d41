package e2e

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
)

// signInDesk is an OpenID provider at which Ann is always signed in.
type signInDesk struct {
	*httptest.Server
	key ed25519.PrivateKey
	// asked holds each authorization request by its code.
	asked      sync.Map
	wrongNonce atomic.Bool
}

func newSignInDesk(t *testing.T) *signInDesk {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	d, mux := &signInDesk{key: private}, http.NewServeMux()
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"issuer": %[1]q, "jwks_uri": "%[1]s/keys", "authorization_endpoint": "%[1]s/authorize",
			"token_endpoint": "%[1]s/token", "id_token_signing_alg_values_supported": ["EdDSA"]}`, d.URL)
	})
	mux.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"keys": [{"kty": "OKP", "crv": "Ed25519", "use": "sig", "alg": "EdDSA", "kid": "k", "x": %q}]}`, base64.RawURLEncoding.EncodeToString(public))
	})
	mux.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		code, query := rand.Text(), r.URL.Query()
		d.asked.Store(code, query)
		http.Redirect(w, r, query.Get("redirect_uri")+"?code="+code+"&state="+query.Get("state"), http.StatusFound)
	})
	mux.HandleFunc("/token", d.redeem)
	d.Server = httptest.NewServer(mux)
	t.Cleanup(d.Close)
	return d
}

func (d *signInDesk) redeem(w http.ResponseWriter, r *http.Request) {
	stored, _ := d.asked.LoadAndDelete(r.FormValue("code"))
	asked, _ := stored.(url.Values)
	if _, secret, _ := r.BasicAuth(); secret != "hush" || oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != asked.Get("code_challenge") {
		http.Error(w, "invalid_grant", http.StatusBadRequest)
		return
	}
	if d.wrongNonce.Load() {
		asked.Set("nonce", "another")
	}
	w.Header().Set("Content-Type", "application/json")
	// The padding makes the token too long for one cookie.
	fmt.Fprintf(w, `{"token_type": "Bearer", "id_token": %q, "access_token": %q}`, d.sign(jwt.MapClaims{"aud": "console", "nonce": asked.Get("nonce")}),
		d.sign(jwt.MapClaims{"aud": "payments", "org": "demo", "groups": []string{"payers"}, "padding": strings.Repeat("x", 3000)}))
}

func (d *signInDesk) sign(claims jwt.MapClaims) string {
	claims["iss"], claims["sub"], claims["exp"] = d.URL, "ann", time.Now().Add(time.Hour).Unix()
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims)
	token.Header["kid"] = "k"
	signed, _ := token.SignedString(d.key)
	return signed
}

func TestConsoleSignsInByOIDC(t *testing.T) {
	desk := newSignInDesk(t)
	w := testbed.Up(t, testbed.WithConfig(t, `auth: {oidc: {issuer: `+desk.URL+`, audience: payments, roles: {payers: maker}, claims: {roles: groups}}}`))
	console := testbed.SpawnWith(t, []string{"SLUICE_COOKIE_KEY=" + rand.Text() + rand.Text(), "SLUICE_CLIENT_SECRET=hush"}, testbed.SluicePath(t),
		"console", "--addr", w.GRPCAddr, "--listen", "127.0.0.1:0", "--issuer", desk.URL, "--client-id", "console",
		"--audience", "payments", "--roles-claim", "groups", "--roles", "payers=maker")
	console.AwaitLine(t, "Serving the console")
	origin := regexp.MustCompile(`http://\S+`).FindString(console.Printed.String())

	b := testbed.NewBrowser(t, origin+"/new/payment")
	b.Press("Sign in with single sign-on")
	assert.Empty(t, b.Eval("document.cookie"))
	b.Fill("Amount", "5", "Beneficiary name", "Ada Tiles GmbH", "IBAN", "DE89370400440532013000")
	b.Press("Send payment")
	assert.Equal(t, "ann", w.Maker.Status(w.Maker.AwaitAll(pb.Kind_KIND_PAYMENT, 1)[0]).GetStartedBy())
	b.Press("Sign out")
	b.Open(origin)
	b.See("single sign-on")

	stranger := testbed.NewVisitor(t, origin)
	code, _ := stranger.Send("/sign-in/callback?code=c&state=", nil)
	assert.Equal(t, http.StatusBadRequest, code)
	code, _ = stranger.Send("/sign-in", url.Values{"as": {"demo-maker"}})
	assert.Equal(t, http.StatusNotFound, code)
	desk.wrongNonce.Store(true)
	code, _ = stranger.Send("/sign-in/oidc", nil)
	assert.Equal(t, http.StatusUnauthorized, code)
}
