// Package config reads the one YAML file that the server and the worker share.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

// Config is the file's content. docs/configuration.md describes each key.
type Config struct {
	// Database is a SQLite file, or a PostgreSQL URL.
	Database   Secret     `yaml:"database"`
	Encryption Encryption `yaml:"encryption"`
	RateLimits RateLimits `yaml:"rateLimits"`
	// MaxBacklog is how many new processes may wait for a busy worker.
	MaxBacklog int      `yaml:"maxBacklog"`
	Temporal   Temporal `yaml:"temporal"`
	Listen     Listen   `yaml:"listen"`
	Auth       Auth     `yaml:"auth"`
	// Origins are the web pages that may call the JSON API.
	Origins   []string                    `yaml:"origins"`
	Approval  Approval                    `yaml:"approval"`
	Deadlines process.Deadlines           `yaml:"deadlines"`
	Screening Screening                   `yaml:"screening"`
	Partners  map[process.Partner]Partner `yaml:"partners"`
	Accounts  []Account                   `yaml:"accounts"`
	Watcher   Watcher                     `yaml:"watcher"`
	Webhooks  Webhooks                    `yaml:"webhooks"`
}

// Webhooks says where customers' endpoints may be.
type Webhooks struct {
	AllowPrivate []netip.Prefix `yaml:"allowPrivate"`
}

// Approval holds, by currency, the platform's limits. An org's own are in the database.
type Approval struct {
	// Thresholds holds the amount from which a payment needs an approver.
	Thresholds map[string]string `yaml:"thresholds"`
	// TwoApprovers holds the amount from which it needs two.
	TwoApprovers map[string]string `yaml:"twoApprovers"`
	// DailyUnapproved holds what an org may pay in 24 hours with no approval, and DailyTotal what it may pay in all.
	DailyUnapproved map[string]string `yaml:"dailyUnapproved,omitempty"`
	DailyTotal      map[string]string `yaml:"dailyTotal,omitempty"`
}

// Screening names either a folder of sanctions lists, or a partner.
type Screening struct {
	SanctionsDir string `yaml:"sanctionsDir"`
	URL          string `yaml:"url"`
	APIKey       Secret `yaml:"apiKey"`
	Dataset      string `yaml:"dataset"`
	// MaxAge is the age from which a list in the folder is reported as stale.
	MaxAge time.Duration `yaml:"maxAge"`
	// Countries are those whose accounts, banks and addresses are a hit.
	Countries []string `yaml:"countries"`
}

// Partner is an outside party that sends callbacks, and may carry payments.
type Partner struct {
	// Secrets verify its callbacks. There are two while one replaces the other.
	Secrets []Secret `yaml:"secrets"`
	URL     string   `yaml:"url"`
	APIKey  Secret   `yaml:"apiKey"`
	// Currencies are those that it carries. "*" is all that no other partner names.
	Currencies []string `yaml:"currencies"`
	// Schemes are those that it carries them in. Left out, they are all that it can.
	Schemes []scheme.Name `yaml:"schemes,omitempty"`
	// TimeZone is the bank's, and CutOffs the time of day there until which it takes each scheme's payments.
	TimeZone string                 `yaml:"timeZone,omitempty"`
	CutOffs  map[scheme.Name]string `yaml:"cutOffs,omitempty"`
	// KeyLife is how long it remembers an idempotency key.
	KeyLife time.Duration `yaml:"keyLife"`
	// Files takes the place of URL, for a bank that takes files.
	Files *Files `yaml:"files"`
	// Identity makes it the partner that verifies applicants.
	Identity bool `yaml:"identity"`
}

// Account is opened when the server starts, unless it exists.
type Account struct {
	Org      process.Org       `yaml:"org"`
	ID       process.AccountID `yaml:"id"`
	Currency string            `yaml:"currency"`
	Opening  string            `yaml:"opening"`
	// Holder is the name that payees see as who paid.
	Holder string `yaml:"holder,omitempty"`
}

// Default is the config of an empty file.
func Default() Config {
	const day = 24 * time.Hour
	return Config{
		Listen: Listen{GRPC: "127.0.0.1:8481", HTTP: "127.0.0.1:8480"},
		Deadlines: process.Deadlines{
			Approval: 3 * day, Compliance: day, Settlement: 5 * day, Verification: 7 * day, Information: 14 * day, Case: 5 * day,
		},
		Watcher:    Watcher{RemindAfter: day, WatcherLimits: process.WatcherLimits{MaxSteps: 10, MaxTokens: 60_000, ApproveWithin: time.Hour}},
		RateLimits: RateLimits{Writes: 500, Reads: 5000},
		MaxBacklog: 500,
		Screening:  Screening{Dataset: "sanctions", MaxAge: 14 * day, Countries: []string{"CU", "IR", "KP"}},
	}
}

// Load reads a file. Paths in it are relative to its folder.
func Load(file string) (Config, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return Config{}, err
	}
	c := Default()
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	if err := decoder.Decode(&c); err != nil && !errors.Is(err, io.EOF) {
		return Config{}, fmt.Errorf("%s: %s", file, inPlainWords(err))
	}
	if !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) {
		return Config{}, fmt.Errorf("%s: has a second document, after a line of ---", file)
	}
	folder, err := filepath.Abs(filepath.Dir(file))
	if err != nil {
		return Config{}, err
	}
	paths := []*string{(*string)(&c.Database), &c.Screening.SanctionsDir, &c.Listen.TLS.Cert, &c.Listen.TLS.Key}
	for _, p := range c.Partners {
		if p.Files != nil {
			paths = append(paths, p.Files.paths()...)
		}
	}
	for _, path := range paths {
		if *path != "" && !filepath.IsAbs(*path) && !strings.Contains(*path, "://") && !keywords.MatchString(*path) {
			*path = filepath.Join(folder, *path)
		}
	}
	if err := c.check(); err != nil {
		return Config{}, fmt.Errorf("%s: %w", file, err)
	}
	return c, nil
}

var goTypes = regexp.MustCompile(`field (\S+) not found in type \S+`)

// inPlainWords takes Go's type names out of the YAML library's messages.
func inPlainWords(err error) string {
	text := strings.ReplaceAll(err.Error(), "into time.Duration", "into a duration such as 90m or 72h")
	return goTypes.ReplaceAllString(text, "$1 is not a known key")
}
