package console

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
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
}

// attempt ties the issuer's answer to the browser that asked.
type attempt struct{ State, Nonce, Verifier, Next string }

func discover(ctx context.Context, o OIDC, callback string) (*issuer, error) {
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Timeout: 10 * time.Second}), o.Issuer)
	if err != nil {
		return nil, err
	}
	return &issuer{OIDC: o, verifier: provider.Verifier(&oidc.Config{ClientID: o.ClientID}), oauth: oauth2.Config{
		ClientID: o.ClientID, ClientSecret: o.ClientSecret, Endpoint: provider.Endpoint(), RedirectURL: callback,
		Scopes: append([]string{oidc.ScopeOpenID}, o.Scopes...),
	}}, nil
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
	token, err := v.issuer.redeem(v.ctx, v.r.FormValue("code"), a)
	if err != nil {
		v.options.Log.WarnContext(v.ctx, "a sign-in failed", "error", err, "issuerSaid", v.r.FormValue("error"))
		return v.askToSignIn(http.StatusUnauthorized, "Your identity provider did not sign you in. Try again.")
	}
	return v.admit(token, a.Next)
}

// redeem returns the token to send to the API.
func (i *issuer) redeem(ctx context.Context, code string, a attempt) (string, error) {
	if code == "" {
		return "", errors.New("the issuer gave no code")
	}
	tokens, err := i.oauth.Exchange(ctx, code, oauth2.VerifierOption(a.Verifier))
	if err != nil {
		return "", err
	}
	raw, _ := tokens.Extra("id_token").(string)
	switch id, err := i.verifier.Verify(ctx, raw); {
	case err != nil:
		return "", err
	case id.Nonce != a.Nonce:
		return "", errors.New("the ID token is for another sign-in")
	case i.SendIDToken:
		return raw, nil
	default:
		return tokens.AccessToken, nil
	}
}
