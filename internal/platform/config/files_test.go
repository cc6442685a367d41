package config_test

import (
	"path/filepath"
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
