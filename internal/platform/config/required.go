package config

import (
	"net"

	"github.com/sluice-gateway/sluice/internal/process"
)

// CheckStorage refuses a config with which the database and the engine cannot be read.
func (c Config) CheckStorage() error {
	problems := c.missingStorage()
	return problems.Err()
}

func (c Config) missingStorage() (problems process.Problems) {
	if c.Database == "" {
		problems.Add("database", "is required")
	}
	if len(c.Encryption.Keys) == 0 {
		problems.Add("encryption.keys", "is required: nothing goes to Temporal unencrypted. Make a key with `openssl rand -base64 32`")
	}
	return problems
}

// CheckServer refuses a config on which a server must not run.
func (c Config) CheckServer() error {
	problems := c.missing()
	if c.Auth.Secret == "" && c.Auth.OIDC.Issuer == "" {
		problems.Add("auth", "needs secret or oidc: the server never runs without authentication")
	}
	for _, address := range []string{c.Listen.GRPC, c.Listen.HTTP} {
		if host, _, _ := net.SplitHostPort(address); !IsLoopback(host) && c.Listen.TLS.Cert == "" && !c.Listen.Plaintext {
			problems.Add("listen", "%s would take tokens from the network in the clear: give tls, or plaintext: true behind a proxy that has it", address)
		}
	}
	return problems.Err()
}

// CheckWorker refuses a config on which a worker must not run.
func (c Config) CheckWorker() error {
	problems := c.missing()
	if !c.HasScreening() {
		problems.Add("screening", "needs url or sanctionsDir: the worker never pays unscreened")
	}
	return problems.Err()
}

func (c Config) missing() process.Problems {
	problems := c.missingStorage()
	if !c.HasRail() {
		problems.Add("partners", "needs one that carries a currency: only `sluice up` has a sandbox")
	}
	return problems
}
