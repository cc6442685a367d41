// Package activities holds the steps that touch the outside world, one struct for each dependency.
// Any step may run more than once, so each is idempotent.
package activities

import (
	"context"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/store"
)

// Records writes the display of a process.
type Records struct{ DB *store.DB }

// Save writes a status to its record.
func (r *Records) Save(ctx context.Context, turn store.Turn, s *pb.Status) error {
	return r.DB.Write(ctx, func(tx store.Tx) error { return tx.Save(ctx, turn, s) })
}
