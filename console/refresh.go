package console

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/expirable"
	"golang.org/x/oauth2"
)

const (
	// minTokenAge keeps a token that is shorter than a request from being refreshed without end.
	minTokenAge = 10 * time.Second
	maxRenewals = 10_000
)

// renewals holds the latest refreshes by the token that each replaced. An issuer may take a refresh token only once,
// while a browser sends its old cookie until an answer has brought the new one, which an upload's does late.
type renewals struct {
	sync.Mutex
	byToken *expirable.LRU[string, func() (session, error)]
}

func newRenewals() *renewals {
	return &renewals{byToken: expirable.NewLRU[string, func() (session, error)](maxRenewals, nil, uploadTime)}
}

// once gives every caller with this token the result of one renewal. A failure is not remembered.
func (r *renewals) once(token string, renew func() (session, error)) (session, error) {
	r.Lock()
	result, begun := r.byToken.Get(token)
	if !begun {
		result = sync.OnceValues(func() (session, error) {
			s, err := renew()
			if err != nil {
				r.byToken.Remove(token)
			}
			return s, err
		})
		r.byToken.Add(token, result)
	}
	r.Unlock()
	return result()
}

func (s session) due(needed time.Duration) bool {
	return s.Refresh != "" && time.Now().Before(s.Ends) && time.Until(s.Expires) < needed && time.Since(s.Obtained) > minTokenAge
}

// refresh follows the renewals that the session has already had, and asks the issuer if the last is due too.
func (c *Console) refresh(ctx context.Context, s session, needed time.Duration) (_ session, err error) {
	// The old refresh token is spent even if this browser stops waiting.
	ctx = context.WithoutCancel(ctx)
	for err == nil && s.due(needed) {
		old := s
		// An issuer may give the same token again, so the moment is part of the key.
		s, err = c.issuer.renewals.once(old.Token+old.Obtained.UTC().Format(time.RFC3339Nano), func() (session, error) { return c.renew(ctx, old) })
	}
	return s, err
}

func (c *Console) renew(ctx context.Context, old session) (session, error) {
	given, err := c.issuer.oauth.TokenSource(c.issuer.calling(ctx), &oauth2.Token{RefreshToken: old.Refresh}).Token()
	if err != nil {
		return session{}, err
	}
	// The roles are read again, so one that is taken away leaves the menu too.
	fresh, err := c.open(ctx, c.issuer.tokensOf(given), old.Ends)
	if err == nil && user(fresh.Caller) != user(old.Caller) {
		err = errors.New("the new token is another user's")
	}
	return fresh, err
}
