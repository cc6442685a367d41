package config

import (
	"errors"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/process"
)

// check finds what is wrong with the keys that are there. CheckServer and CheckWorker find what is missing.
func (c Config) check() error {
	var problems process.Problems
	c.rules(&problems)
	for _, origin := range c.Origins {
		if u, err := url.Parse(origin); err != nil || u.Host == "" || origin != u.Scheme+"://"+u.Host || strings.Contains(origin, "*") {
			problems.Add("origins", "%q is not an origin such as https://app.example.com", origin)
		}
	}
	c.checkDeployment(&problems)
	c.Watcher.check(&problems)
	for i, code := range c.Screening.Countries {
		c.Screening.Countries[i] = problems.Country("screening.countries", code)
	}
	if c.Screening.MaxAge <= 0 {
		problems.Add("screening.maxAge", "must be more than zero")
	}
	if c.Screening.URL != "" {
		checkURL(&problems, "screening.url", c.Screening.URL)
		if c.Screening.Dataset == "" {
			problems.Add("screening.dataset", "must not be empty")
		}
		if c.Screening.SanctionsDir != "" {
			problems.Add("screening", "give either url or sanctionsDir")
		}
	}
	inboxes := map[string]process.Partner{}
	for _, name := range slices.Sorted(maps.Keys(c.Partners)) {
		if files := c.Partners[name].Files; files != nil {
			if other := inboxes[filepath.Clean(files.Inbox)]; other != "" {
				problems.Add("partners."+string(name)+".files.inbox", "is already that of %s", other)
			}
			inboxes[filepath.Clean(files.Inbox)] = name
		}
		problems.Check("partners."+string(name), process.CheckName(string(name)))
		c.Partners[name].check(&problems, "partners."+string(name))
	}
	for i, account := range c.Accounts {
		field := "accounts." + string(account.ID)
		if slices.ContainsFunc(c.Accounts[:i], account.Is) {
			problems.Add(field, "is listed twice for org %s", account.Org)
		}
		problems.Check(field+".org", process.CheckName(string(account.Org)))
		problems.Check(field+".id", process.CheckName(string(account.ID)))
		if account.Org == process.Platform || account.Org == process.AllOrgs {
			problems.Add(field+".org", "%q is not a customer", account.Org)
		}
		_, err := account.Balance()
		problems.Check(field, err)
	}
	return problems.Err()
}

func (p Partner) check(problems *process.Problems, field string) {
	if p.Files != nil {
		if p.URL != "" || p.Identity || len(p.Secrets) > 0 {
			problems.Add(field, "has files, so it takes no url, secrets or identity")
		}
		p.Files.check(problems, field+".files")
		p.checkDebtorFits(problems, field+".files.debtor")
		return
	}
	if len(p.Secrets) < 1 || len(p.Secrets) > 2 {
		problems.Add(field+".secrets", "needs one secret, or two while rotating")
	}
	for _, secret := range p.Secrets {
		problems.Check(field+".secrets", signing.CheckSecret(string(secret)))
	}
	if len(p.Currencies) > 0 || p.Identity {
		checkURL(problems, field+".url", p.URL)
	}
	if len(p.Currencies) > 0 && p.KeyLife < time.Minute {
		problems.Add(field+".keyLife", "must say how long the partner remembers an idempotency key: 1m or more")
	}
}

func checkURL(problems *process.Problems, field, address string) {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		problems.Add(field, "must be an http or https URL")
	}
}

func (c Config) holders(problems *process.Problems) map[process.AccountKey]string {
	names := map[process.AccountKey]string{}
	for _, account := range c.Accounts {
		if account.Holder != "" {
			names[process.AccountKey{Org: account.Org, ID: account.ID}] = problems.Name("accounts."+string(account.ID)+".holder", account.Holder)
		}
	}
	return names
}

// Is reports whether both name the same account.
func (a Account) Is(other Account) bool { return a.Org == other.Org && a.ID == other.ID }

// Balance is what the account opens with.
func (a Account) Balance() (money.Amount, error) {
	currency, err := money.ParseCurrency(a.Currency)
	if err != nil || a.Opening == "" {
		return money.Amount{Currency: currency}, err
	}
	opening, err := currency.ParseSigned(a.Opening)
	if err == nil && opening.Minor < 0 {
		err = errors.New("must not be negative")
	}
	return opening, err
}

// HasRail reports whether any partner carries payments.
func (c Config) HasRail() bool { return len(c.Banks()) > 0 }

// HasScreening reports whether names can be screened.
func (c Config) HasScreening() bool { return c.Screening.URL != "" || c.Screening.SanctionsDir != "" }
