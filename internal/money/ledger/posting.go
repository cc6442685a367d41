package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// posting is an entry that still lacks its number and its balances.
type posting struct {
	*Entry
	// partner is set for one in that partner's RailBook.
	partner process.Partner
	knownAs string
}

func (p posting) compare(other posting) int {
	return cmp.Or(lockOrder(p.Account, other.Account), cmp.Compare(p.partner, other.partner), cmp.Compare(p.Currency, other.Currency))
}

// post changes the accounts' balances, and completes and stores the entries.
func post(ctx context.Context, tx store.Tx, postings []posting) (err error) {
	slices.SortStableFunc(postings, posting.compare)
	for rest := postings; len(rest) > 0 && err == nil; {
		n := 1
		for n < len(rest) && rest[n].compare(rest[0]) == 0 {
			n++
		}
		err, rest = apply(ctx, tx, rest[:n]), rest[n:]
	}
	if err == nil {
		err = store.Given(postings, entryColumns+", known_as", func(p posting) []any {
			return []any{
				p.Account.Org, p.Account.ID, p.Number, p.Movement, p.Kind, p.Reference, p.Currency,
				p.AvailableChange, p.HeldChange, p.Available, p.Held, p.At.UnixMicro(), p.knownAs,
			}
		}).Exec(ctx, tx, `INSERT INTO entries (`+entryColumns+`, known_as) SELECT * FROM given`)
	}
	for _, p := range postings {
		if err == nil && p.Number%spanEntries == 0 {
			err = sumUp(ctx, tx, p.Account, p.Number)
		}
	}
	if store.Refused(err) {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return err
}

// apply changes one account by all its postings. A partner's RailBook is looked up by the same statement.
func apply(ctx context.Context, tx store.Tx, postings []posting) error {
	first := postings[0]
	id, name := `$4`, string(first.Account.ID)
	if first.partner != "" {
		id, name = `(SELECT book FROM rail_books WHERE partner = $4 AND currency = $5)`, string(first.partner)
	}
	var available, held int64
	for _, p := range postings {
		available, held = available+p.AvailableChange, held+p.HeldChange
	}
	update := func() (Account, error) {
		return store.One(ctx, tx, scanAccount, `UPDATE accounts SET available = available + $1, held = held + $2, entries = entries + $6
			WHERE org = $3 AND id = `+id+` AND currency = $5 RETURNING `+accountColumns,
			available, held, first.Account.Org, name, first.Currency, len(postings))
	}
	after, err := update()
	if errors.Is(err, store.ErrNotFound) && first.Account.Org == process.Platform {
		if err = openBook(ctx, tx, first); err == nil {
			after, err = update()
		}
	}
	if errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("%w: there is no %s account %s", ErrInvalid, first.Currency, first.Account)
	}
	for _, p := range slices.Backward(postings) {
		p.Account.ID, p.Number, p.Available, p.Held = after.ID, after.Entries, after.Available.Minor, after.Held.Minor
		after.Entries, after.Available.Minor, after.Held.Minor = p.Number-1, p.Available-p.AvailableChange, p.Held-p.HeldChange
	}
	return err
}

// openBook makes the platform's account for an entry that is its first.
func openBook(ctx context.Context, tx store.Tx, p posting) (err error) {
	if p.partner != "" {
		if p.Account.ID, err = RailBookOf(ctx, tx, p.partner, p.Currency); err != nil {
			return err
		}
	}
	_, err = create(ctx, tx, p.Account, p.Currency)
	return err
}
