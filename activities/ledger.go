package activities

import (
	"context"
	"errors"

	"go.temporal.io/sdk/temporal"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/ledger"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/store"
)

// Ledger moves money.
type Ledger struct{ DB *store.DB }

// Closing goes with the movement that is meant to end a process. If the ledger answers as expected,
// the final record is written in the same transaction, which saves a step.
type Closing struct {
	Expect ledger.Result
	Ending process.Ending
	Turn   store.Turn
}

// Reserve holds a payment's money.
func (l *Ledger) Reserve(ctx context.Context, hold ledger.Hold) (ledger.Receipt, error) {
	return l.move(ctx, Closing{}, nil, hold.Reserve)
}

// Release gives held money back.
func (l *Ledger) Release(ctx context.Context, hold ledger.Hold, c Closing, s *pb.Status) (ledger.Receipt, error) {
	return l.move(ctx, c, s, hold.Release)
}

// Post records that held money left.
func (l *Ledger) Post(ctx context.Context, hold ledger.Hold, moved money.Amount, c Closing, s *pb.Status) (ledger.Receipt, error) {
	receipt, err := l.move(ctx, c, s, func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) {
		return hold.Post(ctx, tx, moved)
	})
	return receipt, giveUpIfInvalid(err)
}

func (l *Ledger) move(
	ctx context.Context, c Closing, s *pb.Status, movement func(context.Context, store.Tx) (ledger.Receipt, error),
) (receipt ledger.Receipt, err error) {
	err = l.DB.Write(ctx, func(tx store.Tx) error {
		if receipt, err = movement(ctx, tx); err != nil || receipt.Result != c.Expect {
			return err
		}
		s.Entries = append(s.Entries, ledger.Protos(receipt.Entries)...)
		process.End(s, c.Ending, receipt.At)
		return tx.Save(ctx, c.Turn, s)
	})
	return receipt, err
}

// giveUpIfInvalid spares the retries of a step that only a person can mend.
func giveUpIfInvalid(err error) error {
	if errors.Is(err, ledger.ErrInvalid) {
		return temporal.NewNonRetryableApplicationError(err.Error(), "LedgerRefused", nil)
	}
	return err
}
