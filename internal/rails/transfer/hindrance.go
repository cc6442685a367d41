package transfer

import (
	"context"
	"errors"

	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Hindrance says what would keep Begin from letting a payment be sent now, or nothing. It is for a rail in which
// transfers wait. It fails with store.ErrStopped while nothing at all may be sent.
func Hindrance(ctx context.Context, db *store.DB, reference process.Reference) (string, error) {
	if err := store.Stopped(ctx, db); err != nil {
		return "", err
	}
	record, err := db.RecordByReference(ctx, reference)
	if damage, ok := errors.AsType[*store.DamageError](err); ok {
		return "its record is damaged: " + damage.Cause, nil
	} else if errors.Is(err, store.ErrNotFound) {
		return "it has no record", nil
	} else if err != nil {
		return "", err
	}
	if record.GetRecoveries() > 0 {
		return "its workflow was terminated", nil
	}
	if held, err := (ledger.Hold{Reference: reference}).IsOpen(ctx, db); err != nil || !held {
		return "its money is no longer held", err
	}
	if account, err := ledger.Get(ctx, db, process.AccountOf(record.Status, record.GetPayment().GetAccount())); err != nil || account.Frozen {
		return "its account was frozen", err
	}
	return "", nil
}
