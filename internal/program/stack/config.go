package stack

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/process"
)

// DemoOrg is the sandbox's customer.
const DemoOrg process.Org = "demo"

// userConfig is the config file with the flags laid over it.
func (o Options) userConfig() (c config.Config, err error) {
	c = config.Default()
	if o.ConfigFile != "" {
		if c, err = config.Load(o.ConfigFile); err != nil {
			return c, err
		}
	}
	if c.Database != "" || c.Temporal.Address+c.Temporal.Namespace != "" || c.Listen.TLS != (config.TLS{}) {
		return c, errors.New("config: `sluice up` serves loopback, with its own database and engine; database, temporal and listen.tls are for `sluice server` and `sluice worker`")
	}
	if o.FileBanks && c.HasRail() {
		return c, errors.New("--file-banks is for a sandbox, and the config has a real rail: pretend money must never meet a real bank")
	}
	for name, p := range c.Partners {
		if !c.HasRail() && p.Files != nil && p.Files.SFTP != nil {
			return c, fmt.Errorf("config: partners.%s carries no currency, so this is a sandbox, which must not fetch a real bank's files", name)
		}
	}
	c.Listen = config.Listen{GRPC: cmp.Or(o.GRPCAddr, c.Listen.GRPC), HTTP: cmp.Or(o.HTTPAddr, c.Listen.HTTP)}
	if o.SanctionsDir != "" {
		c.Screening = config.Screening{Countries: c.Screening.Countries, MaxAge: c.Screening.MaxAge}
		c.Screening.SanctionsDir, err = filepath.Abs(o.SanctionsDir)
	}
	return c, err
}

// withSandbox fills in what a config without a rail leaves open. One with a rail gets none of it:
// pretend money and pretend screening must never meet a real bank.
func withSandbox(c config.Config, url string, secret config.Secret) config.Config {
	partners := map[process.Partner]config.Partner{}
	maps.Copy(partners, c.Partners)
	partners[sandbox.Name] = config.Partner{
		Secrets: []config.Secret{secret}, URL: url, Currencies: []string{"*"}, KeyLife: sandbox.KeyLife,
		Identity: c.Rules().Verifier == "",
	}
	c.Partners = partners

	c.Watcher.AlertURL = cmp.Or(c.Watcher.AlertURL, config.Secret(url+"/alerts"))
	if !c.HasScreening() {
		c.Screening.URL, c.Screening.APIKey, c.Screening.Dataset = url, "", string(sandbox.Name)
	}
	if c.Approval.Thresholds == nil {
		c.Approval.Thresholds = map[string]string{"USD": "10000", "EUR": "10000", "JPY": "1000000"}
		// Only beside these thresholds, since it would cap a higher one of the user's.
		if c.Approval.TwoApprovers == nil {
			c.Approval.TwoApprovers = map[string]string{"USD": "100000", "EUR": "100000", "JPY": "10000000"}
		}
	}
	for _, demo := range []config.Account{
		{Org: DemoOrg, ID: "usd", Currency: "USD", Opening: "1000000"},
		{Org: DemoOrg, ID: "eur", Currency: "EUR", Opening: "1000000"},
		{Org: DemoOrg, ID: "jpy", Currency: "JPY", Opening: "100000000"},
	} {
		if !slices.ContainsFunc(c.Accounts, demo.Is) {
			c.Accounts = append(c.Accounts, demo)
		}
	}
	return c
}

// addBanks makes the pretend file banks partners. In a folder that has had them, they stay without the flag: they
// then carry nothing new, and see through what they have.
func (s *stack) addBanks(partners map[process.Partner]config.Partner, carry bool) {
	if _, err := os.Stat(s.dir.Banks()); err != nil && !carry {
		return
	}
	s.banks, s.runtime.FileBanks = sandbox.Banks(s.dir.Banks()), carry
	for _, b := range s.banks {
		p := config.Partner{Files: &b.Files}
		if carry {
			p.Currencies, p.Schemes = []string{string(b.Currency)}, b.Schemes
		}
		partners[b.Name] = p
	}
}
