package store_test

import (
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestAFileIsItsOrgsAndStaysOnlyIfItIsUsed(t *testing.T) {
	t.Parallel()
	db, ctx, now := storetest.Open(t), t.Context(), time.Now()
	upload := func(org process.Org, content string) store.FileHash {
		hash, _, err := db.Upload(ctx, org, nil, strings.NewReader(content), now)
		require.NoError(t, err)
		return hash
	}
	keep := func(org process.Org, hash store.FileHash) bool {
		found, err := db.KeepFile(ctx, org, string(hash))
		require.NoError(t, err)
		return found
	}
	shared, unused, statement := upload("demo", "shared"), upload("demo", "unused"), upload(process.Platform, "statement")
	assert.False(t, keep("other", shared))
	assert.False(t, keep("demo", statement))
	assert.True(t, keep("other", upload("other", "shared")))

	for name, spare := range map[string]string{
		"many": `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000) SELECT 'many' || i AS hash, 1 AS size FROM n`,
		"much": `SELECT 'much' AS hash, ` + strconv.Itoa(1<<30) + ` AS size`,
	} {
		require.NoError(t, db.Exec(ctx, `INSERT INTO files SELECT hash, hash FROM (`+spare+`) AS spare`))
		require.NoError(t, db.Exec(ctx, `INSERT INTO uploads SELECT $1, hash, TRUE, size, $2 FROM (`+spare+`) AS spare`, name, now.UnixMilli()))
		_, _, err := db.Upload(ctx, process.Org(name), nil, strings.NewReader("more"), now)
		require.ErrorIs(t, err, store.ErrSpareFiles, name)
	}

	now = now.Add(25 * time.Hour)
	upload("many", "more")
	assert.False(t, keep("demo", shared))
	assert.True(t, keep(process.Platform, statement))
	_, err := db.OpenFile(ctx, unused)
	require.ErrorIs(t, err, store.ErrNotFound)
	file, err := db.OpenFile(ctx, shared)
	require.NoError(t, err)
	content, err := io.ReadAll(file)
	require.NoError(t, err)
	assert.Equal(t, "shared", string(content))
}
