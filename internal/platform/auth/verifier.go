package auth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/golang-jwt/jwt/v5"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Verifier trusts the tokens of the config's secret, of its OIDC issuer, or of both.
type Verifier struct {
	secret Secret
	oidc   *oidc
}

// NewVerifier fails if the issuer cannot be reached. Its keys are kept fresh until ctx ends.
func NewVerifier(ctx context.Context, c config.Auth, log *slog.Logger) (v Verifier, err error) {
	v.secret = Secret(c.Secret)
	if c.OIDC.Issuer != "" {
		if v.oidc, err = newOIDC(ctx, c.OIDC, log); err != nil {
			return v, fmt.Errorf("auth.oidc: %w", err)
		}
	}
	return v, nil
}

// Verify returns who a token speaks for.
func (v Verifier) Verify(ctx context.Context, token string) (process.Caller, error) {
	if v.oidc == nil {
		return v.secret.Verify(token)
	}
	// The algorithm only picks which check the token must pass.
	if parsed, _, err := jwt.NewParser().ParseUnverified(token, jwt.MapClaims{}); err == nil && parsed.Method == jwt.SigningMethodHS256 {
		return v.secret.Verify(token)
	}
	return v.oidc.verify(ctx, token)
}

var errNoSecret = errors.New("the config has no auth.secret")
