package ledger

import (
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
func (a Account) BookedBefore(ctx context.Context, q store.Querier, t time.Time) (money.Amount, error) {
	covered, err := summed(ctx, q, a.Key, a.Entries)
	if err != nil {
		return money.Amount{}, err
	}
	const ofEntries = `SELECT COALESCE(SUM(available_change + held_change), 0) FROM entries WHERE org = $1 AND account = $2 AND made_at < $3`
	minor, err := store.One(ctx, q, store.Value[int64], `SELECT (`+ofEntries+` AND number > $4 AND number <= $5) +
		COALESCE(SUM(CASE WHEN latest < $3 THEN booked ELSE (`+ofEntries+` AND number > upto - $6 AND number <= upto) END), 0)
		FROM entry_spans WHERE org = $1 AND account = $2 AND upto <= $4 AND earliest < $3`,
		a.Org, a.ID, t.UnixMicro(), covered, a.Entries, spanEntries)
	return money.Amount{Minor: minor, Currency: a.Available.Currency}, err
}
