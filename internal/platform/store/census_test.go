package store_test

import (
	"context"
	"database/sql"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// explaining keeps the first step of each query's plan.
type explaining struct {
	store.Reader
	plans []string
}

func (e *explaining) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	var plan string
	if err := e.QueryRowContext(ctx, `EXPLAIN QUERY PLAN `+query, args...).Scan(new(int), new(int), new(int), &plan); err != nil {
		return nil, err
	}
	e.plans = append(e.plans, plan)
	return e.Reader.QueryContext(ctx, query, args...)
}

func TestTheTroubledAreFoundWithoutReadingEndedRecords(t *testing.T) {
	t.Parallel()
	db, err := store.Open(t.Context(), t.TempDir()+"/sluice.db")
	require.NoError(t, err)
	defer db.Close()
	asked := &explaining{}
	db.Intercept(func(own store.Reader) store.Reader {
		asked.Reader = own
		return asked
	})
	_, err = db.LatestFailed(t.Context(), pb.Kind_KIND_WATCHER, 1)
	require.NoError(t, err)
	_, err = db.LatestOverdue(t.Context(), pb.Kind_KIND_WATCHER, time.Now(), 1)
	require.NoError(t, err)
	require.Len(t, asked.plans, 2)
	for _, plan := range asked.plans {
		assert.Contains(t, plan, "processes_open")
	}
}
