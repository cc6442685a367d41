package ledger

import (
	"context"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// OrgCurrencies returns a function that lists the currencies of an org's accounts.
func OrgCurrencies(q store.Querier) func(context.Context, process.Org) ([]money.Currency, error) {
	return func(ctx context.Context, org process.Org) ([]money.Currency, error) {
		return store.All(ctx, q, store.Value[money.Currency], `SELECT DISTINCT currency FROM accounts WHERE org = $1`, org)
	}
}
