package store

import (
	"context"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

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
		UPDATE processes SET state = $1, wait = $2, version = $3, turn = $4, ended = $5, status = $6, started = TRUE, deadline = $9, since = $10
		WHERE reference = $7 AND recoveries = $8 AND (ended, turn, version) <= ($5, $4, $3) AND (NOT ended OR state = $1)`,
		int32(s.GetState()), int32(s.GetWait().GetKind()), s.GetVersion(), turn, process.Ended(s), blob,
		s.GetReference(), s.GetRecoveries(), s.GetWait().GetDeadline().AsTime().UnixMicro(), s.GetWait().GetSince().AsTime().UnixMicro())
	if err != nil {
		return err
	}
	if saved {
		err = tx.announce(ctx, s)
	} else if s.GetState() == pb.State_STATE_COMPLETED {
		// A return may have amended the record before the payment's very last write, whose decisions still count.
		saved, err = One(ctx, tx, Value[bool], `SELECT state = $1 AND recoveries = $2 FROM processes WHERE reference = $3`,
			int32(pb.State_STATE_RETURNED), s.GetRecoveries(), s.GetReference())
	}
	if err != nil || !saved {
		return err
	}
	for _, d := range s.GetDecisions() {
		if err := tx.PutDecision(ctx, process.ReferenceOf(s), d); err != nil {
			return err
		}
	}
	if !process.Ended(s) {
		return nil
	}
	record, err := oneRecord(ctx, tx, selectByReference, s.GetReference())
	if err != nil {
		return err
	}
	return tx.ClaimCases(ctx, record.Status)
}

// ClaimCases claims a case for each word of a partner that contradicts an ended process. It belongs
// in the transaction that stores the word or the ending, whichever is the later.
func (tx Tx) ClaimCases(ctx context.Context, s *pb.Status) error {
	for _, c := range process.CasesAbout(s) {
		if _, err := tx.Claim(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

// Amend changes the record of a process that has ended, or returns ErrNotFound while it has not.
func (tx Tx) Amend(ctx context.Context, reference process.Reference, change func(*pb.Status)) error {
	record, err := tx.Lock(ctx, reference)
	if err != nil {
		return err
	}
	if !process.Ended(record.Status) {
		return ErrNotFound
	}
	change(record.Status)
	return tx.rewrite(ctx, record)
}

func (tx Tx) rewrite(ctx context.Context, r Record) error {
	blob, err := marshalWithoutDecisions(r.Status)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		UPDATE processes SET state = $1, wait = $2, version = $3, recoveries = $4, turn = 0, deadline = 0, started = $5, status = $6, since = $8
		WHERE reference = $7`,
		int32(r.GetState()), int32(r.GetWait().GetKind()), r.GetVersion(), r.GetRecoveries(), r.Started, blob, r.GetReference(),
		r.GetWait().GetSince().AsTime().UnixMicro())
	if err != nil {
		return err
	}
	return tx.announce(ctx, r.Status)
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
		submitted, err := tx.Submitted(ctx, reference)
		if err != nil {
			return err
		}
		process.MarkTerminated(record.Status, submitted, time.Now())
		record.Started = false
		if err := tx.rewrite(ctx, record); err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `UPDATE decisions SET undelivered = TRUE WHERE reference = $1 AND pending`, reference)
		return err
	})
	return record, err
}
