package store_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestASearchForDamageGoesRoundAndKeepsWhatItFound(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t)
	for _, id := range []string{"a", "b", "c", "d", "e"} {
		claim(t, db, payment("demo", id))
	}
	all, err := store.All(t.Context(), db, store.Value[process.Reference], `SELECT reference FROM processes ORDER BY reference`)
	require.NoError(t, err)
	put := func(reference process.Reference, status []byte) (was []byte) {
		was, err := store.One(t.Context(), db, store.Value[[]byte], `SELECT status FROM processes WHERE reference = $1`, reference)
		require.NoError(t, err)
		require.NoError(t, db.Exec(t.Context(), `UPDATE processes SET status = $1 WHERE reference = $2`, status, reference))
		return was
	}
	next := func(records int, whole bool) []process.Reference {
		s, err := db.SomeDamage(t.Context(), records)
		require.NoError(t, err)
		assert.Equal(t, whole, s.Whole)
		return slices.Sorted(maps.Keys(s.Found))
	}
	garbage := []byte{0xff}

	sound := put(all[2], garbage)
	assert.Empty(t, next(2, false))
	assert.Equal(t, all[2:3], next(2, false))
	put(all[0], garbage)
	assert.Equal(t, all[2:3], next(2, false), "it is reported until it is mended")
	put(all[2], sound)
	assert.Equal(t, all[:1], next(2, false), "the search has begun again")

	put(all[4], garbage)
	ends := []process.Reference{all[0], all[4]}
	everything, err := db.AllDamage(t.Context())
	require.NoError(t, err)
	assert.True(t, everything.Whole)
	assert.Len(t, everything.Found, 2)
	assert.Equal(t, ends, next(1, false), "what a whole search found is kept too")

	require.NoError(t, db.Exec(t.Context(), `DROP TABLE damaged_records`))
	assert.Equal(t, ends, next(1, true), "with nowhere to note its place, it reads all")
}
