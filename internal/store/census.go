package store

import (
	"context"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// OpenProcesses lists the records that have not ended and sort after a reference, without their decisions.
func (db *DB) OpenProcesses(ctx context.Context, after process.Reference, limit int) ([]Record, error) {
	return All(ctx, db, scanRecord, `SELECT status, started FROM processes WHERE NOT ended AND reference > $1 ORDER BY reference LIMIT $2`,
		after, limit)
}

// EachOpen visits every record that has not ended, oldest first.
func (db *DB) EachOpen(ctx context.Context, visit func(Record)) error {
	for after := process.Reference(""); ; {
		records, err := db.OpenProcesses(ctx, after, 500)
		if err != nil || len(records) == 0 {
			return err
		}
		for _, record := range records {
			visit(record)
			after = process.ReferenceOf(record.Status)
		}
	}
}

// Count is how many open processes are in one situation.
type Count struct {
	Kind         pb.Kind
	State        pb.State
	Wait         pb.Wait
	All, Overdue int64
}

// Census counts the open processes.
func (db *DB) Census(ctx context.Context, now time.Time) ([]Count, error) {
	return All(ctx, db, func(row Row) (c Count, err error) {
		err = row.Scan((*int32)(&c.Kind), (*int32)(&c.State), (*int32)(&c.Wait), &c.All, &c.Overdue)
		return c, err
	}, `SELECT kind, state, wait, COUNT(*), COUNT(CASE WHEN deadline BETWEEN 1 AND $1 THEN 1 END) FROM processes WHERE NOT ended
		GROUP BY kind, state, wait`, now.UnixMicro())
}
