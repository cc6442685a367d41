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
	records, err := allRecords(ctx, q, query, args...)
	if len(records) == 0 {
		return Record{}, cmp.Or(err, ErrNotFound)
	}
	return records[0], nil
}

// allRecords fails with a DamageError if any of them is damaged.
func allRecords(ctx context.Context, q Querier, query string, args ...any) (records []Record, err error) {
	entries, err := allEntries(ctx, q, query, args...)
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
	return oneRecord(ctx, tx, `UPDATE processes SET turn = turn WHERE reference = $1 RETURNING `+recordColumns, reference)
}

func marshalWithoutDecisions(s *pb.Status) ([]byte, error) {
	decisions := s.GetDecisions()
	defer func() { s.Decisions = decisions }()
	s.Decisions = nil
	return proto.Marshal(s)
}

// Claim takes a process's id for ever. It reports false if the id was already taken.
func (tx Tx) Claim(ctx context.Context, s *pb.Status) (bool, error) {
	blob, err := marshalWithoutDecisions(s)
	if err != nil {
		return false, err
	}
	return tx.Changed(ctx, `
		INSERT INTO processes (reference, org, id, kind, state, wait, version, recoveries, turn, started, ended, status, hidden, origin, position)
		VALUES ($1, $2, $3, $4, $5, 0, $6, 0, 0, FALSE, FALSE, $7, $8, NULLIF($9, ''), $10) ON CONFLICT DO NOTHING`,
		s.GetReference(), s.GetOrg(), s.GetId(), int32(s.GetKind()), int32(s.GetState()), s.GetVersion(), blob,
		process.KeyOf(s).Hidden, process.Origin(s), process.PositionOf(s))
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
