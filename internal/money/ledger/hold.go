package ledger

import (
	"context"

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
	return only(Holds{h}.reserve(ctx, tx, true))
}

// ReserveIfFunded is Reserve for money that may yet come: a refusal does not use up the key.
func (h Hold) ReserveIfFunded(ctx context.Context, tx store.Tx) (Receipt, error) {
	return only(Holds{h}.ReserveIfFunded(ctx, tx))
}

// Release gives the money back. It answers Released, or Posted if the money had already left.
// If nothing was reserved, it makes sure that nothing will be.
func (h Hold) Release(ctx context.Context, tx store.Tx) (Receipt, error) {
	return only(Holds{h}.Release(ctx, tx))
}

// Block is Release, but to the blocked book. It answers SetAside, unless the hold had ended.
func (h Hold) Block(ctx context.Context, tx store.Tx) (Receipt, error) {
	return only(Holds{h}.endUnpaid(ctx, tx, pb.EntryKind_ENTRY_KIND_BLOCK, SetAside, func(h Hold) Key { return blocked.in(h.Amount.Currency) }))
}

// Post records that the money left through a partner. The customer pays what was held; if the rail moved something
// else, the difference goes to suspense. It answers Posted, or Released if the money had gone back.
func (h Hold) Post(ctx context.Context, tx store.Tx, through process.Partner, moved money.Amount) (Receipt, error) {
	return only(PostAll(ctx, tx, []Paid{{h, through, moved}}))
}

// IsFrozen reports whether the account is frozen, and keeps it so until the transaction ends.
func (h Hold) IsFrozen(ctx context.Context, tx store.Tx) (bool, error) {
	account, err := Lock(ctx, tx, h.Account)
	return account.Frozen, err
}

// IsOpen reports whether the money is held right now.
func (h Hold) IsOpen(ctx context.Context, q store.Querier) (bool, error) {
	open, err := StillHeld(ctx, q, []process.Reference{h.Reference})
	return open[h.Reference], err
}

// HoldOf is the hold of a payment.
func HoldOf(s *pb.Status) Hold {
	return Hold{Reference: process.ReferenceOf(s), Account: process.AccountOf(s, s.GetPayment().GetAccount()), Amount: money.Of(s.GetPayment().GetAmount())}
}
