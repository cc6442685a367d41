package ledger

import (
	"context"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Freeze stops an account from paying, on the word of a case. Said again after it was lifted, it does nothing.
func Freeze(ctx context.Context, tx store.Tx, by process.Reference, account Key) error {
	return changeFreezes(ctx, tx, account, `INSERT INTO freezes (org, account, made_by, made_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		by, time.Now())
}

// Unfreeze lifts the freezes made before a time. A later one is news that the case has not weighed.
func Unfreeze(ctx context.Context, tx store.Tx, by process.Reference, account Key, before time.Time) error {
	return changeFreezes(ctx, tx, account, `UPDATE freezes SET lifted_by = $3 WHERE org = $1 AND account = $2 AND made_at < $4 AND lifted_by IS NULL`,
		by, before)
}

func changeFreezes(ctx context.Context, tx store.Tx, account Key, statement string, by process.Reference, at time.Time) error {
	if _, err := Lock(ctx, tx, account); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, statement, account.Org, account.ID, by, at.UnixMicro()); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `UPDATE accounts SET frozen = EXISTS (SELECT 1 FROM freezes WHERE org = $1 AND account = $2 AND lifted_by IS NULL)
		WHERE org = $1 AND id = $2`, account.Org, account.ID)
	return err
}

// FrozenBy lists the cases whose freezes of an account are in force, oldest first.
func FrozenBy(ctx context.Context, q store.Querier, account Key) ([]process.Reference, error) {
	return store.All(ctx, q, store.Value[process.Reference],
		`SELECT made_by FROM freezes WHERE org = $1 AND account = $2 AND lifted_by IS NULL ORDER BY made_at, made_by`, account.Org, account.ID)
}
