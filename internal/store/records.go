package store

import (
	"context"
	"errors"
	"slices"
	"time"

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

func scanRecord(row Row) (Record, error) {
	record := Record{Status: &pb.Status{}}
	var blob []byte
	if err := row.Scan(&blob, &record.Started); err != nil {
		return Record{}, err
	}
	return record, proto.Unmarshal(blob, record.Status)
}

func oneRecord(ctx context.Context, q Querier, query string, args ...any) (Record, error) {
	record, err := One(ctx, q, scanRecord, query, args...)
	if err != nil {
		return Record{}, err
	}
	return record, attachDecisions(ctx, q, record)
}

// Record reads a process's record, or returns ErrNotFound.
func (db *DB) Record(ctx context.Context, key process.Key) (Record, error) {
	return oneRecord(ctx, db, `SELECT status, started FROM processes WHERE org = $1 AND id = $2`, key.Org, key.ID)
}

// Lock reads a record, and keeps other writers from it until the transaction ends.
func (tx Tx) Lock(ctx context.Context, reference process.Reference) (Record, error) {
	return oneRecord(ctx, tx, `UPDATE processes SET turn = turn WHERE reference = $1 RETURNING status, started`, reference)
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
		INSERT INTO processes (reference, org, id, kind, state, wait, version, recoveries, turn, started, ended, status)
		VALUES ($1, $2, $3, $4, $5, 0, $6, 0, 0, FALSE, FALSE, $7) ON CONFLICT DO NOTHING`,
		s.GetReference(), s.GetOrg(), s.GetId(), int32(s.GetKind()), int32(s.GetState()), s.GetVersion(), blob)
}

// MarkStarted notes that the workflow of this status exists.
func (db *DB) MarkStarted(ctx context.Context, s *pb.Status) error {
	return db.Exec(ctx, `UPDATE processes SET started = TRUE WHERE reference = $1 AND recoveries = $2 AND NOT started`,
		s.GetReference(), s.GetRecoveries())
}

// Unstarted lists processes claimed before a time whose workflow is not known to exist.
func (db *DB) Unstarted(ctx context.Context, before time.Time, limit int) ([]Record, error) {
	records, err := All(ctx, db, scanRecord, `SELECT status, started FROM processes WHERE NOT started AND reference < $1
		ORDER BY reference LIMIT $2`, process.FirstReferenceAt(before), limit)
	if err != nil {
		return nil, err
	}
	return records, attachDecisions(ctx, db, records...)
}

// Turn is the length of a workflow's history. It orders writes better than the version, which a
// workflow task that failed and ran again may use twice.
type Turn int64

// Save writes a workflow's status, and those decisions that the status carries. A write that has
// been overtaken changes nothing, and nothing changes how a process ended.
func (tx Tx) Save(ctx context.Context, turn Turn, s *pb.Status) error {
	blob, err := marshalWithoutDecisions(s)
	if err != nil {
		return err
	}
	saved, err := tx.Changed(ctx, `
		UPDATE processes SET state = $1, wait = $2, version = $3, turn = $4, ended = $5, status = $6, started = TRUE
		WHERE reference = $7 AND recoveries = $8 AND (ended, turn, version) <= ($5, $4, $3) AND (NOT ended OR state = $1)`,
		int32(s.GetState()), int32(s.GetWait().GetKind()), s.GetVersion(), turn, process.Ended(s), blob,
		s.GetReference(), s.GetRecoveries())
	if err != nil || !saved {
		return err
	}
	for _, d := range s.GetDecisions() {
		if err := tx.PutDecision(ctx, process.ReferenceOf(s), d); err != nil {
			return err
		}
	}
	return nil
}

// Recover is called when the workflow of lost has closed. Unless the process has ended, or someone
// has recovered it already, it becomes a claim for a new workflow that waits for an operator.
// Either way the record is returned as it now stands.
func (db *DB) Recover(ctx context.Context, lost *pb.Status) (record Record, err error) {
	reference := process.ReferenceOf(lost)
	err = db.Write(ctx, func(tx Tx) error {
		record, err = tx.Lock(ctx, reference)
		if err != nil || process.Ended(record.Status) || record.GetRecoveries() != lost.GetRecoveries() {
			return err
		}
		_, err := firstSent(ctx, tx, reference)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		process.MarkTerminated(record.Status, err == nil, time.Now())
		record.Started = false
		blob, err := marshalWithoutDecisions(record.Status)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `
			UPDATE processes SET state = $1, wait = $2, version = $3, recoveries = $4, turn = 0, started = FALSE, status = $5
			WHERE reference = $6`,
			int32(record.GetState()), int32(record.GetWait().GetKind()), record.GetVersion(), record.GetRecoveries(), blob, reference,
		); err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `UPDATE decisions SET undelivered = TRUE WHERE reference = $1 AND pending`, reference)
		return err
	})
	return record, err
}

// Input is the status that the record's workflow starts from. Pending decisions reach it as signals.
func (r Record) Input() *pb.Status {
	s := proto.CloneOf(r.Status)
	s.Decisions = slices.DeleteFunc(s.Decisions, func(d *pb.Decision) bool { return d.GetOutcome() == process.Pending })
	return s
}
