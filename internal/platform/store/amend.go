package store

import (
	"context"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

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

// rewrite is for a record that is locked.
func (tx Tx) rewrite(ctx context.Context, r Record) error {
	one := []*pb.Status{r.Status}
	set, err := withBlobs(one, "wanted", func(s *pb.Status) []any { return []any{s.GetReference()} })
	if err != nil {
		return err
	}
	if err := set.Exec(ctx, tx, `UPDATE processes SET state = $1, wait = $2, version = $3, recoveries = $4, turn = 0, deadline = 0, started = $5, since = $6,
		status = given.status FROM given WHERE reference = wanted`,
		int32(r.GetState()), int32(r.GetWait().GetKind()), r.GetVersion(), r.GetRecoveries(), r.Started, r.GetWait().GetSince().AsTime().UnixMicro()); err != nil {
		return err
	}
	return tx.follow(ctx, one)
}

// Recover is called when the workflow of lost has closed. Unless the process has ended, or someone
// has recovered it already, it becomes a claim for a new workflow that waits for an operator.
// Either way the record is returned as it now stands. wasSubmitted is asked under the record's lock.
func (db *DB) Recover(
	ctx context.Context, lost *pb.Status, wasSubmitted func(context.Context, Querier, process.Reference) (bool, error),
) (record Record, err error) {
	reference := process.ReferenceOf(lost)
	err = db.Write(ctx, func(tx Tx) error {
		record, err = tx.Lock(ctx, reference)
		if err != nil || process.Ended(record.Status) || process.Carrier(record.Status) != "" || record.GetRecoveries() != lost.GetRecoveries() {
			return err
		}
		submitted, err := wasSubmitted(ctx, tx, reference)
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
