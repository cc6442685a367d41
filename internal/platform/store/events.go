package store

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Numbered is a subquery that gives a set of new events the column number. $1 is their org.
const Numbered = `(SELECT given.*, last - later AS number FROM given CROSS JOIN feeds WHERE org = $1) AS numbered`

// Subscriber says what is to be stored together with some new events of an org.
type Subscriber func(tx Tx, org process.Org, events Set, at time.Time) Statement

var subscribers []Subscriber

// Subscribe is for an init function, so that no database of the program can store an event unheard.
func Subscribe(s Subscriber) { subscribers = append(subscribers, s) }

// announce stores the new events of some records of one org, and hands them to the subscribers. It runs in the
// transaction that writes the records, so no crash can come between the two. They are numbered as that commits.
func (tx Tx) announce(ctx context.Context, statuses ...*pb.Status) error {
	now := time.Now()
	events, err := tx.newEvents(ctx, statuses, now)
	if err != nil || len(events) == 0 {
		return err
	}
	blobs, later := map[*pb.Event][]byte{}, map[*pb.Event]int{}
	for i, e := range events {
		later[e] = len(events) - 1 - i
		if blobs[e], err = proto.Marshal(e); err != nil {
			return err
		}
	}
	org := process.Org(statuses[0].GetOrg())
	writes := []Statement{
		Do(`INSERT INTO feeds (org, last) VALUES ($1, $2) ON CONFLICT (org) DO UPDATE SET last = feeds.last + $2`, org, len(events)),
		Given(events, "later, reference, id, event", func(e *pb.Event) []any {
			return []any{later[e], e.GetData().GetStatus().GetReference(), e.GetId(), blobs[e]}
		}).Do(tx, `INSERT INTO events (org, number, reference, id, event) SELECT $1, number, reference, id, event FROM `+Numbered, org),
	}
	for _, hear := range subscribers {
		writes = append(writes, hear(tx, org, Given(events, "later", func(e *pb.Event) []any { return []any{later[e]} }), now))
	}
	tx.AtCommit("feed "+string(org), writes...)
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
		reference := s.GetReference()
		told := slices.Concat(known[reference], tx.events[reference])
		if process.ToldOfChange(told) {
			// A workflow saves only its newest decisions, and an event's status needs every notice of change.
			s = proto.CloneOf(s)
			s.Decisions = nil
			if err := attachDecisions(ctx, tx, Record{Status: s}); err != nil {
				return nil, err
			}
		}
		for _, e := range process.Events(s, told, now) {
			events, tx.events[reference] = append(events, e), append(tx.events[reference], e.GetId())
		}
	}
	return events, nil
}

// referencesOf is a set with the column wanted.
func referencesOf(statuses []*pb.Status) Set {
	return Given(statuses, "wanted", func(s *pb.Status) []any { return []any{s.GetReference()} })
}

func scanEvent(row Row) (*pb.Event, error) {
	var blob []byte
	e := &pb.Event{}
	if err := row.Scan(&e.Number, &blob); err != nil {
		return nil, err
	}
	return e, proto.UnmarshalOptions{Merge: true}.Unmarshal(blob, e)
}

// Events lists an org's events after a number.
func (db *DB) Events(ctx context.Context, org process.Org, after int64, limit int) ([]*pb.Event, error) {
	return All(ctx, db, scanEvent, `SELECT number, event FROM events WHERE org = $1 AND number > $2 ORDER BY number LIMIT $3`, org, after, limit)
}

// Event reads one of an org's events, or returns ErrNotFound.
func (db *DB) Event(ctx context.Context, org process.Org, number int64) (*pb.Event, error) {
	return One(ctx, db, scanEvent, `SELECT number, event FROM events WHERE org = $1 AND number = $2`, org, number)
}

// EventID is Event for the id alone.
func (db *DB) EventID(ctx context.Context, org process.Org, number int64) (string, error) {
	return One(ctx, db, Value[string], `SELECT id FROM events WHERE org = $1 AND number = $2`, org, number)
}
