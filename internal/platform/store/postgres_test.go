package store_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
)

// onPostgres runs a test directly and through PgBouncer, in the suite's second run. admin is a direct connection.
func onPostgres(t *testing.T, settings string, test func(t *testing.T, url string, admin *pgx.Conn)) {
	t.Helper()
	server := storetest.Server()
	if server == nil {
		return
	}
	for _, route := range []string{"direct", "pooled"} {
		t.Run(route, func(t *testing.T) {
			url := storetest.Location(t)
			admin, err := pgx.Connect(t.Context(), url)
			require.NoError(t, err)
			defer func() { assert.NoError(t, admin.Close(t.Context())) }()
			if route == "pooled" {
				url = strings.Replace(url, server.Addr, storetest.PgBouncer(t, server.Addr, settings), 1)
			}
			test(t, url, admin)
		})
	}
}

func openAt(t *testing.T, location string) *store.DB {
	t.Helper()
	db, err := store.Open(t.Context(), location)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

func countOn(t *testing.T, conn *pgx.Conn, from string) (n int) {
	t.Helper()
	assert.NoError(t, conn.QueryRow(t.Context(), `SELECT COUNT(*) FROM `+from).Scan(&n))
	return n
}

const advisoryLocks = `pg_locks WHERE locktype = 'advisory' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`

func TestMoreReplicasThanSessionsStartAndWorkTogether(t *testing.T) {
	t.Parallel()
	onPostgres(t, "default_pool_size = 2", func(t *testing.T, url string, admin *pgx.Conn) {
		t.Helper()
		var replicas sync.WaitGroup
		for range 6 {
			replicas.Go(func() {
				db, err := store.Open(t.Context(), url)
				if err != nil {
					t.Error(err)
					return
				}
				defer db.Close()
				for range 10 {
					assert.NoError(t, db.Exec(t.Context(), `INSERT INTO probes VALUES ($1)`, "x"))
					assert.NoError(t, db.Ping(t.Context()))
				}
			})
		}
		replicas.Wait()
		assert.Equal(t, 60, countOn(t, admin, "probes"))
		assert.Zero(t, countOn(t, admin, advisoryLocks))
	})
}

func TestAMigrationThatIsCutOffLeavesNoLock(t *testing.T) {
	t.Parallel()
	onPostgres(t, "", func(t *testing.T, url string, admin *pgx.Conn) {
		t.Helper()
		// A table of the same name, not yet committed, holds the migration up.
		_, err := admin.Exec(t.Context(), `BEGIN; CREATE TABLE endpoints ()`)
		require.NoError(t, err)
		ctx, cutOff := context.WithCancel(t.Context())
		defer cutOff()
		failed := make(chan error)
		go func() { _, err := store.Open(ctx, url); failed <- err }()
		require.Eventually(t, func() bool { return countOn(t, admin, advisoryLocks) == 1 }, time.Minute, 10*time.Millisecond)
		cutOff()
		require.Error(t, <-failed)
		_, err = admin.Exec(t.Context(), `ROLLBACK`)
		require.NoError(t, err)

		openAt(t, url)
		assert.Zero(t, countOn(t, admin, advisoryLocks))
	})
}

func TestStatementsArePreparedOnlyInASessionOfOnesOwn(t *testing.T) {
	t.Parallel()
	onPostgres(t, "", func(t *testing.T, url string, _ *pgx.Conn) {
		t.Helper()
		prepared, err := store.One(t.Context(), openAt(t, url), store.Value[bool], `SELECT COUNT(*) > $1 FROM pg_prepared_statements`, 0)
		require.NoError(t, err)
		assert.Equal(t, strings.HasSuffix(t.Name(), "direct"), prepared)
	})
}

func TestAWriteIsReadCommittedWhateverTheDefault(t *testing.T) {
	t.Parallel()
	onPostgres(t, "", func(t *testing.T, url string, admin *pgx.Conn) {
		t.Helper()
		_, err := admin.Exec(t.Context(), `ALTER DATABASE `+admin.Config().Database+` SET default_transaction_isolation = 'repeatable read'`)
		require.NoError(t, err)
		db := openAt(t, url)
		require.NoError(t, db.Write(t.Context(), func(tx store.Tx) error {
			for want := range 2 {
				n, err := store.One(t.Context(), tx, store.Value[int], `SELECT COUNT(*) FROM probes`)
				require.NoError(t, err)
				assert.Equal(t, want, n)
				require.NoError(t, db.Exec(t.Context(), `INSERT INTO probes VALUES ('')`))
			}
			return nil
		}))
	})
}

func TestAClientThatFallsSilentLosesItsLocks(t *testing.T) {
	t.Parallel()
	onPostgres(t, "", func(t *testing.T, url string, admin *pgx.Conn) {
		t.Helper()
		require.NoError(t, openAt(t, url).Write(t.Context(), func(tx store.Tx) error {
			patience, err := store.One(t.Context(), tx, store.Value[string], `SHOW idle_in_transaction_session_timeout`)
			assert.Equal(t, "10s", patience)
			return err
		}))
		require.Error(t, openAt(t, url+"&idle_in_transaction_session_timeout=1s").Write(t.Context(), func(tx store.Tx) error {
			_, err := tx.ExecContext(t.Context(), `LOCK TABLE probes`)
			require.NoError(t, err)
			assert.Zero(t, countOn(t, admin, "probes"), "this waits for the lock")
			return nil
		}))
	})
}
