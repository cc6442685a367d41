package store_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
)

func TestReplicasMayMeetAnEmptyDatabaseTogether(t *testing.T) {
	t.Parallel()
	location := storetest.Location(t)
	var replicas sync.WaitGroup
	for range 6 {
		replicas.Go(func() {
			if db, err := store.Open(t.Context(), location); assert.NoError(t, err) {
				assert.NoError(t, db.Close())
			}
		})
	}
	replicas.Wait()
}

func TestADatabaseOfANewerReleaseIsRefused(t *testing.T) {
	t.Parallel()
	location := storetest.Location(t)
	db, err := store.Open(t.Context(), location)
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.Exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)`))
	_, err = store.Open(t.Context(), location)
	require.ErrorContains(t, err, "newer release")
	_, err = store.OpenAsFound(t.Context(), location)
	require.ErrorContains(t, err, "newer release")
}

func TestACheckCreatesNoSchema(t *testing.T) {
	t.Parallel()
	_, err := store.OpenAsFound(t.Context(), storetest.Location(t))
	require.Error(t, err)
}
