package config_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/config"
)

func TestAFilePartnerNeedsOnlyFoldersAndADebtor(t *testing.T) {
	t.Parallel()
	file := write(t, `partners: {bank: {currencies: [EUR], files: {outbox: out/, inbox: in, debtor: {name: Acme, iban: de89 3704 0044 0532 0130 00}}}}`)
	c, err := config.Load(file)
	require.NoError(t, err)
	files := c.Partners["bank"].Files.WithDefaults()
	assert.EqualValues(t, "bank", c.Banks().Carrying("EUR")[0].Name)
	assert.Equal(t, filepath.Join(filepath.Dir(file), "out.drafts"), files.Drafts)
	assert.Equal(t, config.Pain001V09, files.Version)
	assert.Equal(t, "DE89370400440532013000", files.Debtor.Account())
}

func TestAFilePartnersWrongKeyIsNamed(t *testing.T) {
	t.Parallel()
	for files, want := range map[string]string{
		`inbox: in`:                              "files.outbox: is required",
		`outbox: x, inbox: ./x`:                  "files.inbox: must be another folder than outbox",
		`outbox: x, drafts: x`:                   "files.drafts: must be another folder than outbox",
		`version: pain.001.001.11`:               "files.version:",
		`unreadableAfter: -1s`:                   "files.unreadableAfter:",
		`debtor: {iban: DE89370400440532013000}`: "files.debtor.name:",
		`debtor: {name: A}`:                      "give either an iban or an accountNumber",
		`debtor: {iban: DE88370400440532013000}`: "files.debtor.iban:",
		`debtor: {accountNumber: "1"}`:           "needs a routingNumber, a sortCode or a bic",
		`debtor: {routingNumber: "1"}`:           "files.debtor.routingNumber:",
		`debtor: {bic: COBADE}`:                  "files.debtor.bic:",
	} {
		_, err := config.Load(write(t, "partners: {bank: {files: {"+files+"}}}"))
		require.ErrorContains(t, err, want, files)
	}
}

func TestADebtorThatAFileWouldCutIsRefused(t *testing.T) {
	t.Parallel()
	const (
		german   = `files: {outbox: out, inbox: in, debtor: {iban: DE89370400440532013000, `
		american = `currencies: [USD], files: {format: nacha, outbox: out, inbox: in, debtor: {routingNumber: "021000021", accountNumber: "1", id: "123456789", `
		euros    = `currencies: [EUR], ` + german
	)
	name := func(length int) string { return "name: " + strings.Repeat("A", length) }
	for partner, want := range map[string]string{
		euros + name(70):       "",
		euros + name(71):       "debtor.name: has 71 characters as the bank gets it, and SEPA carries 70",
		euros + name(69) + "ß": "debtor.name: has 71 characters",
		euros + `name: "ⵣⵣ"`:   "debtor.name: cannot be written in the Latin letters",
		euros + "name: A, address: {country: DE, town: " + strings.Repeat("ß", 18) + "}": "debtor.address.town: has 36 characters",
		`currencies: ["*"], ` + german + name(71):                                        "SEPA carries 70",
		`currencies: [USD], ` + german + name(140):                                       "",
		`currencies: [USD], ` + german + name(139) + "ß":                                 "has 141 characters",
		`schemes: [INTERNATIONAL], ` + euros + name(140):                                 "",
		american + name(23): "",
		american + name(24): "debtor.name: has 24 characters as the bank gets it, and a NACHA file carries 23",
	} {
		if _, err := config.Load(write(t, "partners: {bank: {"+partner+"}}}}")); want == "" {
			assert.NoError(t, err, partner)
		} else {
			assert.ErrorContains(t, err, want, partner)
		}
	}
}
