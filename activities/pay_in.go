package activities

import (
	"context"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payins"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/reconcile"
)

// Unbook takes back a pay-in whose money is booked under another report.
func (l *Ledger) Unbook(ctx context.Context, a ledger.Arrival, c Closing, s *pb.Status) (ledger.Receipt, error) {
	return l.move(ctx, c, s, func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) {
		receipt, err := a.Unbook(ctx, tx)
		if err != nil || receipt.Result != ledger.Unbooked || len(receipt.Entries) == 0 {
			return receipt, err
		}
		return receipt, reconcile.Strike(ctx, tx, a)
	})
}

// Redirect is Direct to an account of another org, which gets a completed pay-in in the same transaction.
func (l *Ledger) Redirect(ctx context.Context, a ledger.Arrival, to ledger.Key, try string, c Closing, s *pb.Status) (ledger.Receipt, error) {
	return l.move(ctx, c, s, func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) {
		receipt, err := a.Direct(ctx, tx, to, try)
		if err != nil || receipt.Change(to) == 0 {
			return receipt, err
		}
		theirs := payins.Directed(s, to)
		if first, err := tx.Claim(ctx, theirs); err != nil || !first {
			return receipt, err
		}
		process.BeginStep(theirs, pb.Step_STEP_CREDIT, receipt.At)
		process.AddEntries(theirs, ledger.Protos(receipt.Entries))
		process.End(theirs, process.Completed, receipt.At)
		return receipt, tx.Save(ctx, 0, theirs)
	})
}
