package store

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// announce stores a record's new events, and owes them to the org's endpoints. It runs in the
// transaction that writes the record, so no crash can come between the two.
func (tx Tx) announce(ctx context.Context, s *pb.Status) error {
	known, err := All(ctx, tx, Value[string], `SELECT id FROM events WHERE reference = $1`, s.GetReference())
	now := time.Now()
	events := process.Events(s, known, now)
	if err != nil || len(events) == 0 {
		return err
	}
	last, err := One(ctx, tx, Value[int64], `INSERT INTO feeds (org, last) VALUES ($1, $2)
		ON CONFLICT (org) DO UPDATE SET last = feeds.last + $2 RETURNING last`, s.GetOrg(), len(events))
	if err != nil {
		return err
	}
	for i, e := range events {
		e.Number = last - int64(len(events)-1-i)
		blob, err := proto.Marshal(e)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `INSERT INTO events (org, number, reference, id, event) VALUES ($1, $2, $3, $4, $5)`,
			s.GetOrg(), e.GetNumber(), s.GetReference(), e.GetId(), blob); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `INSERT INTO deliveries (org, endpoint, number, owed_since, due_at)
			SELECT org, id, $2, $3, $3 FROM endpoints WHERE org = $1`, s.GetOrg(), e.GetNumber(), now.UnixMicro()); err != nil {
			return err
		}
	}
	return nil
}

// Events lists an org's events after a number.
func (db *DB) Events(ctx context.Context, org process.Org, after int64, limit int) ([]*pb.Event, error) {
	return All(ctx, db, Proto[pb.Event], `SELECT event FROM events WHERE org = $1 AND number > $2 ORDER BY number LIMIT $3`, org, after, limit)
}
