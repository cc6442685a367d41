package ledger

import (
	"context"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Correction moves money between any two accounts. A case makes at most one.
type Correction struct {
	Reference process.Reference
	From, To  Key
	Amount    money.Amount
	// Payment and Payer are set if it mends a payment. What it gives the payer, or takes from them,
	// then counts when that payment is returned.
	Payment process.Reference
	Payer   Key
}

// Make answers Done, NoSuchAccount, OtherCurrency, InsufficientFunds, Blocked or OtherCorrection. A freeze does not stop it.
func (c Correction) Make(ctx context.Context, tx store.Tx, try string) (Receipt, error) {
	m := movement{
		key: string(c.Reference) + "/correct", reference: c.Reference, knownAs: string(c.Payment),
		kind: pb.EntryKind_ENTRY_KIND_CORRECTION, result: Done, legs: transfer(c.From, c.To, c.Amount),
	}
	receipt, err := attempt(ctx, tx, m, try, func(*movement) (Result, error) { return c.refusal(ctx, tx) })
	switch {
	case err != nil || receipt.Result != Done:
		return receipt, err
	case !c.made(receipt):
		receipt.Result = OtherCorrection
		return receipt, nil
	case c.Payment == "":
		return receipt, nil
	}
	return receipt, noteRefund(ctx, tx, c.Payment, c.Reference, receipt.Change(c.Payer))
}

// made tells by the entries whether a receipt is this correction's. A case has one key for whatever it proposes.
func (c Correction) made(r Receipt) bool {
	return r.Change(c.To) == c.Amount.Minor && r.Change(c.From) == -c.Amount.Minor && r.Entries[0].Currency == c.Amount.Currency
}

func (c Correction) refusal(ctx context.Context, tx store.Tx) (Result, error) {
	currency := c.Amount.Currency
	// These stand for the outside world. Any other account gives only what it has.
	bottomless := namesRail(c.From, currency) || c.From == capital.in(currency)
	for _, key := range slices.SortedFunc(slices.Values([]Key{c.From, c.To}), lockOrder) {
		account, refusal, err := lockAny(ctx, tx, key, currency)
		if err != nil || refusal != "" && refusal != Frozen {
			return refusal, err
		}
		if key == c.From && !bottomless && account.Available.Minor < c.Amount.Minor {
			return InsufficientFunds, nil
		}
	}
	if c.From == blocked.in(currency) && !namesRail(c.To, currency) {
		if owed, err := blockedFrom(ctx, tx, c.To, currency); err != nil || owed < c.Amount.Minor {
			return Blocked, err
		}
	}
	return "", positive(c.Amount)
}

// blockedFrom is how much of the blocked book came from a customer's account, and has not gone back to it.
func blockedFrom(ctx context.Context, q store.Querier, account Key, currency money.Currency) (int64, error) {
	book := blocked.in(currency)
	return store.One(ctx, q, store.Value[int64], `SELECT COALESCE(SUM(b.available_change), 0) FROM entries b WHERE b.org = $1 AND b.account = $2
		AND EXISTS (SELECT 1 FROM entries e WHERE e.movement = b.movement AND e.org = $3 AND e.account = $4 AND e.org <> $1)`,
		book.Org, book.ID, account.Org, account.ID)
}

// lockAny is usable, for the platform's books too. A rail's is neither read nor locked, since its balance refuses nothing.
func lockAny(ctx context.Context, tx store.Tx, key Key, currency money.Currency) (Account, Result, error) {
	switch book, err := Books(tx)(ctx, key, currency); {
	case err != nil:
		return Account{}, "", err
	case !book:
		return usable(ctx, tx, key, currency)
	case namesRail(key, currency):
		return Account{}, "", nil
	}
	if _, err := create(ctx, tx, key, currency); err != nil {
		return Account{}, "", err
	}
	account, err := Lock(ctx, tx, key)
	return account, "", err
}

// Books returns a function that reports whether a key is one of the platform's books in a currency, used yet or not.
func Books(q store.Querier) func(context.Context, Key, money.Currency) (bool, error) {
	return func(ctx context.Context, key Key, currency money.Currency) (bool, error) {
		if common := isBook(key, currency); common || key.Org != process.Platform {
			return common, nil
		}
		books, err := RailBooks(ctx, q)
		return slices.ContainsFunc(books, func(b RailBook) bool { return b.ID == key.ID && b.Currency == currency }), err
	}
}
