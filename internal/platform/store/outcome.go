package store

import (
	"context"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// KeepOutcome stores the final outcome that a workflow has shown for a decision, and returns the decision as it then stands.
// Mostly the workflow has written it already. Were it terminated before that, the next would judge the decision again.
func (db *DB) KeepOutcome(ctx context.Context, shown *pb.Status, judged *pb.Decision) (stands *pb.Decision, err error) {
	reference := process.ReferenceOf(shown)
	lacks := func(r Record) bool {
		stands = process.Find(r.Status, judged)
		return stands != nil && !process.IsFinal(stands) && r.GetRecoveries() == shown.GetRecoveries()
	}
	if record, err := db.RecordByReference(ctx, reference); err != nil || !lacks(record) {
		return stands, err
	}
	err = db.Write(ctx, func(tx Tx) error {
		if record, err := tx.Lock(ctx, reference); err != nil || !lacks(record) {
			return err
		}
		stands = judged
		return tx.PutDecisions([]Addressed{{Reference: reference, Decision: judged}})
	})
	return stands, err
}
