package reconcile

import (
	"context"

	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// Strike keeps an arrival that was taken back out of reconciliations. Its two entries cancel out, and no bank has them.
func Strike(ctx context.Context, tx store.Tx, a ledger.Arrival) error {
	for _, movement := range a.Keys() {
		if _, err := tx.ExecContext(ctx, `INSERT INTO rail_items (movement, currency, minor, known_as, reference, made_at, matched, reported)
			VALUES ($1, $2, 0, '', $3, 0, TRUE, TRUE) ON CONFLICT (movement) DO UPDATE SET minor = 0, known_as = '', matched = TRUE`,
			movement, a.Amount.Currency, a.Reference); err != nil {
			return err
		}
	}
	return nil
}
