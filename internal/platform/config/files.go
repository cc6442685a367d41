package config

import (
	"cmp"
	"path/filepath"
	"regexp"
	"time"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/bank"
)

// Pain001 is a version of ISO 20022's credit transfer initiation.
type Pain001 string

// The versions that Sluice writes.
const (
	Pain001V03 Pain001 = "pain.001.001.03"
	Pain001V09 Pain001 = "pain.001.001.09"
)

// Files makes a partner a bank that takes and gives ISO 20022 files. docs/file-rail.md describes each key.
type Files struct {
	Outbox string `yaml:"outbox"`
	Inbox  string `yaml:"inbox"`
	// Drafts is on the outbox's file system, where the bank's agent does not look.
	Drafts  string  `yaml:"drafts"`
	Version Pain001 `yaml:"version"`
	Debtor  Debtor  `yaml:"debtor"`
	// BasicLatin is for a bank that takes only SEPA's basic character set.
	BasicLatin bool `yaml:"basicLatin"`
	// UnreadableAfter is how long a file that cannot be read must stay unchanged before it is given up.
	UnreadableAfter time.Duration `yaml:"unreadableAfter"`
}

// Debtor is the platform's own account at the bank.
type Debtor struct {
	Name          string `yaml:"name"`
	IBAN          string `yaml:"iban"`
	AccountNumber string `yaml:"accountNumber"`
	BIC           string `yaml:"bic"`
	RoutingNumber string `yaml:"routingNumber"`
}

// Account is the debtor's account as the bank's files name it.
func (d Debtor) Account() string { return cmp.Or(d.IBAN, d.AccountNumber) }

// WithDefaults fills in the keys that may be left out.
func (f Files) WithDefaults() Files {
	f.Drafts = cmp.Or(f.Drafts, filepath.Clean(f.Outbox)+".drafts")
	f.Version = cmp.Or(f.Version, Pain001V09)
	f.UnreadableAfter = cmp.Or(f.UnreadableAfter, time.Minute)
	return f
}

// check also puts the debtor in its normal form.
func (f *Files) check(problems *process.Problems, field string) {
	full := f.WithDefaults()
	taken := map[string]string{}
	for _, folder := range []struct{ key, path string }{{"outbox", full.Outbox}, {"inbox", full.Inbox}, {"drafts", full.Drafts}} {
		path := filepath.Clean(folder.path)
		if folder.path == "" {
			problems.Add(field+"."+folder.key, "is required")
		} else if other, ok := taken[path]; ok {
			problems.Add(field+"."+folder.key, "must be another folder than %s", other)
		}
		taken[path] = folder.key
	}
	if full.Version != Pain001V09 && full.Version != Pain001V03 {
		problems.Add(field+".version", "must be %s or %s", Pain001V09, Pain001V03)
	}
	if f.UnreadableAfter < 0 {
		problems.Add(field+".unreadableAfter", "must be greater than zero")
	}
	f.Debtor.check(problems, field+".debtor")
}

// The narrower of the two schemas' patterns.
var bicPattern = regexp.MustCompile(`^[A-Z]{6}[A-Z2-9][A-NP-Z0-9]([A-Z0-9]{3})?$`)

func (d *Debtor) check(problems *process.Problems, field string) {
	d.Name = problems.Name(field+".name", d.Name)
	switch {
	case (d.IBAN == "") == (d.AccountNumber == ""):
		problems.Add(field, "give either an iban or an accountNumber")
	case d.IBAN != "":
		d.IBAN = problems.Parsed(field+".iban", d.IBAN, bank.ParseIBAN)
	default:
		d.AccountNumber = problems.Parsed(field+".accountNumber", d.AccountNumber, bank.ParseAccountNumber)
		if d.BIC == "" && d.RoutingNumber == "" {
			problems.Add(field, "an accountNumber needs a routingNumber or a bic")
		}
	}
	if d.RoutingNumber != "" {
		d.RoutingNumber = problems.Parsed(field+".routingNumber", d.RoutingNumber, bank.ParseRoutingNumber)
	}
	if d.BIC != "" && !bicPattern.MatchString(d.BIC) {
		problems.Add(field+".bic", "must be 8 or 11 capitals and digits, such as COBADEFFXXX")
	}
}

// paths are made relative to the config file.
func (f *Files) paths() []*string { return []*string{&f.Outbox, &f.Inbox, &f.Drafts} }
