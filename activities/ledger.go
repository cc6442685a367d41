package activities

import (
	"cmp"
	"context"
	"errors"

	"go.temporal.io/sdk/temporal"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// Ledger moves money.
type Ledger struct{ DB *store.DB }

// LedgerRefused is the type of an error that only a person can mend.
const LedgerRefused = "LedgerRefused"

// Closing goes with the movement that is meant to end a process. If the ledger answers as expected,
// the final record is written in the same transaction, which saves a step.
type Closing struct {
	Expect ledger.Result
	Ending process.Ending
	// HistoryLength has another name in the inputs that histories hold.
	HistoryLength store.HistoryLength `json:"Turn"`
}

// RailOf is the partner in whose book a process moves money. It is empty for one that crosses no rail.
func RailOf(s *pb.Status) process.Partner {
	if s.GetReturn() != nil {
		return process.Partner(s.GetStartedBy())
	}
	return process.Partner(cmp.Or(s.GetPayment().GetRail(), s.GetPayIn().GetRail()))
}

// Reserve holds a payment's money.
func (l *Ledger) Reserve(ctx context.Context, hold ledger.Hold) (ledger.Receipt, error) {
	return l.move(ctx, Closing{}, nil, hold.Reserve)
}

// ReserveIfFunded is Reserve for money that may yet come.
func (l *Ledger) ReserveIfFunded(ctx context.Context, hold ledger.Hold) (ledger.Receipt, error) {
	return l.move(ctx, Closing{}, nil, hold.ReserveIfFunded)
}

// Release gives held money back.
func (l *Ledger) Release(ctx context.Context, hold ledger.Hold, c Closing, s *pb.Status) (ledger.Receipt, error) {
	return l.move(ctx, c, s, hold.Release)
}

// Withdraw is Release, unless the transfer may have been sent.
func (l *Ledger) Withdraw(ctx context.Context, hold ledger.Hold, c Closing, s *pb.Status) (ledger.Receipt, error) {
	return l.move(ctx, c, s, func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) {
		return transfer.Withdraw(ctx, tx, hold, hold.Release)
	})
}

// Block is Withdraw, but the money goes to the blocked book.
func (l *Ledger) Block(ctx context.Context, hold ledger.Hold, c Closing, s *pb.Status) (ledger.Receipt, error) {
	return l.move(ctx, c, s, func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) {
		return transfer.Withdraw(ctx, tx, hold, hold.Block)
	})
}

// MoveTo pays another of the org's accounts.
func (l *Ledger) MoveTo(ctx context.Context, hold ledger.Hold, to ledger.Key, c Closing, s *pb.Status) (ledger.Receipt, error) {
	return l.move(ctx, c, s, func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) { return hold.MoveTo(ctx, tx, to) })
}

// Post records that held money left.
func (l *Ledger) Post(ctx context.Context, hold ledger.Hold, moved money.Amount, c Closing, s *pb.Status) (ledger.Receipt, error) {
	return l.move(ctx, c, s, func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) {
		return hold.Post(ctx, tx, RailOf(s), moved)
	})
}

// Credit books received money to its account, or to suspense if that cannot take it.
func (l *Ledger) Credit(ctx context.Context, a ledger.Arrival, to ledger.Key, c Closing, s *pb.Status) (ledger.Receipt, error) {
	a.Rail = RailOf(s)
	return l.move(ctx, c, s, func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) { return a.Credit(ctx, tx, to) })
}

// Suspend books received money to suspense.
func (l *Ledger) Suspend(ctx context.Context, a ledger.Arrival, c Closing, s *pb.Status) (ledger.Receipt, error) {
	a.Rail = RailOf(s)
	return l.move(ctx, c, s, a.Suspend)
}

// Direct moves received money from suspense to an account.
func (l *Ledger) Direct(ctx context.Context, a ledger.Arrival, to ledger.Key, try string, c Closing, s *pb.Status) (ledger.Receipt, error) {
	return l.move(ctx, c, s, func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) { return a.Direct(ctx, tx, to, try) })
}

// SetAside ends a pay-in's hold in suspense without crediting anyone.
func (l *Ledger) SetAside(ctx context.Context, a ledger.Arrival, block bool, c Closing, s *pb.Status) (ledger.Receipt, error) {
	return l.move(ctx, c, s, func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) { return a.SetAside(ctx, tx, block) })
}

// Refund credits returned money, and marks its payment's record in the same transaction.
func (l *Ledger) Refund(ctx context.Context, r ledger.Refund, c Closing, s *pb.Status) (ledger.Receipt, error) {
	r.Rail = RailOf(s)
	return l.move(ctx, c, s, func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) {
		receipt, err := r.Credit(ctx, tx)
		if err != nil || receipt.Result != ledger.Credited {
			return receipt, err
		}
		return receipt, tx.Amend(ctx, r.Of.Reference, func(payment *pb.Status) {
			payments.MarkReturned(payment, s, receipt.Change(r.Of.Account), receipt.At)
		})
	})
}

// Correct makes a case's correction.
func (l *Ledger) Correct(ctx context.Context, correction ledger.Correction, try string, c Closing, s *pb.Status) (ledger.Receipt, error) {
	return l.move(ctx, c, s, func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) {
		receipt, err := correction.Make(ctx, tx, try)
		if err != nil {
			return receipt, err
		}
		// The workflow that has taken over may have put another correction to its operators, or none.
		record, err := tx.Lock(ctx, correction.Reference)
		if err == nil && record.GetRecoveries() > s.GetRecoveries() {
			err = store.ErrTerminated
		}
		return receipt, err
	})
}

func (l *Ledger) move(
	ctx context.Context, c Closing, s *pb.Status, movement func(context.Context, store.Tx) (ledger.Receipt, error),
) (receipt ledger.Receipt, err error) {
	err = l.DB.Write(ctx, func(tx store.Tx) error {
		if receipt, err = movement(ctx, tx); err != nil || receipt.Result != c.Expect {
			return err
		}
		process.AddEntries(s, ledger.Protos(receipt.Entries))
		process.End(s, c.Ending, receipt.At)
		return tx.Save(ctx, c.HistoryLength, s)
	})
	if errors.Is(err, ledger.ErrInvalid) {
		err = temporal.NewApplicationError(err.Error(), LedgerRefused)
	}
	return receipt, err
}
