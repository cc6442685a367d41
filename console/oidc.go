package console

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

const (
	attemptCookie = "attempt"
	attemptLife   = 10 * time.Minute
)

// OIDC is the console's registration with an issuer.
type OIDC struct {
	Issuer, ClientID, ClientSecret string
	// Scopes are asked for besides "openid".
	Scopes []string
	// Audience is asked for too, since some issuers make a JWT only then.
	Audience string
	// SendIDToken gives the API the ID token, for an issuer whose access tokens are opaque.
	SendIDToken bool
}

type issuer struct {
	OIDC
	oauth    oauth2.Config
	verifier *oidc.IDTokenVerifier
	client   *http.Client
	renewals *renewals
	endpoints
}

type endpoints struct {
	RevocationURL string `json:"revocation_endpoint"`
}

// attempt ties the issuer's answer to the browser that asked.
type attempt struct{ State, Nonce, Verifier, Next string }

func discover(ctx context.Context, o OIDC, callback string) (*issuer, error) {
	i := &issuer{OIDC: o, client: &http.Client{Timeout: 10 * time.Second}, renewals: newRenewals()}
	provider, err := oidc.NewProvider(i.calling(ctx), o.Issuer)
	if err != nil {
		return nil, err
	}
	i.verifier, i.oauth = provider.Verifier(&oidc.Config{ClientID: o.ClientID}), oauth2.Config{
		ClientID: o.ClientID, ClientSecret: o.ClientSecret, Endpoint: provider.Endpoint(), RedirectURL: callback,
		Scopes: append([]string{oidc.ScopeOpenID}, o.Scopes...),
	}
	return i, provider.Claims(&i.endpoints)
}

func (v *visit) leaveForIssuer() error {
	if v.issuer == nil {
		return errNoPage
	}
	a := attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), Next: v.r.FormValue("next")}
	if err := v.cookies.put(v.w, attemptCookie, a, attemptLife); err != nil {
		return err
	}
	return v.redirect(v.issuer.oauth.AuthCodeURL(a.State,
		oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier), oauth2.SetAuthURLParam("audience", v.issuer.Audience)))
}

func (v *visit) returnFromIssuer() error {
	if v.issuer == nil {
		return errNoPage
	}
	var a attempt
	if !v.cookies.get(v.r, attemptCookie, &a) || v.r.FormValue("state") != a.State {
		return v.askToSignIn(http.StatusBadRequest, "That sign-in has expired, or began in another browser. Try again.")
	}
	v.cookies.drop(v.w, attemptCookie)
	given, err := v.issuer.redeem(v.ctx, v.r.FormValue("code"), a)
	if err != nil {
		v.options.Log.WarnContext(v.ctx, "a sign-in failed", "error", err, "issuerSaid", v.r.FormValue("error"))
		return v.askToSignIn(http.StatusUnauthorized, "Your identity provider did not sign you in. Try again.")
	}
	if given.Refresh == "" {
		v.options.Log.WarnContext(v.ctx, "the issuer gave no refresh token, so the sign-in ends with its token; it may need --scopes offline_access")
	}
	return v.admit(given, a.Next)
}

func (i *issuer) redeem(ctx context.Context, code string, a attempt) (tokens, error) {
	if code == "" {
		return tokens{}, errors.New("the issuer gave no code")
	}
	given, err := i.oauth.Exchange(i.calling(ctx), code, oauth2.VerifierOption(a.Verifier))
	if err != nil {
		return tokens{}, err
	}
	id, err := i.verifier.Verify(ctx, idToken(given))
	if err == nil && id.Nonce != a.Nonce {
		err = errors.New("the ID token is for another sign-in")
	}
	return i.tokensOf(given), err
}

func idToken(given *oauth2.Token) string {
	raw, _ := given.Extra("id_token").(string)
	return raw
}

func (i *issuer) tokensOf(given *oauth2.Token) tokens {
	if i.SendIDToken {
		return tokens{Token: idToken(given), Refresh: given.RefreshToken}
	}
	return tokens{Token: given.AccessToken, Refresh: given.RefreshToken}
}

// calling bounds the calls that the libraries make.
func (i *issuer) calling(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, i.client)
}

// revoke makes a copy of the cookie useless once its token has expired, if the issuer offers that.
func (i *issuer) revoke(ctx context.Context, refresh string) error {
	if i.RevocationURL == "" {
		return nil
	}
	form := url.Values{"token": {refresh}, "token_type_hint": {"refresh_token"}, "client_id": {i.ClientID}}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, i.RevocationURL, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if i.ClientSecret != "" {
		req.SetBasicAuth(url.QueryEscape(i.ClientID), url.QueryEscape(i.ClientSecret))
	}
	res, err := i.client.Do(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return errors.New("the issuer answered " + res.Status)
	}
	return nil
}
