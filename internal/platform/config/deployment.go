package config

import (
	"net"
	"net/url"
	"regexp"
	"strings"

	"github.com/sluice-gateway/sluice/internal/platform/codec"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Temporal is where the engine is. With no Address, the SDK's standard environment says.
type Temporal struct {
	Address   string `yaml:"address"`
	Namespace string `yaml:"namespace"`
	// Adopt is the id of a namespace that replaces a lost one.
	Adopt string `yaml:"adopt"`
}

// Encryption holds the keys for what goes to Temporal, and for endpoints' secrets. The first encrypts, and all decrypt.
type Encryption struct {
	Keys []Secret `yaml:"keys"`
}

// Listen holds the server's addresses.
type Listen struct {
	GRPC string `yaml:"grpc"`
	HTTP string `yaml:"http"`
	TLS  TLS    `yaml:"tls"`
	// Plaintext allows an address beyond loopback without TLS, for a proxy in front that has it.
	Plaintext bool `yaml:"plaintext"`
}

// TLS names the PEM files of the server's certificate.
type TLS struct {
	Cert string `yaml:"cert"`
	Key  string `yaml:"key"`
}

// RateLimits are calls a second, for each caller on each server.
type RateLimits struct {
	Writes int `yaml:"writes"`
	Reads  int `yaml:"reads"`
}

// Auth says which tokens are trusted.
type Auth struct {
	Secret Secret `yaml:"secret"`
	OIDC   OIDC   `yaml:"oidc"`
}

// OIDC is the company's issuer, and how its claims read in Sluice's terms.
type OIDC struct {
	Issuer   string `yaml:"issuer"`
	Audience string `yaml:"audience"`
	// JWKSURL replaces discovery.
	JWKSURL string                  `yaml:"jwksUrl"`
	Claims  Claims                  `yaml:"claims"`
	Orgs    map[string]process.Org  `yaml:"orgs"`
	Roles   map[string]process.Role `yaml:"roles"`
}

// Claims names the claims to read, if not "sub", "org" and "roles".
type Claims struct {
	Subject string `yaml:"subject"`
	Org     string `yaml:"org"`
	Roles   string `yaml:"roles"`
}

// IsLoopback reports whether a host is this machine alone.
func IsLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// PostgreSQL's other form of address would pass for a file's name.
var keywords = regexp.MustCompile(`(^|\s)(host|hostaddr|dbname|user|password|service)\s*=`)

func (c Config) checkDeployment(problems *process.Problems) {
	_, err := codec.New(c.Encryption.Keys)
	problems.Check("encryption.keys", err)
	if scheme, _, isURL := strings.Cut(string(c.Database), "://"); isURL && scheme != "postgres" && scheme != "postgresql" ||
		!isURL && keywords.MatchString(string(c.Database)) {
		problems.Add("database", "must be a SQLite file, or a postgres:// URL")
	}
	if c.RateLimits.Writes < 1 || c.RateLimits.Reads < 1 {
		problems.Add("rateLimits", "must be 1 or more")
	}
	if c.MaxBacklog < 1 {
		problems.Add("maxBacklog", "must be 1 or more")
	}
	if (c.Listen.TLS.Cert == "") != (c.Listen.TLS.Key == "") {
		problems.Add("listen.tls", "needs both cert and key")
	}
	if secret := c.Auth.Secret; secret != "" && len(secret) < 32 {
		problems.Add("auth.secret", "needs at least 32 characters")
	}
	c.Auth.OIDC.check(problems)
}

func (o OIDC) check(problems *process.Problems) {
	if (o.Issuer == "") != (o.Audience == "") {
		problems.Add("auth.oidc", "needs both issuer and audience")
	}
	for field, address := range map[string]string{"issuer": o.Issuer, "jwksUrl": o.JWKSURL} {
		if u, err := url.Parse(address); address != "" && (err != nil || u.Scheme != "https" && !IsLoopback(u.Hostname())) {
			problems.Add("auth.oidc."+field, "must be an https URL")
		}
	}
	for name, role := range o.Roles {
		if !role.Known() {
			problems.Add("auth.oidc.roles."+name, "%q is not a role", role)
		}
	}
}
