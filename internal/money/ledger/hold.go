package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Hold is money set aside for one payment. It is two movements: its beginning, and its end.
// Post and Release share the key of the end, so a hold ends exactly once.
type Hold struct {
	Reference process.Reference
	Account   Key
	Amount    money.Amount
}

func (h Hold) movement(part string, kind pb.EntryKind, result Result, legs ...leg) movement {
	return movement{
		key: string(h.Reference) + "/" + part, request: h.Account.String() + " " + h.Amount.String(),
		reference: h.Reference, knownAs: string(h.Reference), kind: kind, result: result, legs: legs,
	}
}

// EndKey is the key of the movement that ends the hold.
func (h Hold) EndKey() string { return string(h.Reference) + "/end" }

func (h Hold) beginning(result Result, legs ...leg) movement {
	return h.movement("hold", pb.EntryKind_ENTRY_KIND_HOLD, result, legs...)
}

func (h Hold) leg(available, held int64) leg {
	return leg{account: h.Account, currency: h.Amount.Currency, available: available, held: held}
}

// Reserve answers Reserved, InsufficientFunds or Frozen, or Released if Release came first.
func (h Hold) Reserve(ctx context.Context, tx store.Tx) (Receipt, error) {
	account, err := lock(ctx, tx, h.Account)
	if err = cmp.Or(err, positive(h.Amount)); err != nil {
		return Receipt{}, err
	}
	if account.Frozen {
		return move(ctx, tx, h.beginning(Frozen))
	}
	if account.Available.Minor < h.Amount.Minor {
		return move(ctx, tx, h.beginning(InsufficientFunds))
	}
	return move(ctx, tx, h.beginning(Reserved, h.leg(-h.Amount.Minor, h.Amount.Minor)))
}

// Release gives the money back. It answers Released, or Posted if the money had already left.
// If nothing was reserved, it makes sure that nothing will be.
func (h Hold) Release(ctx context.Context, tx store.Tx) (Receipt, error) {
	return h.endUnpaid(ctx, tx, pb.EntryKind_ENTRY_KIND_RELEASE, Released, h.Account)
}

// Block is Release, but to the blocked book. It answers SetAside, unless the hold had ended.
func (h Hold) Block(ctx context.Context, tx store.Tx) (Receipt, error) {
	return h.endUnpaid(ctx, tx, pb.EntryKind_ENTRY_KIND_BLOCK, SetAside, blocked.in(h.Amount.Currency))
}

func (h Hold) endUnpaid(ctx context.Context, tx store.Tx, kind pb.EntryKind, result Result, to Key) (Receipt, error) {
	// Reserve locks the account before it takes a key, and so must this.
	if _, err := lock(ctx, tx, h.Account); err != nil {
		return Receipt{}, err
	}
	begun, err := move(ctx, tx, h.beginning(Released))
	if err != nil {
		return Receipt{}, err
	}
	end := h.movement("end", kind, Released)
	if begun.Result == Reserved {
		end.result, end.legs = result, []leg{h.leg(0, -h.Amount.Minor), {account: to, currency: h.Amount.Currency, available: h.Amount.Minor}}
	}
	return move(ctx, tx, end)
}

// Post records that the money left through a partner. The customer pays what was held; if the rail moved something
// else, the difference goes to suspense. It answers Posted, or Released if the money had gone back.
func (h Hold) Post(ctx context.Context, tx store.Tx, through process.Partner, moved money.Amount) (Receipt, error) {
	_, err := lock(ctx, tx, h.Account)
	if err = cmp.Or(err, positive(moved)); err != nil {
		return Receipt{}, err
	}
	begun, err := replay(ctx, tx, h.beginning(Reserved))
	switch {
	case errors.Is(err, store.ErrNotFound) || begun.Result == InsufficientFunds || begun.Result == Frozen:
		return Receipt{}, fmt.Errorf("%w: nothing is held for %s", ErrInvalid, h.Reference)
	case err != nil:
		return Receipt{}, err
	}
	legs := []leg{
		h.leg(0, -h.Amount.Minor), {account: suspense.in(h.Amount.Currency), currency: h.Amount.Currency, available: h.Amount.Minor},
		{account: suspense.in(moved.Currency), currency: moved.Currency, available: -moved.Minor}, across(through, moved),
	}
	return move(ctx, tx, h.movement("end", pb.EntryKind_ENTRY_KIND_POST, Posted, legs...))
}

// IsFrozen reports whether the account is frozen, and keeps it so until the transaction ends.
func (h Hold) IsFrozen(ctx context.Context, tx store.Tx) (bool, error) {
	account, err := lock(ctx, tx, h.Account)
	return account.Frozen, err
}

// IsOpen reports whether the money is held right now.
func (h Hold) IsOpen(ctx context.Context, q store.Querier) (bool, error) {
	return store.One(ctx, q, store.Value[bool], `SELECT EXISTS (SELECT 1 FROM movements WHERE key = $1 AND result = $2)
		AND NOT EXISTS (SELECT 1 FROM movements WHERE key = $3)`, string(h.Reference)+"/hold", Reserved, h.EndKey())
}
