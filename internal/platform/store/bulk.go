package store

import (
	"context"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/yield"
	"github.com/sluice-gateway/sluice/internal/process"
)

// InBulk marks the context of work on many rows, which then pauses while another org has a process that has only just begun.
// The work's own org is left out, since that may be waiting for one of its locks.
func (db *DB) InBulk(ctx context.Context, own process.Org) context.Context {
	return yield.When(ctx, func(ctx context.Context) bool { return db.OthersBegan(ctx, own, time.Now().Add(-yield.LongestPause)) })
}

// OthersBegan reports whether another org has an open process that began after a time. One that Sluice started by itself
// does not count, nor does an item. A failure counts as no.
func (db *DB) OthersBegan(ctx context.Context, own process.Org, after time.Time) bool {
	_, err := One(ctx, db, Value[string], `SELECT position FROM processes WHERE position > $1 AND NOT (ended OR carried) AND org <> $2 AND batch = ''
		AND COALESCE(origin, '') = '' ORDER BY position LIMIT 1`, db.speaks.planAnew(process.FirstPositionAt(after), own)...)
	return err == nil
}

func (db *DB) giveWay(ctx context.Context) { yield.Here(ctx) }

// mostPaused leaves connections for those whom a pause is for, however many batches there are.
const mostPaused = postgresConnections / 4

// giveWay does nothing on SQLite, where a transaction keeps every other from writing.
func (tx Tx) giveWay(ctx context.Context) {
	defer tx.paused.Add(-1)
	if tx.paused.Add(1) <= mostPaused && tx.Locking() != "" {
		yield.Here(ctx)
	}
}

// Chunk is how many records such work should give to one transaction. On SQLite everybody else waits for it.
func (db *DB) Chunk() int {
	if db.speaks.locking == "" {
		return 250
	}
	return 500
}
