package store_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestOrgsAreThoseWithAnAccountOrAProcess(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t)
	orgs := func(after process.Org, limit int) []string {
		names, err := ledger.Orgs(t.Context(), db, after, limit)
		require.NoError(t, err)
		return names
	}
	assert.Empty(t, orgs("", 9))
	write(t, db, func(tx store.Tx) error {
		for _, key := range [][2]string{{"busy", "1"}, {"busy", "2"}, {"applying", "1"}, {"new", "1"}} {
			if _, err := tx.Claim(t.Context(), payment(key[0], key[1])); err != nil {
				return err
			}
		}
		_, err := tx.Changed(t.Context(), `INSERT INTO accounts (org, id, currency, available, held, entries, frozen)
			VALUES ('busy', 'eur', 'EUR', 0, 0, 0, FALSE), ('idle', 'eur', 'EUR', 0, 0, 0, FALSE)`)
		return err
	})
	assert.Equal(t, []string{"applying", "busy", "idle", "new"}, orgs("", 9))
	assert.Equal(t, []string{"busy", "idle"}, orgs("applying", 2))
}
