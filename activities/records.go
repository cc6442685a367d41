// Package activities holds the steps that touch the outside world, one struct for each dependency.
// Any step may run more than once, so each is idempotent.
package activities

import (
	"context"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Records writes the display of a process.
type Records struct{ DB *store.DB }

// Save writes a status to its record.
func (r *Records) Save(ctx context.Context, length store.HistoryLength, s *pb.Status) error {
	return r.DB.Write(ctx, func(tx store.Tx) error { return tx.Save(ctx, length, s) })
}

// Unjudged returns, in an otherwise empty status, the decisions that are stored as pending.
func (r *Records) Unjudged(ctx context.Context, reference process.Reference) (*pb.Status, error) {
	var record store.Record
	// The lock waits for a decision that is being stored.
	if err := r.DB.Write(ctx, func(tx store.Tx) (err error) {
		record, err = tx.Lock(ctx, reference)
		return err
	}); err != nil {
		return nil, err
	}
	return &pb.Status{Decisions: slices.DeleteFunc(record.Decisions, func(d *pb.Decision) bool { return d.GetOutcome() != process.Pending })}, nil
}
