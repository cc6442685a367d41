// Package auth makes and verifies bearer tokens.
package auth

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	issuer = "sluice"
	// Subjects are copied into every decision, so they are bounded too.
	maxSubjectBytes = 255
	maxActors       = 4
)

type claims struct {
	jwt.RegisteredClaims
	Org   process.Org    `json:"org"`
	Roles []process.Role `json:"roles"`
	Act   *actor         `json:"act,omitempty"`
}

// actor is RFC 8693's claim: who acts for the subject, and who acted before them.
type actor struct {
	Subject string `json:"sub"`
	Act     *actor `json:"act,omitempty"`
}

// Secret signs and verifies tokens with HS256.
type Secret string

// Mint makes a token for a caller.
func (s Secret) Mint(c process.Caller, life time.Duration) (string, error) {
	if s == "" {
		return "", errNoSecret
	}
	if err := check(c); err != nil {
		return "", err
	}
	now := time.Now()
	content := claims{
		RegisteredClaims: jwt.RegisteredClaims{
			Issuer: issuer, Audience: jwt.ClaimStrings{issuer}, Subject: c.Subject,
			IssuedAt: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(now.Add(life)),
		},
		Org: c.Org, Roles: c.Roles,
	}
	for _, backend := range slices.Backward(c.Through) {
		content.Act = &actor{Subject: backend, Act: content.Act}
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, content).SignedString([]byte(s))
}

// Verify returns who a token speaks for.
func (s Secret) Verify(token string) (process.Caller, error) {
	if s == "" {
		return process.Caller{}, errNoSecret
	}
	var content claims
	if _, err := jwt.ParseWithClaims(token, &content, func(*jwt.Token) (any, error) { return []byte(s), nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}),
		jwt.WithIssuer(issuer), jwt.WithAudience(issuer), jwt.WithExpirationRequired(),
	); err != nil {
		return process.Caller{}, err
	}
	return content.caller()
}

func (c claims) caller() (process.Caller, error) {
	caller := process.Caller{Subject: c.Subject, Org: c.Org, Roles: c.Roles}
	for act := c.Act; act != nil; act = act.Act {
		caller.Through = append(caller.Through, act.Subject)
	}
	return caller, check(caller)
}

func check(c process.Caller) error {
	if err := process.CheckName(string(c.Org)); err != nil {
		return fmt.Errorf("the org %w", err)
	}
	if c.Org == process.AllOrgs {
		return errors.New(`"-" is not an org`)
	}
	if len(c.Through) > maxActors {
		return fmt.Errorf("act is nested more than %d deep", maxActors)
	}
	for _, subject := range append([]string{c.Subject}, c.Through...) {
		var problems process.Problems
		if problems.Line("", subject, maxSubjectBytes) != subject || subject == "" || len(subject) > maxSubjectBytes || len(problems) > 0 {
			return fmt.Errorf("a subject must be one line of 1 to %d bytes", maxSubjectBytes)
		}
	}
	return nil
}

// ClaimedOrg is the org that a token names, unverified: a client's default, never a server's evidence.
func ClaimedOrg(token string) process.Org {
	content := jwt.MapClaims{}
	_, _, _ = jwt.NewParser().ParseUnverified(token, content)
	for _, name := range []string{"org", "organization"} {
		if org, err := oneOrg(name, content[name]); err == nil {
			return process.Org(org)
		}
	}
	return ""
}
