package auth_test

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/auth"
	"github.com/sluice-gateway/sluice/internal/process"
)

const secret auth.Secret = "0123456789abcdef0123456789abcdef"

// sign makes a token as another program would. A nil change removes the claim.
func sign(t *testing.T, method jwt.SigningMethod, key any, changes jwt.MapClaims) string {
	t.Helper()
	claims := jwt.MapClaims{"iss": "sluice", "aud": "sluice", "sub": "alice", "org": "acme", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	token, err := jwt.NewWithClaims(method, claims).SignedString(key)
	require.NoError(t, err)
	return token
}

func with(t *testing.T, changes jwt.MapClaims) string {
	t.Helper()
	return sign(t, jwt.SigningMethodHS256, []byte(secret), changes)
}

func TestATokenSpeaksForWhomItWasMinted(t *testing.T) {
	t.Parallel()
	caller := process.Caller{Subject: "Zoë", Org: "acme", Roles: []process.Role{"maker", "approver"}, Through: []string{"api", "web"}}
	token, err := secret.Mint(caller, time.Hour)
	require.NoError(t, err)
	verified, err := secret.Verify(token)
	require.NoError(t, err)
	assert.Equal(t, caller, verified)
	assert.Equal(t, caller.Org, auth.ClaimedOrg(token))
	assert.Empty(t, auth.ClaimedOrg("not a token"))
}

func TestEveryNestedActorIsRead(t *testing.T) {
	t.Parallel()
	caller, err := secret.Verify(with(t, jwt.MapClaims{"act": jwt.MapClaims{"sub": "api", "act": jwt.MapClaims{"sub": "web"}}}))
	require.NoError(t, err)
	assert.Equal(t, []string{"api", "web"}, caller.Through)
}

func TestVerifyRefusesWhatItCannotTrust(t *testing.T) {
	t.Parallel()
	for name, token := range map[string]string{
		"empty":             "",
		"another secret":    sign(t, jwt.SigningMethodHS256, []byte(secret+"x"), nil),
		"another algorithm": sign(t, jwt.SigningMethodHS512, []byte(secret), nil),
		"unsigned":          sign(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, nil),
		"expired":           with(t, jwt.MapClaims{"exp": time.Now().Add(-time.Hour).Unix()}),
		"never expires":     with(t, jwt.MapClaims{"exp": nil}),
		"not yet valid":     with(t, jwt.MapClaims{"nbf": time.Now().Add(time.Hour).Unix()}),
		"another issuer":    with(t, jwt.MapClaims{"iss": "other"}),
		"another audience":  with(t, jwt.MapClaims{"aud": "other"}),
		"no subject":        with(t, jwt.MapClaims{"sub": nil}),
		"no org":            with(t, jwt.MapClaims{"org": nil}),
		"every org":         with(t, jwt.MapClaims{"org": "-"}),
		"a nameless actor":  with(t, jwt.MapClaims{"act": jwt.MapClaims{}}),
	} {
		_, err := secret.Verify(token)
		require.Error(t, err, name)
	}
}

func TestMintRefusesAnAmbiguousOrUnboundedCaller(t *testing.T) {
	t.Parallel()
	for name, caller := range map[string]process.Caller{
		"a padded subject":  {Org: "acme", Subject: "alice "},
		"two lines":         {Org: "acme", Subject: "alice\nbob"},
		"256 bytes":         {Org: "acme", Subject: strings.Repeat("é", 128)},
		"five actors":       {Org: "acme", Subject: "alice", Through: []string{"a", "b", "c", "d", "e"}},
		"a slash in an org": {Org: "acme/eu", Subject: "alice"},
	} {
		_, err := secret.Mint(caller, time.Hour)
		require.Error(t, err, name)
	}
}
