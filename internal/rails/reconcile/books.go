package reconcile

import (
	"context"
	"slices"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// shelf knows which of the ledger's books go with which bank account. It is read anew for each batch.
type shelf struct {
	banks   Banks
	books   []ledger.RailBook
	learnt  []claim
	vouched []Account
	// shown are the accounts of this file, with each book in which their lines have named an item. Only Finish has them.
	shown []claim
}

// claim says that a book goes with an account.
type claim struct {
	account Account
	book    process.AccountID
}

func scanClaim(row store.Row) (c claim, err error) {
	err = row.Scan(&c.account, &c.book)
	return c, err
}

func (s *shelf) read(ctx context.Context, q store.Querier) (err error) {
	if s.books, err = ledger.RailBooks(ctx, q); err != nil {
		return err
	}
	if s.learnt, err = store.All(ctx, q, scanClaim, `SELECT account, book FROM account_books`); err != nil {
		return err
	}
	s.vouched, err = store.All(ctx, q, store.Value[Account], `SELECT account FROM own_accounts WHERE vouched`)
	return err
}

// debtorOf is the account that the config gives for a book, if any.
func (s *shelf) debtorOf(book process.AccountID) (_ Account, assigned bool) {
	at := slices.IndexFunc(s.books, func(b ledger.RailBook) bool { return b.ID == book })
	if at < 0 {
		return "", false
	}
	return s.banks.Debtors[s.books[at].Partner], true
}

// reaches reports whether a reference on an account's statement may name an item of a book.
func (s *shelf) reaches(a Account, book process.AccountID) bool {
	debtor, assigned := s.debtorOf(book)
	switch {
	case a == "" || a == debtor || !assigned:
		return true
	case s.banks.names(a):
		return false
	case slices.Contains(s.learnt, claim{a, book}):
		return true
	case slices.Contains(s.vouched, a) && !slices.ContainsFunc(s.learnt, func(c claim) bool { return c.account == a }):
		// An operator says that it is ours, and nothing says yet whose.
		return true
	}
	return debtor == "" && !slices.ContainsFunc(s.learnt, func(c claim) bool { return c.book == book })
}

// own lists the books of which an account's statements have everything. Only these are searched by amount.
func (s *shelf) own(a Account, currency money.Currency) []process.AccountID {
	all := []process.AccountID{ledger.FirstRailBook(currency)}
	for _, b := range s.books {
		if b.Currency == currency && b.ID != all[0] {
			all = append(all, b.ID)
		}
	}
	only := func(keep func(process.AccountID) bool) []process.AccountID {
		return slices.DeleteFunc(slices.Clone(all), func(book process.AccountID) bool { return !s.reaches(a, book) || !keep(book) })
	}
	reached := only(func(process.AccountID) bool { return true })
	if s.banks.names(a) || len(reached) <= 1 {
		return reached
	}
	if known := only(func(book process.AccountID) bool {
		return slices.Contains(s.learnt, claim{a, book}) || slices.Contains(s.shown, claim{a, book})
	}); len(known) > 0 {
		return known
	}
	if byAPI := only(func(book process.AccountID) bool {
		debtor, _ := s.debtorOf(book)
		return debtor == ""
	}); len(byAPI) == 1 {
		return byAPI
	}
	return nil
}

// bookOf is ledger.RailBookOf, and puts a new book on the shelf.
func (r Run) bookOf(ctx context.Context, tx store.Tx, partner process.Partner, currency money.Currency) (process.AccountID, error) {
	if at := slices.IndexFunc(r.shelf.books, func(b ledger.RailBook) bool { return b.Partner == partner && b.Currency == currency }); at >= 0 {
		return r.shelf.books[at].ID, nil
	}
	book, err := ledger.RailBookOf(ctx, tx, partner, currency)
	if err != nil {
		return "", err
	}
	return book, r.shelf.read(ctx, tx)
}

// openBooks gives a book to each partner that the config has at an account, so that a correction can name it.
func (r Run) openBooks(ctx context.Context, tx store.Tx, a Account, currency money.Currency) error {
	for _, partner := range r.Banks.At(a) {
		if _, err := r.bookOf(ctx, tx, partner, currency); err != nil {
			return err
		}
	}
	return nil
}
