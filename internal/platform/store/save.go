package store

import (
	"context"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	_ "github.com/sluice-gateway/sluice/internal/kinds" // a record's key and events depend on its kind
	"github.com/sluice-gateway/sluice/internal/kinds/cases"
	"github.com/sluice-gateway/sluice/internal/process"
)

// HistoryLength is the length of a workflow's history. It orders writes better than the version, which a
// workflow task that failed and ran again may use twice.
type HistoryLength int64

// Save writes a workflow's status, and those decisions that the status carries. A write that has
// been overtaken changes nothing, and nothing changes how a process ended.
func (tx Tx) Save(ctx context.Context, length HistoryLength, s *pb.Status) error {
	blob, err := marshalWithoutDecisions(s)
	if err != nil {
		return err
	}
	saved, err := tx.Changed(ctx, `
		UPDATE processes SET state = $1, wait = $2, version = $3, turn = $4, ended = $5, status = $6, started = TRUE, deadline = $9, since = $10
		WHERE reference = $7 AND recoveries = $8 AND (ended, turn, version) <= ($5, $4, $3) AND (NOT ended OR state = $1)`,
		int32(s.GetState()), int32(s.GetWait().GetKind()), s.GetVersion(), length, process.Ended(s), blob,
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
	// The status may carry only some of the decisions.
	record, err := oneRecord(ctx, tx, selectByReference, s.GetReference())
	if err != nil {
		return err
	}
	return tx.ClaimCases(ctx, record.Status)
}

// ClaimCases claims a case for each word of a partner that contradicts an ended process. It belongs
// in the transaction that stores the word or the ending, whichever is the later.
func (tx Tx) ClaimCases(ctx context.Context, s *pb.Status) error {
	for _, c := range cases.About(s) {
		if _, err := tx.Claim(ctx, c); err != nil {
			return err
		}
	}
	return nil
}
