package webhook

import (
	"database/sql"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/codec"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
)

// schemaSix makes a database in which secrets are plain. Its ledger has no triggers.
func schemaSix(t *testing.T, location string) *sql.DB {
	t.Helper()
	driver, dialect := "sqlite", goose.DialectSQLite3
	if store.IsPostgres(location) {
		driver, dialect = "pgx", goose.DialectPostgres
	}
	db, err := sql.Open(driver, location)
	require.NoError(t, err)
	provider, err := goose.NewProvider(dialect, db, os.DirFS("../store/migrations"), goose.WithGoMigrations(goose.NewGoMigration(2, nil, nil)))
	require.NoError(t, err)
	_, err = provider.UpTo(t.Context(), 6)
	require.NoError(t, err)
	return db
}

// bytesOnDisk is what holds the endpoints, free space included.
func bytesOnDisk(t *testing.T, db *store.DB, location string) string {
	t.Helper()
	if store.IsPostgres(location) {
		require.NoError(t, db.Exec(t.Context(), `CHECKPOINT`))
		content, err := store.One(t.Context(), db, store.Value[[]byte], `SELECT pg_read_binary_file(pg_relation_filepath('endpoints'))`)
		require.NoError(t, err)
		return string(content)
	}
	file, err := os.ReadFile(location)
	require.NoError(t, err)
	log, err := os.ReadFile(location + "-wal")
	require.NoError(t, err)
	return string(file) + string(log)
}

func TestAnUpgradeLeavesNoSecretReadable(t *testing.T) {
	t.Parallel()
	location, crm := storetest.Location(t), Key{Org: "acme", ID: "crm"}
	const url = "https://127.0.0.1/hooks"
	secrets := []string{signing.NewSecret(), signing.NewSecret(), signing.NewSecret()}
	old := schemaSix(t, location)
	_, err := old.ExecContext(t.Context(), `INSERT INTO endpoints (org, id, url, created_by, secret) VALUES ('acme', 'crm', $1, 'alice', $2), ('acme', 'erp', $1, 'alice', $3)`,
		url, secrets[1], secrets[0])
	require.NoError(t, err)
	_, err = old.ExecContext(t.Context(), `UPDATE endpoints SET old_secret = secret, secret = $1, rotated_at = 1 WHERE id = 'crm'`, secrets[2])
	require.NoError(t, err)
	require.NoError(t, old.Close())

	db, err := store.Open(t.Context(), location)
	require.NoError(t, err)
	defer db.Close()
	keys, err := codec.New([]string{firstKey})
	require.NoError(t, err)
	require.NoError(t, Reseal(t.Context(), db, keys, slog.New(slog.DiscardHandler)))

	stored := bytesOnDisk(t, db, location)
	has := strings.Contains // a failing assert.Contains would print the whole database
	require.True(t, has(stored, url))
	for i, secret := range secrets {
		assert.False(t, has(stored, secret), "secret %d", i)
	}
	_, again, err := Create(t.Context(), db, keys, erp, url, process.Person{"alice"})
	require.NoError(t, err)
	assert.Equal(t, secrets[0], again)
	_, _, err = Create(t.Context(), db, keys, crm, url, process.Person{"alice"})
	require.ErrorIs(t, err, ErrOthersSecret, "nobody knows who rotated it")
}

func TestAnUpgradeBringsWhatIsKnownIntoTheAuditTrail(t *testing.T) {
	t.Parallel()
	location, began := storetest.Location(t), time.Now()
	old := schemaSix(t, location)
	_, err := old.ExecContext(t.Context(), `INSERT INTO endpoints (org, id, url, created_by, secret, rotated_at)
		VALUES ('acme', 'crm', 'u', 'alice', 's', 7), ('acme', 'erp', 'u', 'bob', 's', 0)`)
	require.NoError(t, err)
	_, err = old.ExecContext(t.Context(), `INSERT INTO clearances (org, id, name, hit, clearance, revoked_by, revoked_at)
		VALUES ('acme', 'c1', 'ada', '1', '', 'carol', 9), ('acme', 'c2', 'ada', '2', '', NULL, NULL)`)
	require.NoError(t, err)
	require.NoError(t, old.Close())

	db, err := store.Open(t.Context(), location)
	require.NoError(t, err)
	defer db.Close()
	records, err := db.AuditTrail(t.Context(), store.AuditFilter{Org: "acme", ForStaff: true}, 9)
	require.NoError(t, err)
	var told []string
	for _, r := range records {
		told = append(told, r.GetActor()+" "+process.Word(r.GetAction())+" "+r.GetTarget())
		require.NoError(t, process.CheckName(r.Place), "it must do as a page token")
	}
	require.Equal(t, []string{"bob create endpoint erp", "carol revoke clearance c1", "alice create endpoint crm"}, told)
	assert.WithinRange(t, records[0].GetTime().AsTime(), began, time.Now())
}
