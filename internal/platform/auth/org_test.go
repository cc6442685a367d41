package auth_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/auth"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestTheOrgClaimInEachOfKeycloaksShapes(t *testing.T) {
	t.Parallel()
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	keys := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"keys": [{"kty": "OKP", "crv": "Ed25519", "kid": "k", "x": %q}]}`, base64.RawURLEncoding.EncodeToString(public))
	}))
	defer keys.Close()
	verifier, err := auth.NewVerifier(t.Context(), config.Auth{OIDC: config.OIDC{
		Issuer: "sluice", Audience: "sluice", JWKSURL: keys.URL, Claims: config.Claims{Org: "organization"}, Orgs: map[string]process.Org{"hq": process.Platform},
	}}, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	token := func(claim string) string {
		return sign(t, jwt.SigningMethodEdDSA, private, jwt.MapClaims{"org": nil, "organization": json.RawMessage(claim)})
	}

	for _, claim := range []string{`"acme"`, `["acme"]`, `{"acme": {}}`, `{"acme": {"id": "42", "region": ["eu"]}}`} {
		caller, err := verifier.Verify(t.Context(), token(claim))
		require.NoError(t, err, claim)
		assert.EqualValues(t, "acme", caller.Org)
		assert.EqualValues(t, "acme", auth.ClaimedOrg(token(claim)))
	}
	caller, err := verifier.Verify(t.Context(), token(`["hq"]`))
	require.NoError(t, err)
	assert.Equal(t, process.Platform, caller.Org)
	for claim, cause := range map[string]string{
		`["acme", "hq"]`: "names 2 orgs", `{"acme": {}, "hq": {}}`: "names 2 orgs", `[]`: "names no org", `{}`: "names no org", `""`: "names no org",
		`null`: `no claim "organization"`, `7`: "must be an org's name", `[{"id": "acme"}]`: "must be an org's name", `["platform"]`: "only what it maps",
	} {
		_, err := verifier.Verify(t.Context(), token(claim))
		require.ErrorContains(t, err, cause, claim)
	}
}
