package ledger

import (
	"context"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Each sum is one statement, so that it sees one moment of a ledger in use.

// UnbalancedMovements lists the keys of movements whose entries do not add up to zero.
func UnbalancedMovements(ctx context.Context, q store.Querier) ([]string, error) {
	return store.All(ctx, q, store.Value[string], `SELECT DISTINCT movement FROM entries GROUP BY movement, currency
		HAVING SUM(available_change + held_change) <> 0 ORDER BY movement`)
}

// UnbalancedAccounts lists, as ORG/ACCOUNT, the accounts whose balances are not the sum of their entries.
func UnbalancedAccounts(ctx context.Context, q store.Querier) ([]string, error) {
	return store.All(ctx, q, store.Value[string], `
		SELECT a.org || '/' || a.id FROM accounts a LEFT JOIN entries e ON e.org = a.org AND e.account = a.id
		GROUP BY a.org, a.id, a.available, a.held, a.entries
		HAVING a.available <> COALESCE(SUM(e.available_change), 0) OR a.held <> COALESCE(SUM(e.held_change), 0) OR a.entries <> COUNT(e.number)
		ORDER BY 1`)
}

// OrphanHolds lists the references that hold money and have no open process.
func OrphanHolds(ctx context.Context, q store.Querier) ([]process.Reference, error) {
	return store.All(ctx, q, store.Value[process.Reference], `SELECT reference
		FROM (SELECT reference FROM entries WHERE held_change <> 0 GROUP BY reference HAVING SUM(held_change) <> 0) AS held
		WHERE COALESCE(`+store.Ended("held.reference")+`, TRUE) ORDER BY reference`)
}

// Total is the sum of the customers' accounts in a currency, or one of the platform's books.
type Total struct {
	Of        string       `json:"of"`
	Available money.Amount `json:"available"`
	Held      money.Amount `json:"held"`
}

// Totals sums the ledger up.
func Totals(ctx context.Context, q store.Querier) ([]Total, error) {
	return store.All(ctx, q, func(row store.Row) (t Total, err error) {
		err = row.Scan(&t.Of, &t.Available.Currency, &t.Available.Minor, &t.Held.Minor)
		t.Held.Currency = t.Available.Currency
		return t, err
	}, `SELECT CASE WHEN org = $1 THEN id ELSE 'customers' END, currency, SUM(available), SUM(held) FROM accounts GROUP BY 1, 2 ORDER BY 2, 1`, process.Platform)
}
