package reconcile

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/credits"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// Loaded is what a file held.
type Loaded struct {
	// Rows counts the transfers, and a row for each statement that does not add up.
	Rows, Transfers, Pending int64
	// Periods are the times for which the file claims to list everything.
	Periods []Period
	// Problem says why the file cannot be read. Then nothing of it counts.
	Problem string
}

// Period includes From, and excludes Until.
type Period struct {
	Account     Account
	Currency    money.Currency
	From, Until time.Time
}

// Load reads a stored file into the report's rows.
func (r Run) Load(ctx context.Context, file store.FileHash, o statement.Options, said Vouched) (Loaded, error) {
	owners, err := r.owners(ctx, said)
	if err != nil {
		return Loaded{}, err
	}
	l := &loader{owners: owners, ctx: ctx, bookings: credits.NewBookings(r.DB), periods: map[ownAccount]Period{}}
	l.unclaimed = credits.NewUnclaimed(l.bookings)
	if l.lumps, err = r.lumps(ctx); err != nil {
		return Loaded{}, err
	}
	err = statement.Read(func() (io.ReadCloser, error) {
		opened, err := r.DB.OpenFile(ctx, file)
		return beating{opened, r.Alive}, err
	}, o, l)
	if unreadable, ok := errors.AsType[statement.Unreadable](err); ok {
		return Loaded{Problem: process.Tidy(unreadable.Error(), 2*process.MaxMemo)}, r.discard(ctx)
	}
	if err != nil {
		return Loaded{}, err
	}
	l.Periods = slices.SortedFunc(maps.Values(l.periods), func(a, b Period) int {
		return cmp.Or(cmp.Compare(a.Currency, b.Currency), cmp.Compare(a.Account, b.Account))
	})
	return l.Loaded, l.flush()
}

func (r Run) discard(ctx context.Context) error {
	return errors.Join(
		r.DB.Exec(ctx, `DELETE FROM statements WHERE run = $1`, r.Reference),
		r.DB.Exec(ctx, `DELETE FROM own_accounts WHERE run = $1`, r.Reference),
		r.inRanges(ctx, func(ctx context.Context, tx store.Tx, first, last int64) error {
			_, err := tx.ExecContext(ctx, `DELETE FROM report_lines WHERE run = $1 AND number BETWEEN $2 AND $3`, r.Reference, first, last)
			return err
		}))
}

// beating shows life while a reader looks a file over, and gives no lines yet.
type beating struct {
	io.ReadCloser
	alive func()
}

func (b beating) Read(p []byte) (int, error) {
	b.alive()
	return b.ReadCloser.Read(p)
}

// earlier passes over a zero time.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
