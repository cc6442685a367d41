package store_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
)

// Every other entry is a hold.
const manyEntries = `
INSERT INTO accounts VALUES ('acme', 'eur', 'EUR', 0, 0, 2500, FALSE);
INSERT INTO movements VALUES ('m', '', '', 0);
WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 2500)
INSERT INTO entries SELECT 'acme', 'eur', n, 'm', 1, '', 'EUR', 3, -3 * (n % 2), 0, 0, 5000 - n, '' FROM numbers`

func TestTheReleasesEntriesAreSummedUpInWholeSpans(t *testing.T) {
	t.Parallel()
	const released = 6
	location := storetest.Location(t)
	require.NoError(t, store.MakeAt(t.Context(), location, released, manyEntries))
	db, err := store.Open(t.Context(), location)
	require.NoError(t, err)
	defer db.Close()
	spans, err := store.All(t.Context(), db, store.Value[string],
		`SELECT upto || ' ' || earliest || ' ' || latest || ' ' || booked || ' ' || bookings FROM entry_spans ORDER BY upto`)
	require.NoError(t, err)
	assert.Equal(t, []string{"1000 4000 4999 1500 500", "2000 3000 3999 1500 500"}, spans)
}
