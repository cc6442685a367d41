package ledger

import (
	"context"
	"errors"
	"maps"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// Every payment in a currency changes a rail's book. So nothing locks one before its commit, and the database alone gives
// its entries their numbers and balances. Receipts and records lack those.

// railState is a rail's book as it was at some moment of the transaction. Others may have added entries since.
type railState struct {
	Key
	entries, summed int64
}

// cross changes one rail's book by all its postings, and stores them, when the transaction commits.
func cross(ctx context.Context, tx store.Tx, postings []posting) error {
	first := postings[0]
	book, err := findRail(ctx, tx, first)
	if errors.Is(err, store.ErrNotFound) {
		if err = openBook(ctx, tx, first); err == nil {
			book, err = findRail(ctx, tx, first)
		}
	}
	if err != nil {
		return orNoAccount(err, first)
	}
	for _, p := range postings {
		p.Account = book.Key
	}
	// Counted back from zero, these copies say what to add to the book's last number and balances.
	relative := each(postings, func(p posting) posting { p.Entry = new(*p.Entry); return p })
	countBack(relative, Account{})
	available, held := total(postings)
	last := []store.Statement{
		store.Do(changeAccount, available, held, len(postings), book.Org, book.ID, first.Currency).RefusedAs(ErrInvalid),
		// Were the book missing, the entries would be refused for their nulls, and not left out.
		given(relative).Do(tx, insertEntries+`SELECT g.org, account, a.entries + number, movement, kind, reference, g.currency,
			available_change, held_change, a.available + g.available, a.held + g.held, made_at, known_as
			FROM given g LEFT JOIN accounts a ON a.org = $1 AND a.id = $2`, book.Org, book.ID).RefusedAs(ErrInvalid),
	}
	// A span that only others' entries complete is left to the next movement.
	if upto := (book.entries + int64(len(postings))) / spanEntries * spanEntries; upto > book.summed {
		last = append(last, sumUp(book.Key, upto))
	}
	tx.AtCommit("rail "+string(book.ID), last...)
	return nil
}

func findRail(ctx context.Context, q store.Querier, p posting) (railState, error) {
	id, name := `$2`, string(p.Account.ID)
	if p.partner != "" {
		id, name = `(SELECT book FROM rail_books WHERE partner = $2 AND currency = $3)`, string(p.partner)
	}
	return store.One(ctx, q, func(row store.Row) (s railState, err error) {
		err = row.Scan(&s.Org, &s.ID, &s.entries, &s.summed)
		return s, err
	}, `SELECT org, id, entries, (SELECT COALESCE(MAX(upto), 0) FROM entry_spans s WHERE s.org = a.org AND s.account = a.id)
		FROM accounts a WHERE org = $1 AND id = `+id+` AND currency = $3`, p.Account.Org, name, p.Currency)
}

// asInReceipt makes a stored entry what it was when its movement was made.
func (e Entry) asInReceipt() Entry {
	if namesRail(e.Account, e.Currency) {
		e.Number, e.Available, e.Held = 0, 0, 0
	}
	return e
}

// CompleteEntries gives the entries of some statuses the numbers and balances that they lack.
func CompleteEntries(ctx context.Context, q store.Querier, statuses ...*pb.Status) error {
	lacking := map[string][]*pb.Entry{}
	for _, s := range statuses {
		for _, e := range s.GetEntries() {
			if e.GetNumber() == 0 {
				lacking[e.GetMovement()] = append(lacking[e.GetMovement()], e)
			}
		}
	}
	stored, err := entriesOf(ctx, q, slices.Collect(maps.Keys(lacking)))
	for _, whole := range Protos(stored) {
		for _, e := range lacking[whole.GetMovement()] {
			if e.GetOrg() == whole.GetOrg() && e.GetAccount() == whole.GetAccount() {
				e.Number, e.Available, e.Held = whole.GetNumber(), whole.GetAvailable(), whole.GetHeld()
			}
		}
	}
	return err
}
