package ledger

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// ErrStillHeld means that a payment's money has come back before its leaving was recorded.
var ErrStillHeld = errors.New("the payment is not recorded yet")

// Refund is money of a payment that has come back.
type Refund struct {
	Reference process.Reference
	Of        Hold
	Amount    money.Amount
	// Confirmed is an operator's word that it did arrive, though it does not fit the payment.
	Confirmed bool
	// Rail is the partner that brought it. A step takes it from its status.
	Rail process.Partner `json:"-"`
}

// Credit gives the customer the money by a new movement, and never more in all than they paid. It
// answers Credited, Released if they never paid, AllReturned, or MoreThanIsLeft. A confirmed refund
// is credited as far as it fits, and the rest goes to suspense.
func (r Refund) Credit(ctx context.Context, tx store.Tx) (Receipt, error) {
	m := movement{
		key: string(r.Reference) + "/refund", request: r.Amount.String(), reference: r.Reference, knownAs: string(r.Of.Reference),
		kind: pb.EntryKind_ENTRY_KIND_RETURN, result: Credited,
	}
	receipt, err := attempt(ctx, tx, m, strconv.FormatBool(r.Confirmed), func(m *movement) (Result, error) {
		left, ended, err := r.Of.refundable(ctx, tx)
		if err = cmp.Or(err, positive(r.Amount)); err != nil || ended != Posted && left == 0 {
			return ended, err
		}
		share := money.Amount{Currency: r.Of.Amount.Currency}
		if r.Amount.Currency == share.Currency {
			share.Minor = min(left, r.Amount.Minor)
		}
		switch {
		case left == 0 && r.Amount == r.Of.Amount:
			return AllReturned, nil
		case share != r.Amount && !r.Confirmed:
			return MoreThanIsLeft, nil
		}
		m.legs = append(transfer(suspense.in(share.Currency), r.Of.Account, share),
			across(r.Rail, money.Amount{Minor: -r.Amount.Minor, Currency: r.Amount.Currency}),
			leg{account: suspense.in(r.Amount.Currency), currency: r.Amount.Currency, available: r.Amount.Minor})
		return "", nil
	})
	if err != nil || receipt.Result != Credited {
		return receipt, err
	}
	return receipt, noteRefund(ctx, tx, r.Of.Reference, r.Reference, receipt.Change(r.Of.Account))
}

func noteRefund(ctx context.Context, tx store.Tx, payment, by process.Reference, minor int64) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO refunds (payment, reference, minor) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, payment, by, minor)
	return err
}

// refundable locks the account, and returns how the hold ended and how much the customer is out of pocket.
func (h Hold) refundable(ctx context.Context, tx store.Tx) (int64, Result, error) {
	if _, err := Lock(ctx, tx, h.Account); err != nil {
		return 0, "", err
	}
	end, err := replay(ctx, tx, h.movement("end", pb.EntryKind_ENTRY_KIND_POST, Posted))
	if errors.Is(err, store.ErrNotFound) {
		err = ErrStillHeld
	}
	if err != nil {
		return 0, "", err
	}
	returned, err := store.One(ctx, tx, store.Value[int64], `SELECT COALESCE(SUM(minor), 0) FROM refunds WHERE payment = $1`, h.Reference)
	var paid int64
	if end.Result == Posted {
		paid = h.Amount.Minor
	}
	return max(0, paid-returned), end.Result, err
}

// Change is what the movement added to an account's available balance.
func (r Receipt) Change(account Key) int64 {
	for _, e := range r.Entries {
		if e.Account == account {
			return e.AvailableChange
		}
	}
	return 0
}
