package ledger

import (
	"context"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// BackdateFreeze gives a freeze that was made again after a restore its first time, which decides what may lift it.
func BackdateFreeze(ctx context.Context, db *store.DB, by process.Reference, at time.Time) error {
	return db.Exec(ctx, `UPDATE freezes SET made_at = $2 WHERE made_by = $1 AND made_at > $2`, by, at.UnixMicro())
}
