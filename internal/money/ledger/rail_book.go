package ledger

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// RailBook is the platform's account for what one partner has carried in one currency.
type RailBook struct {
	ID       process.AccountID
	Currency money.Currency
	// Partner is empty for a currency's first book, until one uses it.
	Partner process.Partner
}

// FirstRailBook is the book of the first partner to use a currency.
func FirstRailBook(currency money.Currency) process.AccountID { return rail.in(currency).ID }

// RailBooks lists the books that partners have been given.
func RailBooks(ctx context.Context, q store.Querier) ([]RailBook, error) {
	return store.All(ctx, q, func(row store.Row) (b RailBook, err error) {
		err = row.Scan(&b.ID, &b.Currency, &b.Partner)
		return b, err
	}, `SELECT book, currency, partner FROM rail_books ORDER BY book`)
}

// RailBookOf returns a partner's book in a currency. At its first use it gives the partner one, for good.
func RailBookOf(ctx context.Context, tx store.Tx, partner process.Partner, currency money.Currency) (process.AccountID, error) {
	first := FirstRailBook(currency)
	if partner == "" {
		return first, nil
	}
	find := func() (process.AccountID, error) {
		return store.One(ctx, tx, store.Value[process.AccountID], `SELECT book FROM rail_books WHERE partner = $1 AND currency = $2`, partner, currency)
	}
	if id, err := find(); !errors.Is(err, store.ErrNotFound) {
		return id, err
	}
	own := fmt.Sprintf("%s-%s", first, partner)
	if process.CheckName(own) != nil {
		own = fmt.Sprintf("%.47s-%.8x", own, sha256.Sum256([]byte(partner)))
	}
	for _, id := range []process.AccountID{first, process.AccountID(own)} {
		if err := (RailBook{id, currency, partner}).assign(ctx, tx); err != nil {
			return "", err
		}
	}
	return find()
}

// assign does nothing if the book is taken, or the partner has one.
func (b RailBook) assign(ctx context.Context, tx store.Tx) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO rail_books (book, partner, currency) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, b.ID, b.Partner, b.Currency)
	return err
}

// PutBackRailBooks assigns the books in a receipt again, after a restore. A correction has no partner,
// and goes by their names.
func PutBackRailBooks(ctx context.Context, db *store.DB, partner process.Partner, r Receipt) error {
	for _, e := range r.Entries {
		b := RailBook{e.Account.ID, e.Currency, partner}
		if named, ok := strings.CutPrefix(string(b.ID), string(FirstRailBook(b.Currency))+"-"); ok && partner == "" {
			b.Partner = process.Partner(named)
		}
		if namesRail(e.Account, e.Currency) && b.Partner != "" {
			if err := db.Write(ctx, func(tx store.Tx) error { return b.assign(ctx, tx) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// crossing finds the movement's entry in a rail's book.
func (r Receipt) crossing() (Entry, bool) {
	for _, e := range r.Entries {
		if namesRail(e.Account, e.Currency) {
			return e, true
		}
	}
	return Entry{}, false
}

// namesRail reports whether a key has the form of a rail's book in a currency.
func namesRail(key Key, currency money.Currency) bool {
	return key == rail.in(currency) || key.Org == process.Platform && strings.HasPrefix(string(key.ID), string(FirstRailBook(currency))+"-")
}

// across is a leg in a partner's book, which grows by what leaves. cross finds out which book that is.
func across(partner process.Partner, amount money.Amount) leg {
	return leg{account: rail.in(amount.Currency), partner: partner, currency: amount.Currency, available: amount.Minor}
}

// Rails lists the rails' books that have been used.
func Rails(ctx context.Context, q store.Querier) ([]Account, error) {
	return store.All(ctx, q, scanAccount, selectAccounts+`WHERE org = $1 AND id LIKE $2`, process.Platform, string(rail)+"-%")
}
