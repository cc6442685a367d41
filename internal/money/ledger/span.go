package ledger

import (
	"cmp"
	"context"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// spanEntries is how many of an account's entries one row of entry_spans sums up. Stored rows depend on it.
//
// Each machine stamps entries by its own clock, so their times need not follow their numbers. A span's earliest and
// latest time say for certain whether it has to be read. The entries after the last span always are.
const spanEntries = 1000

const selectSummed = `SELECT COALESCE(MAX(upto), 0) FROM entry_spans WHERE org = $1 AND account = $2 AND upto <= $3`

// sumUp stores the span that ends at a number, and any before it that were left out. The account must be locked.
func sumUp(account Key, upto int64) store.Statement {
	return store.Do(`INSERT INTO entry_spans (org, account, upto, earliest, latest, booked, bookings)
		SELECT org, account, MAX(number), MIN(made_at), MAX(made_at), SUM(available_change + held_change), COUNT(NULLIF(available_change + held_change, 0))
		FROM entries WHERE org = $1 AND account = $2 AND number <= $3 AND number > (`+selectSummed+`)
		GROUP BY org, account, (number - 1) / $4`, account.Org, account.ID, upto, spanEntries)
}

// summed is the number up to which spans cover an account's first entries.
func summed(ctx context.Context, q store.Querier, account Key, through int64) (int64, error) {
	return store.One(ctx, q, store.Value[int64], selectSummed, account.Org, account.ID, through)
}

// BookedBefore adds up those of the entries that the account had when it was read, which were made before a time.
//
// One query could do it, but PostgreSQL would expect to read every span's entries, and take long to compile it.
func (a Account) BookedBefore(ctx context.Context, q store.Querier, t time.Time) (money.Amount, error) {
	covered, err := summed(ctx, q, a.Key, a.Entries)
	if err != nil {
		return money.Amount{}, err
	}
	const spans = ` FROM entry_spans WHERE org = $1 AND account = $2 AND upto <= $3 AND `
	minor, errWhole := store.One(ctx, q, store.Value[int64], `SELECT COALESCE(SUM(booked), 0)`+spans+`latest < $4`, a.Org, a.ID, covered, t.UnixMicro())
	partly, errPartly := store.All(ctx, q, store.Value[int64], `SELECT upto`+spans+`earliest < $4 AND latest >= $4`, a.Org, a.ID, covered, t.UnixMicro())
	err = cmp.Or(errWhole, errPartly)
	add := func(above, through int64) {
		sum, failed := store.One(ctx, q, store.Value[int64], `SELECT COALESCE(SUM(available_change + held_change), 0) FROM entries
			WHERE org = $1 AND account = $2 AND number > $3 AND number <= $4 AND made_at < $5`, a.Org, a.ID, above, through, t.UnixMicro())
		minor, err = minor+sum, cmp.Or(err, failed)
	}
	for _, upto := range partly {
		add(upto-spanEntries, upto)
	}
	add(covered, a.Entries)
	return money.Amount{Minor: minor, Currency: a.Available.Currency}, err
}
