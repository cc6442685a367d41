package peer

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// Rails sends as an ordinary application would: it trusts the idempotency key, and looks nothing up first.
type Rails struct {
	db      *store.DB
	carrier rail.Rail
}

// Submit notes the send, unless the account is frozen, and makes it.
func (r *Rails) Submit(ctx context.Context, name process.Partner, hold ledger.Hold, t rail.Transfer) (rail.Answer, error) {
	if err := r.db.Write(ctx, func(tx store.Tx) error {
		if frozen, err := hold.IsFrozen(ctx, tx); err != nil || frozen {
			return cmp.Or(err, errors.New("the account is frozen"))
		}
		_, err := transfer.BeginSubmission(ctx, tx, hold.Reference, name, time.Now())
		return err
	}); err != nil {
		return rail.Answer{}, err
	}
	return r.carrier.Send(ctx, t)
}
