package store

import (
	"context"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Census counts the open processes that pass a filter of orgs and kinds.
func (db *DB) Census(ctx context.Context, f Filter, now time.Time) ([]*pb.WaitCount, error) {
	const day = 24 * time.Hour
	args := arguments{now.UnixMicro(), now.Add(-time.Hour).UnixMicro(), now.Add(-day).UnixMicro(), now.Add(-7 * day).UnixMicro()}
	// Materialised, the open processes are read from their own index, whatever the filter.
	query := `WITH open AS MATERIALIZED (SELECT kind, state, wait, since, deadline, org, hidden, FALSE AS carried FROM processes WHERE NOT (ended OR carried))
		SELECT kind, state, wait, COUNT(*), COUNT(*) FILTER (WHERE deadline BETWEEN 1 AND $1), COUNT(*) FILTER (WHERE since > $2),
		COUNT(*) FILTER (WHERE since <= $2 AND since > $3), COUNT(*) FILTER (WHERE since <= $3 AND since > $4), COUNT(*) FILTER (WHERE since <= $4)
		FROM open WHERE ` + f.where(&args) + ` GROUP BY kind, state, wait ORDER BY wait, kind, state`
	return All(ctx, db, func(row Row) (*pb.WaitCount, error) {
		c := &pb.WaitCount{}
		return c, row.Scan((*int32)(&c.Kind), (*int32)(&c.State), (*int32)(&c.Wait), &c.All, &c.Overdue, &c.UnderAnHour, &c.UnderADay, &c.UnderAWeek, &c.Older)
	}, query, args...)
}

// LatestFailed lists the open processes that failed last, however old they are, but for those of one kind.
func (db *DB) LatestFailed(ctx context.Context, except pb.Kind, limit int) ([]*pb.Status, error) {
	return db.openExcept(ctx, except, `state = $2 ORDER BY since DESC`, int64(pb.State_STATE_FAILED), limit)
}

// LatestOverdue is LatestFailed for the processes whose wait has passed its deadline.
func (db *DB) LatestOverdue(ctx context.Context, except pb.Kind, now time.Time, limit int) ([]*pb.Status, error) {
	return db.openExcept(ctx, except, `deadline BETWEEN 1 AND $2 ORDER BY deadline DESC`, now.UnixMicro(), limit)
}

// openExcept leaves damaged records out. "kind IN" the other kinds would read every ended record.
func (db *DB) openExcept(ctx context.Context, kind pb.Kind, which string, argument int64, limit int) ([]*pb.Status, error) {
	entries, err := allEntries(ctx, db, `SELECT `+recordColumns+` FROM processes WHERE NOT (ended OR carried) AND kind <> $1 AND `+which+` LIMIT $3`,
		int32(kind), argument, limit)
	return soundStatuses(entries), err
}

// Named is a process's id and its reference.
type Named struct {
	ID        process.ID
	Reference process.Reference
}

// OpenOfKind lists a kind's open processes, by id.
func (db *DB) OpenOfKind(ctx context.Context, kind pb.Kind) ([]Named, error) {
	return All(ctx, db, func(row Row) (n Named, err error) {
		err = row.Scan(&n.ID, &n.Reference)
		return n, err
	}, `SELECT id, reference FROM processes WHERE kind = $1 AND NOT (ended OR carried) ORDER BY id`, int32(kind))
}

// OpenReferences lists every process that has not ended, and that no batch carries. It runs before a deploy too.
func (db *DB) OpenReferences(ctx context.Context) ([]process.Reference, error) {
	const batches = 20
	query := `SELECT reference FROM processes WHERE NOT ended`
	if has, err := db.hasSchema(ctx, batches); err != nil {
		return nil, err
	} else if has {
		query = `SELECT reference FROM processes WHERE NOT (ended OR carried)`
	}
	return All(ctx, db, Value[process.Reference], query)
}
