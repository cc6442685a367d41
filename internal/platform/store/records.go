package store

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Record is the stored display of a process, with every decision that was accepted for it.
type Record struct {
	*pb.Status
	// Started is set once its workflow is known to exist.
	Started bool
}

const selectByReference = `SELECT ` + recordColumns + ` FROM processes WHERE reference = $1`

func oneRecord(ctx context.Context, q Querier, query string, args ...any) (Record, error) {
	return first(allRecords(ctx, q, query, args...))
}

func first(records []Record, err error) (Record, error) {
	if len(records) == 0 {
		return Record{}, cmp.Or(err, ErrNotFound)
	}
	return records[0], nil
}

func allRecords(ctx context.Context, q Querier, query string, args ...any) ([]Record, error) {
	return sound(allEntries(ctx, q, query, args...))
}

// sound fails with a DamageError if any of them is damaged.
func sound(entries []Entry, err error) (records []Record, _ error) {
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if e.Damage != nil {
			return nil, e.Damage
		}
		records = append(records, e.Record)
	}
	return records, nil
}

// Record reads a process's record, or returns ErrNotFound.
func (db *DB) Record(ctx context.Context, key process.Key) (Record, error) {
	return oneRecord(ctx, db, `SELECT `+recordColumns+` FROM processes WHERE org = $1 AND id = $2 AND hidden = $3`, key.Org, key.ID, key.Hidden)
}

// Claimant reads the record that stands in the way of a claim, or returns ErrNotFound.
func (db *DB) Claimant(ctx context.Context, s *pb.Status) (Record, error) {
	if origin := process.Origin(s); origin != "" {
		return oneRecord(ctx, db, `SELECT `+recordColumns+` FROM processes WHERE origin = $1`, origin)
	}
	// A hidden process does not take an id that is in use, but a customer may take a hidden one's.
	key := process.KeyOf(s)
	return oneRecord(ctx, db, selectByID+` ORDER BY hidden DESC LIMIT 1`, key.Org, key.ID, key.Hidden)
}

const selectByID = `SELECT ` + recordColumns + ` FROM processes WHERE org = $1 AND id = $2 AND hidden <= $3`

// Find reads the records with an id. For staff there may be two, one of them hidden.
func (db *DB) Find(ctx context.Context, org process.Org, id process.ID, withHidden bool) ([]Record, error) {
	return allRecords(ctx, db, selectByID, org, id, withHidden)
}

// Lock reads a record, and keeps other writers from it until the transaction ends.
func (tx Tx) Lock(ctx context.Context, reference process.Reference) (Record, error) {
	return first(tx.LockAll(ctx, []process.Reference{reference}))
}

const selectGiven = `SELECT ` + recordColumns + ` FROM given CROSS JOIN processes WHERE reference = wanted ORDER BY reference`

// LockAll is Lock for many, in the order of their references. It leaves out any that does not exist.
func (tx Tx) LockAll(ctx context.Context, references []process.Reference) ([]Record, error) {
	records, err := sound(entriesOf(ctx, tx, references, selectGiven+tx.Locking()))
	for _, r := range records {
		tx.states[r.GetReference()] = r.GetState()
	}
	return records, err
}

// Records is LockAll with no lock.
func (db *DB) Records(ctx context.Context, references []process.Reference) ([]Record, error) {
	return sound(db.Entries(ctx, references))
}

// Entries is Records, where one that is damaged does not hide the others.
func (db *DB) Entries(ctx context.Context, references []process.Reference) ([]Entry, error) {
	return entriesOf(ctx, db, references, selectGiven)
}

func entriesOf(ctx context.Context, q Querier, references []process.Reference, query string) ([]Entry, error) {
	entries, err := AllOf(ctx, q, Keys("wanted", references), scanEntry, query)
	if err != nil {
		return nil, err
	}
	return entries, complete(ctx, q, entries)
}

// MarkStarted notes that the workflow of this status exists.
func (db *DB) MarkStarted(ctx context.Context, s *pb.Status) error {
	return db.Exec(ctx, `UPDATE processes SET started = TRUE WHERE reference = $1 AND recoveries = $2 AND NOT started`,
		s.GetReference(), s.GetRecoveries())
}

// Input is the status that the record's workflow starts from. Pending decisions reach it as signals.
func (r Record) Input() *pb.Status {
	s := proto.CloneOf(r.Status)
	s.Decisions = slices.DeleteFunc(s.Decisions, func(d *pb.Decision) bool { return d.GetOutcome() == process.Pending })
	return s
}
