package ledger

import (
	"cmp"
	"context"
	"fmt"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Holds are of one account. Their methods do for all what a Hold's do for one, and answer in their order.
type Holds []Hold

func each[From, To any](all []From, convert func(From) To) []To {
	converted := make([]To, len(all))
	for i, one := range all {
		converted[i] = convert(one)
	}
	return converted
}

// lock comes before any key is taken.
func (all Holds) lock(ctx context.Context, tx store.Tx) (Account, error) {
	if len(all) == 0 {
		return Account{}, nil
	}
	return Lock(ctx, tx, all[0].Account)
}

// ReserveIfFunded reserves all, or none that was not reserved before.
func (all Holds) ReserveIfFunded(ctx context.Context, tx store.Tx) ([]Receipt, error) {
	return all.reserve(ctx, tx, false)
}

func (all Holds) reserve(ctx context.Context, tx store.Tx, forGood bool) ([]Receipt, error) {
	account, err := all.lock(ctx, tx)
	var total int64
	for _, h := range all {
		total, err = total+h.Amount.Minor, cmp.Or(err, positive(h.Amount))
	}
	if err != nil {
		return nil, err
	}
	refusal := account.Refusal(total)
	if refusal == "" {
		return moveAll(ctx, tx, each(all, func(h Hold) movement { return h.beginning(Reserved, h.leg(-h.Amount.Minor, h.Amount.Minor)) }))
	}
	refusals := each(all, func(h Hold) movement { return h.beginning(refusal) })
	if forGood {
		return moveAll(ctx, tx, refusals)
	}
	earlier, err := replayAll(ctx, tx, refusals)
	return each(refusals, func(m movement) Receipt {
		receipt := earlier[m.key]
		receipt.Result = cmp.Or(receipt.Result, refusal)
		return receipt
	}), err
}

// Release gives the money back.
func (all Holds) Release(ctx context.Context, tx store.Tx) ([]Receipt, error) {
	return all.endUnpaid(ctx, tx, pb.EntryKind_ENTRY_KIND_RELEASE, Released, func(h Hold) Key { return h.Account })
}

func (all Holds) endUnpaid(ctx context.Context, tx store.Tx, kind pb.EntryKind, result Result, to func(Hold) Key) ([]Receipt, error) {
	if _, err := all.lock(ctx, tx); err != nil {
		return nil, err
	}
	begun, err := moveAll(ctx, tx, each(all, func(h Hold) movement { return h.beginning(Released) }))
	if err != nil {
		return nil, err
	}
	ends := make([]movement, len(all))
	for i, h := range all {
		if ends[i] = h.movement("end", kind, Released); begun[i].Result == Reserved {
			ends[i].result, ends[i].legs = result, []leg{h.leg(0, -h.Amount.Minor), {account: to(h), currency: h.Amount.Currency, available: h.Amount.Minor}}
		}
	}
	return moveAll(ctx, tx, ends)
}

// Paid is a hold whose money has left.
type Paid struct {
	Hold
	Through process.Partner
	Moved   money.Amount
}

// PostAll is Hold.Post for many of one account.
func PostAll(ctx context.Context, tx store.Tx, all []Paid) ([]Receipt, error) {
	if _, err := Holds(each(all, func(p Paid) Hold { return p.Hold })).lock(ctx, tx); err != nil {
		return nil, err
	}
	beginnings := each(all, func(p Paid) movement { return p.beginning(Reserved) })
	begun, err := resultsOf(ctx, tx, beginnings)
	for i, p := range all {
		if err = cmp.Or(err, positive(p.Moved)); err != nil {
			return nil, err
		}
		if result := begun[beginnings[i].key].Result; result != Reserved && result != Released {
			return nil, fmt.Errorf("%w: nothing is held for %s", ErrInvalid, p.Reference)
		}
	}
	return moveAll(ctx, tx, each(all, func(p Paid) movement {
		return p.movement("end", pb.EntryKind_ENTRY_KIND_POST, Posted,
			p.leg(0, -p.Amount.Minor), leg{account: suspense.in(p.Amount.Currency), currency: p.Amount.Currency, available: p.Amount.Minor},
			leg{account: suspense.in(p.Moved.Currency), currency: p.Moved.Currency, available: -p.Moved.Minor}, across(p.Through, p.Moved))
	}))
}

// StillHeld says for which of some payments money is held right now.
func StillHeld(ctx context.Context, q store.Querier, payments []process.Reference) (map[process.Reference]bool, error) {
	return store.Among[process.Reference](ctx, q, store.Keys("payment", payments), `SELECT payment FROM given
		WHERE (SELECT result FROM movements WHERE key = payment || '/hold') = $1 AND (SELECT result FROM movements WHERE key = payment || '/end') IS NULL`, Reserved)
}
