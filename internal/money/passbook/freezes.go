package passbook

import (
	"context"
	"slices"

	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// FrozenBy lists the ids of the cases that keep an account frozen, oldest freeze first. It is for staff alone.
func FrozenBy(ctx context.Context, db *store.DB, account ledger.Key) (ids []string, err error) {
	references, err := ledger.FrozenBy(ctx, db, account)
	if err != nil {
		return nil, err
	}
	cases, err := db.Entries(ctx, references)
	for _, reference := range references {
		if i := slices.IndexFunc(cases, func(c store.Entry) bool { return process.ReferenceOf(c.Status) == reference }); i >= 0 {
			ids = append(ids, cases[i].GetId())
		}
	}
	return ids, err
}
