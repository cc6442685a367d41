package store

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Subscriber hears of events in the transaction that stores them. The set has one column, number.
type Subscriber func(ctx context.Context, tx Tx, org process.Org, numbers Set, at time.Time) error

var subscribers []Subscriber

// Subscribe is for an init function, so that no database of the program can store an event unheard.
func Subscribe(s Subscriber) { subscribers = append(subscribers, s) }

// announce stores the new events of some records of one org, and hands them to the subscribers. It runs in the
// transaction that writes the records, so no crash can come between the two.
func (tx Tx) announce(ctx context.Context, statuses ...*pb.Status) error {
	now := time.Now()
	events, err := tx.newEvents(ctx, statuses, now)
	if err != nil || len(events) == 0 {
		return err
	}
	org := process.Org(statuses[0].GetOrg())
	last, err := One(ctx, tx, Value[int64], `INSERT INTO feeds (org, last) VALUES ($1, $2)
		ON CONFLICT (org) DO UPDATE SET last = feeds.last + $2 RETURNING last`, org, len(events))
	if err != nil {
		return err
	}
	blobs := map[*pb.Event][]byte{}
	for i, e := range events {
		e.Number = last - int64(len(events)-1-i)
		if blobs[e], err = proto.Marshal(e); err != nil {
			return err
		}
	}
	if err := Given(events, "number, reference, id, event", func(e *pb.Event) []any {
		return []any{e.GetNumber(), e.GetData().GetStatus().GetReference(), e.GetId(), blobs[e]}
	}).Exec(ctx, tx, `INSERT INTO events (org, number, reference, id, event) SELECT $1, number, reference, id, event FROM given`, org); err != nil {
		return err
	}
	for _, hear := range subscribers {
		if err := hear(ctx, tx, org, Given(events, "number", func(e *pb.Event) []any { return []any{e.GetNumber()} }), now); err != nil {
			return err
		}
	}
	return nil
}

func (tx Tx) newEvents(ctx context.Context, statuses []*pb.Status, now time.Time) (events []*pb.Event, err error) {
	known := map[string][]string{}
	if _, err := AllOf(ctx, tx, referencesOf(statuses), func(row Row) (id string, err error) {
		var reference string
		err = row.Scan(&reference, &id)
		known[reference] = append(known[reference], id)
		return id, err
	}, `SELECT reference, id FROM `+Matching(tx, "events", "reference = wanted")); err != nil {
		return nil, err
	}
	for _, s := range statuses {
		if process.ToldOfChange(known[s.GetReference()]) {
			// A workflow saves only its newest decisions, and an event's status needs every notice of change.
			s = proto.CloneOf(s)
			s.Decisions = nil
			if err := attachDecisions(ctx, tx, Record{Status: s}); err != nil {
				return nil, err
			}
		}
		events = append(events, process.Events(s, known[s.GetReference()], now)...)
	}
	return events, nil
}

// referencesOf is a set with the column wanted.
func referencesOf(statuses []*pb.Status) Set {
	return Given(statuses, "wanted", func(s *pb.Status) []any { return []any{s.GetReference()} })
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
