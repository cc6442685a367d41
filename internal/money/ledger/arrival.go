package ledger

import (
	"cmp"
	"context"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Arrival is money that a rail has received. It is booked once, to its account or as a hold in
// suspense, and that hold ends once.
type Arrival struct {
	Reference process.Reference
	Amount    money.Amount
	// KnownAs is what the rail's statements call it.
	KnownAs string
	// Rail is the partner that received it. A step takes it from its status.
	Rail process.Partner `json:"-"`
}

func (a Arrival) movement(part string, result Result, from, to leg) movement {
	from.available, from.held = -from.available, -from.held
	return movement{
		key: a.key(part), request: a.Amount.String(), reference: a.Reference, knownAs: a.KnownAs,
		kind: pb.EntryKind_ENTRY_KIND_PAY_IN, result: result, legs: []leg{from, to},
	}
}

func (a Arrival) in(account Key) leg {
	return leg{account: account, currency: a.Amount.Currency, available: a.Amount.Minor}
}

func (a Arrival) inSuspense() leg {
	return leg{account: suspense.in(a.Amount.Currency), currency: a.Amount.Currency, held: a.Amount.Minor}
}

func (a Arrival) arrive(result Result, to leg) movement {
	return a.movement("arrive", result, across(a.Rail, a.Amount), to)
}

// Credit books the money to an account and answers Credited. If the account cannot take it, the money
// is held in suspense, and the answer is NoSuchAccount, OtherCurrency or Frozen.
func (a Arrival) Credit(ctx context.Context, tx store.Tx, to Key) (Receipt, error) {
	_, refusal, err := usable(ctx, tx, to, a.Amount.Currency)
	if err = cmp.Or(err, positive(a.Amount)); err != nil {
		return Receipt{}, err
	}
	if refusal != "" {
		return move(ctx, tx, a.arrive(refusal, a.inSuspense()))
	}
	return move(ctx, tx, a.arrive(Credited, a.in(to)))
}

// Suspend holds the money in suspense.
func (a Arrival) Suspend(ctx context.Context, tx store.Tx) (Receipt, error) {
	if err := positive(a.Amount); err != nil {
		return Receipt{}, err
	}
	return move(ctx, tx, a.arrive(Suspended, a.inSuspense()))
}

// Direct moves the money from suspense to an account. It answers as Credit does.
func (a Arrival) Direct(ctx context.Context, tx store.Tx, to Key, try string) (Receipt, error) {
	return a.end(ctx, tx, Credited, to, try, func(*movement) (Result, error) {
		_, refusal, err := usable(ctx, tx, to, a.Amount.Currency)
		return refusal, err
	})
}

// SetAside ends the hold in suspense, and gives the money to no customer. If it is to be blocked, it
// goes to a book of its own.
func (a Arrival) SetAside(ctx context.Context, tx store.Tx, block bool) (Receipt, error) {
	to := suspense
	if block {
		to = blocked
	}
	return a.end(ctx, tx, SetAside, to.in(a.Amount.Currency), "", func(*movement) (Result, error) { return "", nil })
}

// Unbooked is the result for money that is booked under another report of it.
const Unbooked Result = "booked elsewhere"

// Unbook takes back the money's arrival, or keeps it from ever being booked. If the money has been
// given to someone or set aside, it answers so and moves nothing.
func (a Arrival) Unbook(ctx context.Context, tx store.Tx) (Receipt, error) {
	never := a.arrive(Unbooked, leg{})
	never.legs = nil
	arrived, err := move(ctx, tx, never)
	from, crossed := arrived.crossing()
	if err != nil || !crossed {
		return arrived, err
	}
	return a.end(ctx, tx, Unbooked, from.Account, "", func(*movement) (Result, error) { return "", nil })
}

// end has one key for all its callers, so the hold ends once.
func (a Arrival) end(ctx context.Context, tx store.Tx, result Result, to Key, try string, decide func(*movement) (Result, error)) (Receipt, error) {
	arrived, err := replay(ctx, tx, a.arrive("", leg{}))
	if err != nil || arrived.Result == Credited {
		return arrived, err
	}
	return attempt(ctx, tx, a.movement("end", result, a.inSuspense(), a.in(to)), try, decide)
}

// Keys are those of the arrival, and of the end of its hold.
func (a Arrival) Keys() []string { return []string{a.key("arrive"), a.key("end")} }

func (a Arrival) key(part string) string { return string(a.Reference) + "/" + part }
