package credits

import (
	"context"
	"slices"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// Unclaimed gives ACH returns to the credits of a statement that the inbox has not had, or had before their return file.
type Unclaimed struct {
	bookings *Bookings
	keys     LineKeys
	// open is the sum of the returns near a day that no credit had taken when the file first had that day.
	open map[partnerDay]int64
}

type partnerDay struct {
	partner process.Partner
	day     string
}

// NewUnclaimed is for the file that some Bookings are for.
func NewUnclaimed(b *Bookings) *Unclaimed {
	return &Unclaimed{bookings: b, keys: LineKeys{}, open: map[partnerDay]int64{}}
}

// Offer lets a line of the partners' account claim returns, which its Transfers then are.
// It must name no payment itself.
func (u *Unclaimed) Offer(ctx context.Context, partners []process.Partner, line statement.Line) error {
	for _, partner := range partners {
		open, err := u.openNear(ctx, partner, line.Date)
		if err != nil {
			return err
		}
		if line.Amount.Minor > open {
			continue
		}
		if payIn, err := u.mayBePayIn(ctx, line); err != nil || payIn {
			return err
		}
		_, err = ReturnCredit{Key: u.keys.Next(line), Amount: line.Amount, Day: line.Date}.Claim(ctx, u.bookings.db, partner)
		return err
	}
	return nil
}

func (u *Unclaimed) openNear(ctx context.Context, partner process.Partner, date time.Time) (sum int64, err error) {
	key := partnerDay{partner, date.Format(time.DateOnly)}
	if sum, known := u.open[key]; known {
		return sum, nil
	}
	from, to := nearDays(date)
	u.open[key], err = store.One(ctx, u.bookings.db, store.Value[int64], `SELECT COALESCE(SUM(minor), 0) FROM ach_returns
		WHERE partner = $1 AND day BETWEEN $2 AND $3 AND credit = ''`, partner, from, to)
	return u.open[key], err
}

// mayBePayIn reports whether the bank has told of a credit with the line's day and amount.
func (u *Unclaimed) mayBePayIn(ctx context.Context, line statement.Line) (bool, error) {
	byName, err := u.bookings.load(ctx, line.Day())
	for _, tellings := range byName {
		if slices.ContainsFunc(tellings, func(t told) bool { return t.Total == Sum(line.Amount) && t.Returns == "" }) {
			return true, err
		}
	}
	return false, err
}
