package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Only the issuer can make these signatures. A public key must never be taken for an HMAC secret.
var asymmetric = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}

type oidc struct {
	config.OIDC
	keys keyfunc.Keyfunc
}

// newOIDC fetches the issuer's keys, and keeps them fresh until ctx ends.
func newOIDC(ctx context.Context, c config.OIDC, log *slog.Logger) (*oidc, error) {
	if c.JWKSURL == "" {
		var found struct {
			Issuer string `json:"issuer"`
			JWKS   string `json:"jwks_uri"`
		}
		if err := partner.NewClient(c.Issuer, "", "").Get(ctx, "/.well-known/openid-configuration", &found); err != nil {
			return nil, err
		}
		if found.Issuer != c.Issuer {
			return nil, fmt.Errorf("the issuer calls itself %q", found.Issuer)
		}
		c.JWKSURL = found.JWKS
	}
	keys, err := keyfunc.NewDefaultOverrideCtx(ctx, []string{c.JWKSURL}, keyfunc.Override{
		HTTPTimeout: 5 * time.Second, NoErrorReturnFirstHTTPReq: new(false),
		// A withdrawn key stops working within the interval. A new one is fetched when a token names it,
		// but not so often that made-up names could flood the issuer.
		RefreshInterval: 5 * time.Minute, RefreshUnknownKID: rate.NewLimiter(rate.Every(5*time.Second), 2), RateLimitWaitMax: 2 * time.Second,
		RefreshErrorHandlerFunc: func(string) func(context.Context, error) {
			return func(ctx context.Context, err error) {
				log.WarnContext(ctx, "the issuer's keys were not refreshed", "error", err)
			}
		},
	})
	return &oidc{OIDC: c, keys: keys}, err
}

func (o *oidc) verify(ctx context.Context, token string) (process.Caller, error) {
	content := jwt.MapClaims{}
	if _, err := jwt.ParseWithClaims(token, content, o.keys.KeyfuncCtx(ctx), jwt.WithValidMethods(asymmetric),
		jwt.WithIssuer(o.Issuer), jwt.WithAudience(o.Audience), jwt.WithExpirationRequired(), jwt.WithLeeway(30*time.Second),
	); errors.Is(err, jwt.ErrTokenUnverifiable) {
		return process.Caller{}, errors.New("no key of the issuer signed it")
	} else if err != nil {
		return process.Caller{}, err
	}

	subject, _ := claim(content, cmp.Or(o.Claims.Subject, "sub")).(string)
	orgClaim := cmp.Or(o.Claims.Org, "org")
	org, err := oneOrg(orgClaim, claim(content, orgClaim))
	if err != nil {
		return process.Caller{}, err
	}
	if _, mapped := o.Orgs[org]; len(o.Orgs) > 0 && !mapped && process.Org(org) == process.Platform {
		return process.Caller{}, errors.New("with auth.oidc.orgs set, only what it maps to platform is staff")
	}
	caller := process.Caller{Subject: subject, Org: cmp.Or(o.Orgs[org], process.Org(org))}
	for _, name := range words(claim(content, cmp.Or(o.Claims.Roles, "roles"))) {
		// With a map, only what it names counts: a group that happens to be called "operator" grants nothing.
		if role, mapped := o.Roles[name]; mapped {
			caller.Roles = append(caller.Roles, role)
		} else if len(o.Roles) == 0 {
			caller.Roles = append(caller.Roles, process.Role(name))
		}
	}
	for act := content["act"]; act != nil; act = claim(act, "act") {
		backend, _ := claim(act, "sub").(string)
		caller.Through = append(caller.Through, backend)
	}
	return caller, check(caller)
}

// claim finds a value by its name, which may hold dots as a URL does, or else by a dotted path.
func claim(in any, name string) any {
	object, ok := in.(map[string]any)
	if top, isTop := in.(jwt.MapClaims); isTop {
		object, ok = top, true
	}
	outer, inner, nested := strings.Cut(name, ".")
	if value, found := object[name]; found || !ok || !nested {
		return value
	}
	return claim(object[outer], inner)
}

// words reads a list of strings, or one string with spaces, as "scope" is.
func words(value any) (all []string) {
	if text, ok := value.(string); ok {
		return strings.Fields(text)
	}
	items, _ := value.([]any)
	for _, item := range items {
		if text, ok := item.(string); ok {
			all = append(all, text)
		}
	}
	return all
}
