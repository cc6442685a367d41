// Package orglimits stores what approved changes have made of each org's limits.
package orglimits

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/limit"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Reader returns a function that reads an org's settings. It remembers nothing, so a change holds on every server at once.
func Reader(q store.Querier) func(context.Context, process.Org, money.Currency) (limit.Settings, error) {
	return func(ctx context.Context, org process.Org, currency money.Currency) (limit.Settings, error) {
		settings, err := store.One(ctx, q, scan, `SELECT settings FROM org_limits WHERE org = $1 AND currency = $2`, org, currency)
		if errors.Is(err, store.ErrNotFound) {
			err = nil
		}
		return settings, err
	}
}

// Currencies lists those in which an org's limits have been changed.
func Currencies(ctx context.Context, q store.Querier, org process.Org) ([]money.Currency, error) {
	return store.All(ctx, q, store.Value[money.Currency], `SELECT currency FROM org_limits WHERE org = $1 AND settings <> '{}'`, org)
}

// Update stores and returns what change makes of an org's settings. Other updates wait until the transaction ends.
func Update(ctx context.Context, tx store.Tx, org process.Org, currency money.Currency, change func(limit.Settings) limit.Settings) (limit.Settings, error) {
	// This locks the row, though there may have been none.
	settings, err := store.One(ctx, tx, scan, `INSERT INTO org_limits (org, currency, settings) VALUES ($1, $2, '{}')
		ON CONFLICT (org, currency) DO UPDATE SET settings = org_limits.settings RETURNING settings`, org, currency)
	if err != nil {
		return settings, err
	}
	settings = change(settings)
	text, err := json.Marshal(settings)
	if err == nil {
		_, err = tx.ExecContext(ctx, `UPDATE org_limits SET settings = $3 WHERE org = $1 AND currency = $2`, org, currency, string(text))
	}
	return settings, err
}

// PutBack adds the settings that a restore has lost. Any that were made since stay.
func PutBack(ctx context.Context, db *store.DB, org process.Org, currency money.Currency, lost limit.Settings) error {
	return db.Write(ctx, func(tx store.Tx) error {
		_, err := Update(ctx, tx, org, currency, lost.Merge)
		return err
	})
}

func scan(row store.Row) (settings limit.Settings, err error) {
	text, err := store.Value[[]byte](row)
	if err == nil {
		err = json.Unmarshal(text, &settings)
	}
	return settings, err
}
