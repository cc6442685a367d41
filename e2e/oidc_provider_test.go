package e2e

import (
	"context"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/zitadel/oidc/v3/example/server/storage"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"github.com/sluice-gateway/sluice/internal/dev/testbed"
)

// provider is ZITADEL's OpenID provider. Its tokens last a minute, and it takes each refresh token once.
type provider struct {
	*storage.Storage
	URL string
	// signedIn is who is signed in at the provider, and console the origin of its client.
	signedIn, console atomic.Pointer[string]
	// lastToken is the access token that it gave last.
	lastToken        atomic.Pointer[string]
	wrongNonce       atomic.Bool
	refused, revoked atomic.Int32
}

func newProvider(t *testing.T) *provider {
	t.Helper()
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	clients := map[string]*storage.Client{"console": storage.WebClient("console", "hush")}
	p := &provider{Storage: storage.NewStorageWithClients(anyone{}, clients), URL: server.URL}
	p.signedIn.Store(new("ann"))
	served, err := op.NewProvider(&op.Config{CryptoKey: [32]byte{1}, CodeMethodS256: true, GrantTypeRefreshToken: true},
		p, op.StaticIssuer(p.URL), op.WithAllowInsecure())
	require.NoError(t, err)
	mux.Handle("/", served)
	mux.HandleFunc("/oauth/token", func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		served.ServeHTTP(answer, r)
		p.lastToken.Store(&testbed.DecodeJSON[*oidc.AccessTokenResponse](t, answer.Body.String()).AccessToken)
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	})
	mux.HandleFunc("/login/username", func(w http.ResponseWriter, r *http.Request) {
		id := r.FormValue("authRequestID")
		if err := p.CheckUsernamePassword(*p.signedIn.Load(), "", id); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		http.Redirect(w, r, op.AuthCallbackURL(served)(op.ContextWithIssuer(r.Context(), p.URL), id), http.StatusFound)
	})
	return p
}

func (p *provider) CreateAuthRequest(ctx context.Context, req *oidc.AuthRequest, user string) (op.AuthRequest, error) {
	if p.wrongNonce.Load() {
		req.Nonce = "another"
	}
	return p.Storage.CreateAuthRequest(ctx, req, user)
}

func (p *provider) CreateAccessAndRefreshTokens(ctx context.Context, req op.TokenRequest, old string) (id, refresh string, expires time.Time, err error) {
	if id, refresh, _, err = p.Storage.CreateAccessAndRefreshTokens(ctx, req, old); err != nil {
		p.refused.Add(1)
	}
	return id, refresh, time.Now().Add(time.Minute), err
}

func (p *provider) TokenRequestByRefreshToken(ctx context.Context, token string) (op.RefreshTokenRequest, error) {
	req, err := p.Storage.TokenRequestByRefreshToken(ctx, token)
	if err != nil {
		p.refused.Add(1)
	}
	return req, err
}

func (p *provider) RevokeToken(ctx context.Context, token, user, client string) *oidc.Error {
	p.revoked.Add(1)
	return p.Storage.RevokeToken(ctx, token, user, client)
}

// The padding makes a token too long for one cookie, as Keycloak's are with many roles.
func (p *provider) GetPrivateClaimsFromScopes(context.Context, string, string, []string) (map[string]any, error) {
	return map[string]any{"org": "demo", "groups": []string{"payers"}, "padding": strings.Repeat("x", 3000)}, nil
}

func (p *provider) GetClientByClientID(ctx context.Context, id string) (op.Client, error) {
	client, err := p.Storage.GetClientByClientID(ctx, id)
	return consoleClient{client, *p.console.Load()}, err
}

type consoleClient struct {
	op.Client
	origin string
}

func (c consoleClient) RedirectURIs() []string            { return []string{c.origin + "/sign-in/callback"} }
func (consoleClient) AccessTokenType() op.AccessTokenType { return op.AccessTokenTypeJWT }

// anyone is a directory that has every name.
type anyone struct{}

func (anyone) GetUserByID(id string) *storage.User           { return &storage.User{ID: id, Username: id} }
func (a anyone) GetUserByUsername(name string) *storage.User { return a.GetUserByID(name) }
func (anyone) ExampleClientID() string                       { return "service" }
