package store

import (
	"context"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Census counts the open processes that pass a filter of orgs and kinds.
func (db *DB) Census(ctx context.Context, f Filter, now time.Time) ([]*pb.WaitCount, error) {
	const day = 24 * time.Hour
	args := arguments{now.UnixMicro(), now.Add(-time.Hour).UnixMicro(), now.Add(-day).UnixMicro(), now.Add(-7 * day).UnixMicro()}
	// Materialised, the open processes are read from their own index, whatever the filter.
	query := `WITH open AS MATERIALIZED (SELECT kind, state, wait, since, deadline, org, hidden FROM processes WHERE NOT ended)
		SELECT kind, state, wait, COUNT(*), COUNT(*) FILTER (WHERE deadline BETWEEN 1 AND $1), COUNT(*) FILTER (WHERE since > $2),
		COUNT(*) FILTER (WHERE since <= $2 AND since > $3), COUNT(*) FILTER (WHERE since <= $3 AND since > $4), COUNT(*) FILTER (WHERE since <= $4)
		FROM open WHERE ` + f.where(&args) + ` GROUP BY kind, state, wait ORDER BY wait, kind, state`
	return All(ctx, db, func(row Row) (*pb.WaitCount, error) {
		c := &pb.WaitCount{}
		return c, row.Scan((*int32)(&c.Kind), (*int32)(&c.State), (*int32)(&c.Wait), &c.All, &c.Overdue, &c.UnderAnHour, &c.UnderADay, &c.UnderAWeek, &c.Older)
	}, query, args...)
}
