package store_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
)

func TestOnlyTheLastFolderReportOfARunningWorkerCounts(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t)
	last := store.FolderReport{Worker: "a", Stale: map[string]string{"UN": "old"}}
	for _, r := range []store.FolderReport{{Worker: "a"}, {Worker: "gone"}, last} {
		require.NoError(t, db.PutFolderReport(t.Context(), r))
	}
	require.NoError(t, db.Exec(t.Context(), `UPDATE sanctions_folders SET seen_at = seen_at - 200000000 WHERE worker = 'gone'`))
	reports, err := db.FolderReports(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []store.FolderReport{last}, reports)
}
