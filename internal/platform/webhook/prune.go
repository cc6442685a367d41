package webhook

import (
	"context"
	"fmt"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
)

const (
	// logLife is how long a delivery stays in the log once it is delivered or given up.
	logLife = 30 * 24 * time.Hour
	// rowsAtOnce bounds a transaction, since payments wait for it on SQLite.
	rowsAtOnce = 1000
)

func (c *Courier) keepPruning(ctx context.Context) {
	for ticker := time.Tick(time.Hour); ; {
		err := deleteDeliveries(ctx, c.db, `state <> 1 AND due_at < $1`, time.Now().Add(-logLife).UnixMicro())
		if err != nil && ctx.Err() == nil {
			c.log.WarnContext(ctx, "old webhook deliveries were not removed", "error", err)
		}
		// A server that had not been restarted yet may have stored a secret under the key before.
		if err := Reseal(ctx, c.db, c.keys, c.log); err != nil && ctx.Err() == nil {
			c.log.WarnContext(ctx, "webhook secrets were not put under the first key", "error", err)
		}
		select {
		case <-ticker:
		case <-ctx.Done():
			return
		}
	}
}

// deleteDeliveries works in short transactions, and lets other writers in between them.
func deleteDeliveries(ctx context.Context, db *store.DB, where string, args ...any) error {
	// The condition is repeated for a row that a resend changes meanwhile.
	statement := fmt.Sprintf(`DELETE FROM deliveries WHERE (org, endpoint, number) IN (
		SELECT org, endpoint, number FROM deliveries WHERE %[1]s LIMIT %[2]d) AND (%[1]s) IS TRUE RETURNING number`, where, rowsAtOnce)
	for ; ; time.Sleep(5 * time.Millisecond) {
		var gone []int64
		err := db.Write(ctx, func(tx store.Tx) (err error) {
			gone, err = store.All(ctx, tx, store.Value[int64], statement, args...)
			return err
		})
		if err != nil || len(gone) < rowsAtOnce {
			return err
		}
	}
}
