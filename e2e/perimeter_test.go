package e2e

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"maps"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
)

// issueCertificate writes a new self-signed certificate for loopback, and returns a client that trusts only it.
func issueCertificate(t *testing.T, certFile, keyFile string) *http.Client {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	cert := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	require.NoError(t, os.WriteFile(certFile, cert, 0o600))
	require.NoError(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(cert)
	return &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}}
}

func TestBothListenersSpeakTLSAndRenewTheirCertificate(t *testing.T) {
	t.Parallel()
	cert, key := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	client := issueCertificate(t, cert, key)
	c := testbed.NewCluster(t, testbed.ClusterOptions{Config: fmt.Sprintf("listen: {tls: {cert: %q, key: %q}}", cert, key)})
	c.Start(testbed.SluicePath(t), c.FirstServer())
	answers := func() bool {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, strings.Replace(c.HTTPURL, "http", "https", 1)+"/v1/orgs/demo/accounts", nil)
		require.NoError(t, err)
		req.Header.Set("Authorization", "Bearer "+c.Maker.Token)
		res, err := client.Do(req)
		return err == nil && res.Body.Close() == nil && res.StatusCode == http.StatusOK
	}
	assert.True(t, answers())
	assert.Contains(t, c.MustSluice("accounts", "--addr", c.GRPCAddr, "--token", c.Maker.Token, "--ca", cert), "1000000.00 EUR")

	code, _ := c.Maker.JSON(http.MethodGet, "/v1/orgs/demo/accounts", "")
	assert.Equal(t, http.StatusBadRequest, code, "nothing is served in the clear")
	_, err := c.Maker.TryPay("p")
	require.Error(t, err)

	client = issueCertificate(t, cert, key)
	testbed.Eventually(t, "the new certificate is in use", answers)
}

// issuer is an OpenID provider with one key at a time.
type issuer struct {
	*httptest.Server
	key atomic.Pointer[ed25519.PrivateKey]
}

func newIssuer(t *testing.T) *issuer {
	t.Helper()
	i := &issuer{}
	i.rotate()
	i.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/.well-known/openid-configuration" {
			fmt.Fprintf(w, `{"issuer": %q, "jwks_uri": "%s/keys"}`, i.URL, i.URL)
		} else {
			fmt.Fprintf(w, `{"keys": [{"kty": "OKP", "crv": "Ed25519", "use": "sig", "alg": "EdDSA", "kid": %[1]q, "x": %[1]q}]}`, i.public())
		}
	}))
	t.Cleanup(i.Close)
	return i
}

func (i *issuer) rotate() {
	_, private, _ := ed25519.GenerateKey(nil)
	i.key.Store(&private)
}

func (i *issuer) public() string {
	return base64.RawURLEncoding.EncodeToString((*i.key.Load())[ed25519.SeedSize:])
}

// user signs in as a maker of demo, unless the changes say otherwise.
func (i *issuer) user(w *testbed.World, changes jwt.MapClaims) *testbed.User {
	claims := jwt.MapClaims{
		"iss": i.URL, "aud": "payments", "exp": time.Now().Add(time.Hour).Unix(), "email": "ann@example.com",
		"https://example.com/tenant": "t-42", "access": map[string]any{"groups": []string{"payers", "operator"}},
	}
	maps.Copy(claims, changes)
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims)
	token.Header["kid"] = i.public()
	signed, err := token.SignedString(*i.key.Load())
	require.NoError(w.T, err)
	return &testbed.User{World: w, Token: signed, Org: "demo"}
}

func TestTokensOfTheCompanysIssuer(t *testing.T) {
	company := newIssuer(t)
	w := testbed.Up(t, testbed.WithConfig(t, `auth: {oidc: {issuer: `+company.URL+`, audience: payments, orgs: {t-42: demo, us: platform}, roles: {payers: maker},
  claims: {subject: email, org: "https://example.com/tenant", roles: access.groups}}}`))

	s := company.user(w, jwt.MapClaims{"act": map[string]any{"sub": "portal"}}).Pay("p")
	assert.Equal(t, []string{"ann@example.com", "portal"}, append([]string{s.GetStartedBy()}, s.GetStartedThrough()...))
	for _, wrong := range []jwt.MapClaims{{"aud": "mail"}, {"iss": "https://other.example.com"}, {"exp": 1}, {"exp": nil}, {"email": nil}, {"https://example.com/tenant": "platform"}} {
		_, err := company.user(w, wrong).TryStatus("p")
		testbed.RequireError(t, err, codes.Unauthenticated, "UNAUTHENTICATED")
	}
	_, err := company.user(w, jwt.MapClaims{"https://example.com/tenant": "us"}).TryStatus("p")
	testbed.RequireError(t, err, codes.PermissionDenied, "ROLE_REQUIRED")
	_, err = newIssuer(t).user(w, jwt.MapClaims{"iss": company.URL}).TryStatus("p")
	testbed.RequireError(t, err, codes.Unauthenticated, "UNAUTHENTICATED")

	before := company.user(w, nil)
	company.rotate()
	testbed.Eventually(t, "the new key is fetched", func() bool { _, err := company.user(w, nil).TryStatus("p"); return err == nil })
	_, err = before.TryStatus("p")
	testbed.RequireError(t, err, codes.Unauthenticated, "UNAUTHENTICATED")
}

func TestARailsAnswersAreNotHeldToTheRateOfWrites(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "rateLimits: {writes: 1}"))
	codesOf := func(body string) (all []int) {
		for range 50 {
			all = append(all, w.CallBack(body))
		}
		return all
	}
	assert.NotContains(t, codesOf(`{"type": "transfer.declined", "data": {"reference": "SL0DOOSVBT9PQST5HOLCN0AIUF4S"}}`), http.StatusTooManyRequests)
	assert.Contains(t, codesOf(`{"type": "account.renamed"}`), http.StatusTooManyRequests)
}

func TestOneCallersRateIsNoOnesElse(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "rateLimits: {writes: 1}"))
	var err error
	started := 0
	for ; err == nil && started < 100; started++ {
		_, err = w.Maker.TryPay(fmt.Sprint("p", started), testbed.NeedsApproval)
	}
	testbed.RequireError(t, err, codes.ResourceExhausted, "RATE_LIMITED")
	assert.Len(t, w.Maker.List(&pb.ListRequest{PageSize: 100}), started-1, "the refused call started nothing, and reads go on")
	testbed.Eventually(t, "JSON says when to come back", func() bool {
		code, header, _ := testbed.Fetch(t, http.MethodPost, w.HTTPURL+"/v1/orgs/demo/workflows", http.Header{"Authorization": {"Bearer " + w.Maker.Token}}, goodStart)
		return code == http.StatusTooManyRequests && header.Get("Retry-After") == "1"
	})
	w.Maker.AwaitWait("p0", approval)
	w.Approver.Decide("p0", approval, approve)
}
