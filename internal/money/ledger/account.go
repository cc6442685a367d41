// Package ledger keeps the money, in double entry and append-only. Every change is a movement under a
// permanent key, so asking twice moves money once, and gets the first answer again.
package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Key finds an account.
type Key = process.AccountKey

// book is one of the platform's own accounts. It exists in each currency, from its first use.
// As a verb, to book is to make a movement. The word means nothing else.
type book string

const (
	// capital is the other side of opening balances.
	capital book = "capital"
	// rail grows by what leaves through partners, and shrinks by what arrives. Each partner has a RailBook of its own.
	rail book = "rail"
	// suspense holds money that a person must explain.
	// What an open pay-in has there is held, out of the reach of corrections.
	suspense book = "suspense"
	// blocked holds money that compliance has stopped, on its way in or out.
	blocked book = "blocked"
)

func (b book) in(currency money.Currency) Key {
	return Key{Org: process.Platform, ID: process.AccountID(string(b) + "-" + strings.ToLower(string(currency)))}
}

// isBook reports whether key is one of the accounts that the platform has in every currency, made yet or not.
func isBook(key Key, currency money.Currency) bool {
	return key == capital.in(currency) || key == rail.in(currency) || key == suspense.in(currency) || key == blocked.in(currency)
}

// Account is an account's balances.
type Account struct {
	Key
	Available, Held money.Amount
	// Entries is the number of its last entry.
	Entries int64
	Frozen  bool
}

// Refusal says why the account cannot pay an amount now, or nothing.
func (a Account) Refusal(minor int64) Result {
	switch {
	case a.Frozen:
		return Frozen
	case a.Available.Minor < minor:
		return InsufficientFunds
	default:
		return ""
	}
}

// Proto is the account's form on the wire.
func (a Account) Proto() *pb.Account {
	return &pb.Account{
		Org: string(a.Org), Id: string(a.ID), Currency: string(a.Available.Currency),
		Available: a.Available.Proto(), Held: a.Held.Proto(), Frozen: a.Frozen,
	}
}

const (
	accountColumns = `org, id, currency, available, held, entries, frozen`
	selectAccounts = `SELECT ` + accountColumns + ` FROM accounts `
)

func scanAccount(row store.Row) (a Account, err error) {
	err = row.Scan(&a.Org, &a.ID, &a.Available.Currency, &a.Available.Minor, &a.Held.Minor, &a.Entries, &a.Frozen)
	a.Held.Currency = a.Available.Currency
	return a, err
}

// Get reads an account, or returns store.ErrNotFound.
func Get(ctx context.Context, q store.Querier, key Key) (Account, error) {
	return store.One(ctx, q, scanAccount, selectAccounts+`WHERE org = $1 AND id = $2`, key.Org, key.ID)
}

// Currencies returns a function that gives an account's currency, which is empty if there is no such account.
func Currencies(q store.Querier) func(context.Context, Key) (money.Currency, error) {
	return func(ctx context.Context, key Key) (money.Currency, error) {
		account, err := Get(ctx, q, key)
		if errors.Is(err, store.ErrNotFound) {
			return "", nil
		}
		return account.Available.Currency, err
	}
}

// Accounts lists an org's accounts that sort after an id.
func Accounts(ctx context.Context, q store.Querier, org process.Org, after process.AccountID, limit int) ([]Account, error) {
	return store.All(ctx, q, scanAccount, selectAccounts+`WHERE org = $1 AND id > $2 ORDER BY id LIMIT $3`, org, after, limit)
}

// Orgs names the orgs that have an account or a process, and sort after one.
func Orgs(ctx context.Context, db *store.DB, after process.Org, limit int) ([]string, error) {
	return db.Orgs(ctx, "accounts", after, limit)
}

// Lock reads an account, and keeps it as it is until the transaction ends.
func Lock(ctx context.Context, tx store.Tx, key Key) (Account, error) {
	account, err := store.One(ctx, tx, scanAccount, selectAccounts+`WHERE org = $1 AND id = $2`+tx.Locking(), key.Org, key.ID)
	if errors.Is(err, store.ErrNotFound) {
		err = fmt.Errorf("%w: %w %s", ErrInvalid, errNoAccount, key)
	}
	return account, err
}

// LockAll is Lock for several, in the order in which every movement takes them.
func LockAll(ctx context.Context, tx store.Tx, keys ...Key) (accounts map[Key]Account, err error) {
	accounts = map[Key]Account{}
	for _, key := range slices.SortedFunc(slices.Values(keys), lockOrder) {
		if accounts[key], err = Lock(ctx, tx, key); err != nil {
			return nil, err
		}
	}
	return accounts, nil
}

var errNoAccount = errors.New("there is no account")

// usable locks a customer's account, and says what keeps it from taking a currency, or nothing.
func usable(ctx context.Context, tx store.Tx, key Key, currency money.Currency) (Account, Result, error) {
	if key.Org == process.Platform {
		return Account{}, NoSuchAccount, nil
	}
	switch account, err := Lock(ctx, tx, key); {
	case errors.Is(err, errNoAccount):
		return account, NoSuchAccount, nil
	case err != nil:
		return account, "", err
	case account.Available.Currency != currency:
		return account, OtherCurrency, nil
	case account.Frozen:
		return account, Frozen, nil
	default:
		return account, "", nil
	}
}

// Onboard makes an empty account for a process. It answers Done, or Taken if someone else made it.
func Onboard(ctx context.Context, tx store.Tx, by process.Reference, key Key, currency money.Currency) (Receipt, error) {
	created, err := create(ctx, tx, key, currency)
	if err != nil {
		return Receipt{}, err
	}
	m := movement{key: string(by) + "/open", request: key.String(), result: Taken}
	if created {
		m.result = Done
	}
	return move(ctx, tx, m)
}

func create(ctx context.Context, tx store.Tx, key Key, currency money.Currency) (bool, error) {
	return tx.Changed(ctx, `INSERT INTO accounts (org, id, currency, available, held, entries, frozen) VALUES ($1, $2, $3, 0, 0, 0, FALSE)
		ON CONFLICT DO NOTHING`, key.Org, key.ID, currency)
}

// Open makes an account with an opening balance. One that exists is left as it is.
func Open(ctx context.Context, tx store.Tx, key Key, opening money.Amount) error {
	created, err := create(ctx, tx, key, opening.Currency)
	if err != nil {
		return err
	}
	if !created {
		account, err := Get(ctx, tx, key)
		if err == nil && account.Available.Currency != opening.Currency {
			return fmt.Errorf("account %s holds %s, not %s", key, account.Available.Currency, opening.Currency)
		}
		return err
	}
	_, err = move(ctx, tx, movement{
		key: "open/" + key.String(), request: opening.String(), kind: pb.EntryKind_ENTRY_KIND_OPENING, result: Done,
		legs: transfer(capital.in(opening.Currency), key, opening),
	})
	return err
}
