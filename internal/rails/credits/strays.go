package credits

import (
	"context"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Strays are the credits in dollars that became pay-ins for nobody, by their amount. One may be the money of
// ACH returns whose file had not come yet.
type Strays map[int64]ID

// StraysNear finds those in a partner's register that a return of some day may belong to.
func StraysNear(ctx context.Context, db *store.DB, partner process.Partner, day time.Time) (Strays, error) {
	from, to := nearDays(day)
	all, err := store.All(ctx, db, scanTold, selectTold+`partner = $1 AND day BETWEEN $2 AND $3 ORDER BY number`, partner, from, to)
	replaced, strays := map[ID]bool{}, Strays{}
	for _, t := range all {
		for _, id := range t.Replaces {
			replaced[id] = true
		}
	}
	for _, t := range all {
		if t.Book && !replaced[t.Credit] && t.To == "" && t.Returns == "" && t.isWhole() && t.Amount.Currency == "USD" {
			strays[t.Amount.Minor] = t.Credit
		}
	}
	return strays, err
}

// ReturnedOn sums the returns of a day, but for those of one file.
func ReturnedOn(ctx context.Context, db *store.DB, partner process.Partner, day time.Time, file string) (int64, error) {
	return store.One(ctx, db, store.Value[int64], `SELECT COALESCE(SUM(minor), 0) FROM ach_returns WHERE partner = $1 AND day = $2 AND file <> $3`,
		partner, day.Format(time.DateOnly), file)
}
