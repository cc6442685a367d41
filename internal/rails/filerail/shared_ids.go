package filerail

import (
	"context"

	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// SharedIDs is the set of the ids of all files that hold several payments. Each looks like a payment's reference.
func SharedIDs(ctx context.Context, q store.Querier) (map[string]bool, error) {
	ids, err := store.All(ctx, q, store.Value[string], `SELECT file FROM file_drafts WHERE file > '' GROUP BY file HAVING COUNT(*) > 1`)
	set := make(map[string]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set, err
}
