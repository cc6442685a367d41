package store

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Subscriber hears of an event in the transaction that stores it.
type Subscriber func(ctx context.Context, tx Tx, org process.Org, number int64, at time.Time) error

var subscribers []Subscriber

// Subscribe is for an init function, so that no database of the program can store an event unheard.
func Subscribe(s Subscriber) { subscribers = append(subscribers, s) }

// announce stores a record's new events, and hands them to the subscribers. It runs in the
// transaction that writes the record, so no crash can come between the two.
func (tx Tx) announce(ctx context.Context, s *pb.Status) error {
	known, err := All(ctx, tx, Value[string], `SELECT id FROM events WHERE reference = $1`, s.GetReference())
	if err == nil && process.ToldOfChange(known) {
		// A workflow saves only its newest decisions, and an event's status needs every notice of change.
		s = proto.CloneOf(s)
		s.Decisions = nil
		err = attachDecisions(ctx, tx, Record{Status: s})
	}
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
		for _, hear := range subscribers {
			if err := hear(ctx, tx, process.Org(s.GetOrg()), e.GetNumber(), now); err != nil {
				return err
			}
		}
	}
	return nil
}

// Events lists an org's events after a number.
func (db *DB) Events(ctx context.Context, org process.Org, after int64, limit int) ([]*pb.Event, error) {
	return All(ctx, db, Proto[pb.Event], `SELECT event FROM events WHERE org = $1 AND number > $2 ORDER BY number LIMIT $3`, org, after, limit)
}

// Event reads one of an org's events, or returns ErrNotFound.
func (db *DB) Event(ctx context.Context, org process.Org, number int64) (*pb.Event, error) {
	return One(ctx, db, Proto[pb.Event], `SELECT event FROM events WHERE org = $1 AND number = $2`, org, number)
}

// EventID is Event for the id alone.
func (db *DB) EventID(ctx context.Context, org process.Org, number int64) (string, error) {
	return One(ctx, db, Value[string], `SELECT id FROM events WHERE org = $1 AND number = $2`, org, number)
}
