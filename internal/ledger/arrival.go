package ledger

import (
	"cmp"
	"context"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/store"
)

// Arrival is money that a rail has received. It is booked once, to its account or to suspense;
// from suspense it can be directed to an account once.
type Arrival struct {
	Reference process.Reference
	Amount    money.Amount
}

func (a Arrival) movement(part string, from book, to Key, result Result) movement {
	return movement{
		key: string(a.Reference) + "/" + part, request: a.Amount.String(), reference: a.Reference,
		kind: pb.EntryKind_ENTRY_KIND_PAY_IN, result: result, legs: transfer(from.in(a.Amount.Currency), to, a.Amount),
	}
}

// Credit books the money to an account and answers Credited. If the account cannot take it, the money
// goes to suspense, and the answer is NoSuchAccount, OtherCurrency or Frozen.
func (a Arrival) Credit(ctx context.Context, tx store.Tx, to Key) (Receipt, error) {
	_, refusal, err := usable(ctx, tx, to, a.Amount.Currency)
	if err = cmp.Or(err, positive(a.Amount)); err != nil {
		return Receipt{}, err
	}
	if refusal != "" {
		to = suspense.in(a.Amount.Currency)
	}
	return move(ctx, tx, a.movement("arrive", rail, to, cmp.Or(refusal, Credited)))
}

// Suspend books the money to suspense.
func (a Arrival) Suspend(ctx context.Context, tx store.Tx) (Receipt, error) {
	if err := positive(a.Amount); err != nil {
		return Receipt{}, err
	}
	return move(ctx, tx, a.movement("arrive", rail, suspense.in(a.Amount.Currency), Suspended))
}

// Direct moves the money from suspense to an account. It answers as Credit does.
func (a Arrival) Direct(ctx context.Context, tx store.Tx, to Key, try string) (Receipt, error) {
	arrived, err := replay(ctx, tx, a.movement("arrive", rail, to, ""))
	if err != nil || arrived.Result == Credited {
		return arrived, err
	}
	return attempt(ctx, tx, a.movement("direct", suspense, to, Credited), try, func(*movement) (Result, error) {
		_, refusal, err := usable(ctx, tx, to, a.Amount.Currency)
		return refusal, err
	})
}
