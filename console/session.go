package console

import (
	"context"
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	sessionCookie = "session"
	// sessionLife is the most: a session ends sooner if its token does, and cannot be refreshed.
	sessionLife = 12 * time.Hour
	// nameLife is how long the cookie says whose session it was, so that a form left open goes back to that user.
	nameLife = 30 * 24 * time.Hour
)

type session struct {
	tokens
	Caller process.Caller
	Ends   time.Time
}

// tokens are what a sign-in or a refresh gives.
type tokens struct {
	// Token is sent to the API, and Refresh only to the issuer.
	Token, Refresh    string
	Obtained, Expires time.Time
}

// user tells people apart: two orgs may each have an Ann.
func user(c process.Caller) string {
	if c.Subject == "" {
		return ""
	}
	return string(c.Org) + "/" + c.Subject
}

// open checks a token, and makes the session that it gives.
func (c *Console) open(ctx context.Context, t tokens, ends time.Time) (session, error) {
	caller, err := c.options.Tokens.Verify(ctx, t.Token)
	if err != nil {
		return session{}, err
	}
	var claims jwt.RegisteredClaims
	if _, _, err := jwt.NewParser().ParseUnverified(t.Token, &claims); err != nil || claims.ExpiresAt == nil {
		return session{}, errors.New("it does not say when it expires")
	}
	t.Obtained, t.Expires = time.Now(), claims.ExpiresAt.Time
	return session{t, caller, ends}, nil
}

func (v *visit) remember(s session) error { return v.cookies.put(v.w, sessionCookie, s, nameLife) }

// recall reads the cookie, and refreshes a token that might not last for the time needed.
// It reports whether the cookie has changed.
func (v *visit) recall(needed time.Duration) (changed bool) {
	if !v.cookies.get(v.r, sessionCookie, &v.session) {
		v.session = session{}
	}
	if v.issuer != nil && v.due(needed) {
		fresh, err := v.refresh(v.r.Context(), v.session, needed)
		if err == nil {
			err = v.remember(fresh)
		}
		// After a failure the cookie is left alone: another replica may just have renewed it, and the old token may still do.
		if changed = err == nil; changed {
			v.session = fresh
		} else {
			v.options.Log.WarnContext(v.r.Context(), "a token was not refreshed", "error", err)
		}
	}
	return changed
}

func (s session) ended() bool { return time.Now().After(s.Ends) || time.Now().After(s.Expires) }
