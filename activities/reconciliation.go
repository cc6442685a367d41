package activities

import (
	"context"

	"go.temporal.io/sdk/activity"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/reconcile"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// Reports does the work of reconciliations. The lines stay in the database, and only counts come back.
type Reports struct {
	DB    *store.DB
	Banks reconcile.Banks
}

func (r *Reports) run(ctx context.Context, reference process.Reference) reconcile.Run {
	return reconcile.Run{DB: r.DB, Banks: r.Banks, Reference: reference, Alive: func() { activity.RecordHeartbeat(ctx) }}
}

// LoadStatement reads the stored file.
func (r *Reports) LoadStatement(ctx context.Context, reference process.Reference, asked *pb.Reconciliation) (reconcile.Loaded, error) {
	said := reconcile.Vouched{Ours: asked.GetOwnAccounts(), NotOurs: asked.GetOtherAccounts()}
	return r.run(ctx, reference).Load(ctx, store.FileHash(asked.GetFile()), statement.OptionsOf(asked.GetOptions()), said)
}

// MatchLines checks the rows after one number, up to another.
func (r *Reports) MatchLines(ctx context.Context, reference process.Reference, after, last int64) error {
	return r.run(ctx, reference).Match(ctx, after, last)
}

// FinishReport deals with what is left on both sides.
func (r *Reports) FinishReport(ctx context.Context, reference process.Reference, loaded reconcile.Loaded) (*pb.Tally, error) {
	run := r.run(ctx, reference)
	if err := run.Finish(ctx, loaded); err != nil {
		return nil, err
	}
	return run.Tally(ctx)
}

// ResolveBreaks stores an operator's note.
func (r *Reports) ResolveBreaks(ctx context.Context, reference process.Reference, d *pb.Decision) (*pb.Tally, error) {
	run := r.run(ctx, reference)
	if err := run.Resolve(ctx, d); err != nil {
		return nil, err
	}
	return run.Tally(ctx)
}
