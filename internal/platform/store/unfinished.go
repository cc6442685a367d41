package store

import (
	"context"
	"time"

	"github.com/sluice-gateway/sluice/internal/process"
)

// Unstarted lists, oldest first, the processes claimed before a time whose workflow is not known to exist.
func (db *DB) Unstarted(ctx context.Context, before time.Time) ([]process.Reference, error) {
	return All(ctx, db, Value[process.Reference], `SELECT reference FROM processes WHERE NOT started AND position < $1 ORDER BY position`,
		process.FirstPositionAt(before))
}

// OwedDecisions lists, oldest first, the processes with a decision stamped before a time that may never have reached the engine.
func (db *DB) OwedDecisions(ctx context.Context, before time.Time) ([]process.Reference, error) {
	return All(ctx, db, Value[process.Reference], `WITH owed AS MATERIALIZED (SELECT reference, stamped_at FROM decisions WHERE undelivered AND stamped_at < $1)
		SELECT reference FROM owed GROUP BY reference ORDER BY MIN(stamped_at)`, before.UnixMicro())
}

// FillPositions places the rows that a server which knows no positions has claimed during a deploy.
func (db *DB) FillPositions(ctx context.Context) error {
	some, err := One(ctx, db, Value[bool], `SELECT EXISTS (SELECT 1 FROM processes WHERE position = '' AND NOT carried)`)
	if err != nil || !some {
		return err
	}
	return db.Write(ctx, func(tx Tx) error {
		entries, err := All(ctx, tx, scanEntry, `UPDATE processes SET position = reference WHERE position = '' AND NOT carried RETURNING `+recordColumns)
		if err != nil {
			return err
		}
		// That release did not index them either.
		return index(ctx, tx, soundStatuses(entries))
	})
}
