package store

import (
	"context"
	"time"

	"github.com/sluice-gateway/sluice/internal/process"
)

// NoteIntake stores the position of the process that a worker has just taken up.
func (db *DB) NoteIntake(ctx context.Context, position process.Position, now time.Time) error {
	return db.Exec(ctx, `INSERT INTO intake (one, reference, taken_at) VALUES (1, $1, $2)
		ON CONFLICT (one) DO UPDATE SET reference = $1, taken_at = $2`, position, now.UnixMicro())
}

// Backlog counts, up to a limit, the processes that started before a time and wait behind the last one taken up: the
// engine hands them out oldest first. It is zero if none has been taken up since a time.
func (db *DB) Backlog(ctx context.Context, takenSince, startedBefore time.Time, limit int) (int, error) {
	return One(ctx, db, Value[int], `SELECT COUNT(*) FROM (SELECT 1 FROM processes WHERE NOT (ended OR carried) AND wait = 0
		AND position > (SELECT reference FROM intake WHERE taken_at > $1) AND position < $2 ORDER BY position LIMIT $3) AS behind`,
		takenSince.UnixMicro(), process.FirstPositionAt(startedBefore), limit)
}
