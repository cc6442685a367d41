package config

import (
	"cmp"
	"path/filepath"
	"regexp"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/bank"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

// Pain001 is a version of ISO 20022's credit transfer initiation.
type Pain001 string

// The versions that Sluice writes.
const (
	Pain001V03 Pain001 = "pain.001.001.03"
	Pain001V09 Pain001 = "pain.001.001.09"
)

// Format is that of the files that a bank takes.
type Format string

// The formats.
const (
	ISO20022 Format = "iso20022"
	NACHA    Format = "nacha"
)

// Files makes a partner a bank that takes and gives files. docs/file-rail.md describes each key.
type Files struct {
	Format Format `yaml:"format,omitempty"`
	// Window is how long a file waits for more payments. With none, each payment has a file of its own.
	Window time.Duration `yaml:"window,omitempty"`
	// SFTP, if set, has Sluice itself carry the files between its folders and the bank.
	SFTP   *SFTP  `yaml:"sftp,omitempty"`
	Outbox string `yaml:"outbox"`
	Inbox  string `yaml:"inbox"`
	// Drafts is on the outbox's file system, where the bank's agent does not look.
	Drafts  string  `yaml:"drafts"`
	Version Pain001 `yaml:"version"`
	Debtor  Debtor  `yaml:"debtor"`
	// BasicLatin is false for a bank that takes more than SEPA's basic character set.
	BasicLatin *bool `yaml:"basicLatin,omitempty"`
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
	SortCode      string `yaml:"sortCode,omitempty"`
	// ID is the bank's for the platform: the initiating party's id, or ACH's company id.
	ID      string       `yaml:"id,omitempty"`
	Address rail.Address `yaml:"address,omitempty"`
}

// At is where the account is.
func (d Debtor) At() scheme.Account {
	return scheme.Account{IBAN: d.IBAN, RoutingNumber: d.RoutingNumber, SortCode: d.SortCode}
}

func (d Debtor) address() *pb.Address {
	a := d.Address
	return &pb.Address{Street: a.Street, Building: a.Building, PostalCode: a.PostalCode, Town: a.Town, Region: a.Region, Country: a.Country}
}

// Letters are those that the files may hold.
func (f Files) Letters() scheme.Letters {
	switch {
	case f.Format == NACHA:
		return scheme.ASCII
	case f.BasicLatin == nil || *f.BasicLatin:
		return scheme.BasicLatin
	default:
		return scheme.Letters{}
	}
}

// Account is the debtor's account as the bank's files name it.
func (d Debtor) Account() string { return cmp.Or(d.IBAN, d.AccountNumber) }

// WithDefaults fills in the keys that may be left out.
func (f Files) WithDefaults() Files {
	f.Drafts = cmp.Or(f.Drafts, filepath.Clean(f.Outbox)+".drafts")
	f.Format = cmp.Or(f.Format, ISO20022)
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
	if full.Format != ISO20022 && full.Format != NACHA {
		problems.Add(field+".format", "must be %s or %s", ISO20022, NACHA)
	}
	if f.Window < 0 || f.Window > 24*time.Hour {
		problems.Add(field+".window", "must be from 0s to 24h")
	}
	f.Debtor.check(problems, field+".debtor")
	if f.Format == NACHA && (f.Debtor.RoutingNumber == "" || f.Debtor.AccountNumber == "" || !companyID.MatchString(f.Debtor.ID)) {
		problems.Add(field+".debtor", "needs a routingNumber, an accountNumber, and as its id the company id of 9 or 10 characters that the bank gave you")
	}
	f.SFTP.check(problems, field+".sftp")
}

var companyID = regexp.MustCompile(`^[0-9A-Za-z]{9,10}$`)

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
		if d.BIC == "" && d.RoutingNumber == "" && d.SortCode == "" {
			problems.Add(field, "an accountNumber needs a routingNumber, a sortCode or a bic")
		}
	}
	d.RoutingNumber = problems.Optional(field+".routingNumber", d.RoutingNumber, bank.ParseRoutingNumber)
	d.SortCode = problems.Optional(field+".sortCode", d.SortCode, bank.ParseSortCode)
	d.ID = problems.Line(field+".id", d.ID, 35)
	d.Address = rail.AddressOf(problems.Address(field+".address", d.address()))
	if d.BIC != "" && !bicPattern.MatchString(d.BIC) {
		problems.Add(field+".bic", "must be 8 or 11 capitals and digits, such as COBADEFFXXX")
	}
}

// paths are made relative to the config file.
func (f *Files) paths() []*string { return []*string{&f.Outbox, &f.Inbox, &f.Drafts} }
