package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
)

func write(t *testing.T, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "file")
	content = strings.ReplaceAll(content, "$RAIL", "secrets: [$SECRET], url: 'https://bank.example', keyLife: 1h")
	require.NoError(t, os.WriteFile(file, []byte(strings.ReplaceAll(content, "$SECRET", signing.NewSecret())), 0o600))
	return file
}

func load(t *testing.T, content string) config.Config {
	t.Helper()
	c, err := config.Load(write(t, content))
	require.NoError(t, err)
	return c
}

const complete = `
database: data/sluice.db
encryption: {keys: [MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=]}
temporal: {address: "127.0.0.1:7233"}
auth: {secret: $SECRET}
origins: ["https://app.example.com"]
approval: {thresholds: {eur: 10000.5, JPY: 0}}
deadlines: {approval: 1h}
screening: {sanctionsDir: /lists}
partners:
  any: {$RAIL, currencies: ["*"]}
  sepa: {$RAIL, currencies: [eur]}
  identity: {secrets: [$SECRET, $SECRET]}
accounts: [{org: acme, id: eur, currency: eur, opening: 100}]
`

func TestRulesFollowTheFileAndKeepOtherDefaults(t *testing.T) {
	t.Parallel()
	c := load(t, complete)
	rules := c.Rules()
	assert.Equal(t, map[money.Currency]money.Amount{"EUR": {Minor: 1000050, Currency: "EUR"}, "JPY": {Currency: "JPY"}}, rules.ApprovalFrom)
	assert.Equal(t, time.Hour, rules.Approval)
	assert.Equal(t, config.Default().Deadlines.Settlement, rules.Settlement)
	assert.EqualValues(t, "sepa", c.Banks().Carrying("EUR")[0].Name)
	assert.EqualValues(t, "any", c.Banks().Carrying("USD")[0].Name)
	for _, currency := range money.Currencies() {
		assert.NotEmpty(t, c.Banks().Carrying(currency), currency)
	}
}

func TestPathsAreRelativeToTheFile(t *testing.T) {
	t.Parallel()
	file := write(t, complete)
	c, err := config.Load(file)
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(filepath.Dir(file), "data", "sluice.db"), string(c.Database))
	assert.Equal(t, "/lists", c.Screening.SanctionsDir)
}

func TestNeitherServerNorWorkerFallsBack(t *testing.T) {
	t.Parallel()
	full, empty := load(t, complete), load(t, "")
	require.NoError(t, full.CheckServer())
	require.NoError(t, full.CheckWorker())
	assert.Equal(t, config.Default(), empty)
	for _, key := range []string{"database:", "encryption.keys:", "partners:"} {
		require.ErrorContains(t, empty.CheckServer(), key)
		require.ErrorContains(t, empty.CheckWorker(), key)
	}
	require.ErrorContains(t, empty.CheckServer(), "auth:")
	require.ErrorContains(t, empty.CheckWorker(), "screening:")
}

func TestASecretCanComeFromTheEnvironmentOrAFile(t *testing.T) {
	t.Setenv("SLUICE_TEST_KEY", "from the environment")
	for written, want := range map[string]config.Secret{
		"itself":                            "itself",
		"env:SLUICE_TEST_KEY":               "from the environment",
		"file:" + write(t, "from a file\n"): "from a file",
	} {
		assert.Equal(t, want, load(t, "screening: {apiKey: '"+written+"'}").Screening.APIKey)
	}
}

func TestLoadNamesTheKeyThatIsWrong(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]string{
		`colour: {}`:                                                               "colour is not a known key",
		`approval: {thresholds: {EURO: 1}}`:                                        "not an ISO 4217 currency",
		`approval: {thresholds: {JPY: 1.5}}`:                                       "approval.thresholds.JPY:",
		`approval: {thresholds: {EUR: }}`:                                          "approval.thresholds.EUR:",
		`approval: {thresholds: {eur: 1, EUR: 2}}`:                                 "has EUR twice",
		`approval: {dailyUnapproved: {EUR: -1}}`:                                   "approval.dailyUnapproved.EUR: must not be negative",
		`approval: {dailyTotal: {EUR: "1,000"}}`:                                   "approval.dailyTotal.EUR:",
		`deadlines: {settlement: 0s}`:                                              "deadlines.settlement:",
		`deadlines: {approval: 3600}`:                                              "line 1",
		`origins: ["*"]`:                                                           "origins:",
		`origins: ["https://*.example.com"]`:                                       "origins:",
		`origins: ["https://example.com/"]`:                                        "origins:",
		`auth: {secret: short}`:                                                    "auth.secret:",
		`auth: {secret: "env:SLUICE_TEST_UNSET"}`:                                  "SLUICE_TEST_UNSET is not set",
		`auth: {secret: "file:/absent"}`:                                           "no such file",
		`screening: {url: lists.example}`:                                          "screening.url:",
		`screening: {url: "https://lists.example", sanctionsDir: x}`:               "either url or sanctionsDir",
		`partners: {a: {}}`:                                                        "partners.a.secrets:",
		`partners: {a: {secrets: [password]}}`:                                     "partners.a.secrets:",
		`partners: {a: {secrets: [$SECRET, $SECRET, $SECRET]}}`:                    "partners.a.secrets:",
		`partners: {a: {secrets: [$SECRET], currencies: [EUR]}}`:                   "partners.a.url:",
		`partners: {a: {secrets: [$SECRET], currencies: [EUR], keyLife: 59s}}`:     "partners.a.keyLife:",
		`partners: {a: {$RAIL, currencies: [EUR]}, b: {$RAIL, currencies: [eur]}}`: "EUR is already carried by a",
		`accounts: [{org: platform, id: a, currency: EUR}]`:                        "accounts.a.org:",
		`accounts: [{org: acme, id: a, currency: EUR, opening: -1}]`:               "accounts.a:",
	} {
		_, err := config.Load(write(t, content))
		require.ErrorContains(t, err, want, content)
	}
}
