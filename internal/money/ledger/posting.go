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

const (
	changeAccount = `UPDATE accounts SET available = available + $1, held = held + $2, entries = entries + $3 WHERE org = $4 AND id = $5 AND currency = $6`
	insertEntries = `INSERT INTO entries (` + entryColumns + `, known_as) `
)

// post changes the accounts' balances, and completes and stores the entries.
func post(ctx context.Context, tx store.Tx, postings []posting) (err error) {
	slices.SortStableFunc(postings, posting.compare)
	var applied []posting
	for rest := postings; len(rest) > 0 && err == nil; {
		n := 1
		for n < len(rest) && rest[n].compare(rest[0]) == 0 {
			n++
		}
		if namesRail(rest[0].Account, rest[0].Currency) {
			err = cross(ctx, tx, rest[:n])
		} else {
			err, applied = apply(ctx, tx, rest[:n]), append(applied, rest[:n]...)
		}
		rest = rest[n:]
	}
	if store.Refused(err) {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	} else if err != nil {
		return err
	}
	tx.Queue(given(applied).Do(tx, insertEntries+`SELECT * FROM given`).RefusedAs(ErrInvalid))
	for _, p := range applied {
		if p.Number%spanEntries == 0 {
			tx.Queue(sumUp(p.Account, p.Number))
		}
	}
	return nil
}

func given(postings []posting) store.Set {
	return store.Given(postings, entryColumns+", known_as", func(p posting) []any {
		return []any{
			p.Account.Org, p.Account.ID, p.Number, p.Movement, p.Kind, p.Reference, p.Currency,
			p.AvailableChange, p.HeldChange, p.Available, p.Held, p.At.UnixMicro(), p.knownAs,
		}
	})
}

// apply changes one account by all its postings.
func apply(ctx context.Context, tx store.Tx, postings []posting) error {
	first := postings[0]
	available, held := total(postings)
	update := func() (Account, error) {
		return store.One(ctx, tx, scanAccount, changeAccount+` RETURNING `+accountColumns,
			available, held, len(postings), first.Account.Org, first.Account.ID, first.Currency)
	}
	after, err := update()
	if errors.Is(err, store.ErrNotFound) && first.Account.Org == process.Platform {
		if err = openBook(ctx, tx, first); err == nil {
			after, err = update()
		}
	}
	countBack(postings, after)
	return orNoAccount(err, first)
}

func total(postings []posting) (available, held int64) {
	for _, p := range postings {
		available, held = available+p.AvailableChange, held+p.HeldChange
	}
	return available, held
}

// countBack gives the last postings of an account their numbers and balances.
func countBack(postings []posting, after Account) {
	for _, p := range slices.Backward(postings) {
		p.Number, p.Available, p.Held = after.Entries, after.Available.Minor, after.Held.Minor
		after.Entries, after.Available.Minor, after.Held.Minor = p.Number-1, p.Available-p.AvailableChange, p.Held-p.HeldChange
	}
}

func orNoAccount(err error, p posting) error {
	if errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("%w: there is no %s account %s", ErrInvalid, p.Currency, p.Account)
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
