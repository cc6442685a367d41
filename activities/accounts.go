package activities

import (
	"context"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// OpenAccount opens an onboarding's account.
func (l *Ledger) OpenAccount(ctx context.Context, key ledger.Key, currency money.Currency, c Closing, s *pb.Status) (ledger.Receipt, error) {
	return l.move(ctx, c, s, func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) {
		return ledger.Onboard(ctx, tx, process.ReferenceOf(s), key, currency)
	})
}

// Freeze stops an account from paying.
func (l *Ledger) Freeze(ctx context.Context, by process.Reference, account ledger.Key) error {
	return l.DB.Write(ctx, func(tx store.Tx) error { return ledger.Freeze(ctx, tx, by, account) })
}

// Freezes are those in force on an account, by the references of their cases.
type Freezes struct{ By []string }

// Unfreeze lifts the freezes made before a time, and returns those that are left.
func (l *Ledger) Unfreeze(ctx context.Context, by process.Reference, account ledger.Key, before time.Time) (left Freezes, err error) {
	var cases []process.Reference
	err = l.DB.Write(ctx, func(tx store.Tx) (err error) {
		if err = ledger.Unfreeze(ctx, tx, by, account, before); err == nil {
			cases, err = ledger.FrozenBy(ctx, tx, account)
		}
		return err
	})
	for _, reference := range cases {
		left.By = append(left.By, string(reference))
	}
	return left, err
}
