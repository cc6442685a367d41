package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// stamped is an entry of a test's own. Its time is in microseconds.
type stamped struct{ number, at, available, held int64 }

// skewed has times near the numbers, but for a few from clocks that are far out, and a stretch of nothing but holds.
func skewed(random *rand.Rand, n int64) (all []stamped) {
	for number := int64(1); number <= n; number++ {
		e := stamped{number: number, at: number + random.Int64N(60), available: random.Int64N(200) - 100}
		if random.IntN(1500) == 0 {
			e.at = random.Int64N(n)
		}
		if random.IntN(2) == 0 || number > 1900 && number <= 3100 {
			e.held = -e.available
		}
		all = append(all, e)
	}
	return all
}

func (b fixture) stamp(id process.AccountID, entries []stamped, summed int64) ledger.Account {
	b.t.Helper()
	ctx, key := b.t.Context(), ledger.Key{Org: "acme", ID: id}
	require.NoError(b.t, b.open(key, eur(0)))
	require.NoError(b.t, b.db.Write(ctx, func(tx store.Tx) error {
		err := store.Given(entries, "n, at, a, h", func(e stamped) []any { return []any{e.number, e.at, e.available, e.held} }).Exec(ctx, tx,
			`INSERT INTO entries (org, account, number, movement, kind, reference, currency, available_change, held_change, available, held, made_at)
			SELECT 'acme', $1, n, 'open/acme/eur', 1, '', 'EUR', a, h, 0, 0, at FROM given`, id)
		require.NoError(b.t, err)
		tx.Queue(ledger.SumUp(key, summed))
		return nil
	}))
	return ledger.Account{Key: key, Available: eur(0)}
}

// pages reads a search to its end.
func (b fixture) pages(t require.TestingT, s ledger.Search, size int) (all []stamped) {
	for {
		page, err := s.Find(b.t.Context(), b.db, size)
		require.NoError(t, err)
		require.LessOrEqual(t, len(page), size)
		for _, e := range page {
			if all = append(all, stamped{e.Number, e.At.UnixMicro(), e.AvailableChange, e.HeldChange}); s.NewestFirst {
				s.Through = e.Number - 1
			} else {
				s.Above = e.Number
			}
		}
		if len(page) < size {
			return all
		}
	}
}

func TestConsecutiveStatementsChainAndAddUpWhateverTheClocksSaid(t *testing.T) {
	t.Parallel()
	const n = 5400
	b := newFixture(t)
	for i, summed := range []int64{5000, 2000} {
		entries := skewed(rand.New(rand.NewPCG(1, uint64(i))), n)
		account := b.stamp(process.AccountID(fmt.Sprint("a", i)), entries, summed)
		rapid.Check(t, func(r *rapid.T) {
			// Any entries after these stand for those that are made while the statements are read.
			account.Entries = n - rapid.Int64Range(0, n).Draw(r, "later")
			cuts := slices.Sorted(slices.Values(append(rapid.SliceOfN(rapid.Int64Range(0, n), 0, 3).Draw(r, "cuts"), 0, 2*n)))
			size := rapid.IntRange(300, 1200).Draw(r, "page size")
			var balance int64
			for j, until := range cuts[1:] {
				period := ledger.Period{From: time.UnixMicro(cuts[j]), Until: time.UnixMicro(until)}
				var within, lines []stamped
				for _, e := range entries[:account.Entries] {
					if e.at < cuts[j] || e.at >= until {
						continue
					}
					if within = append(within, e); e.available+e.held != 0 {
						lines, balance = append(lines, e), balance+e.available+e.held
					}
				}
				require.Equal(r, lines, b.pages(r, ledger.Search{Account: account.Key, Period: period, Through: account.Entries, OnlyBooked: true}, size))
				closing, err := account.BookedBefore(t.Context(), b.db, period.Until)
				require.NoError(r, err)
				require.Equal(r, eur(balance), closing)
				slices.Reverse(within)
				require.Equal(r, within, b.pages(r, ledger.Search{Account: account.Key, Period: period, Through: account.Entries, NewestFirst: true}, size))
			}
		})
	}
}

func TestMovementsSumUpEachThousandEntries(t *testing.T) {
	t.Parallel()
	b, ctx := newFixture(t), t.Context()
	big := ledger.Key{Org: "acme", ID: "big"}
	require.NoError(t, b.open(big, eur(5000)))
	var holds ledger.Holds
	for i := range 1200 {
		holds = append(holds, ledger.Hold{Reference: process.Reference(fmt.Sprint("p", i)), Account: big, Amount: eur(1)})
	}
	require.NoError(t, b.db.Write(ctx, func(tx store.Tx) error {
		_, err := holds.ReserveIfFunded(ctx, tx)
		require.NoError(t, err)
		_, err = holds.Release(ctx, tx)
		return err
	}))
	spans, err := store.All(ctx, b.db, store.Value[string], `SELECT account || ' ' || upto || ' ' || booked || ' ' || bookings FROM entry_spans ORDER BY upto`)
	require.NoError(t, err)
	assert.Equal(t, []string{"big 1000 5000 1", "big 2000 0 0"}, spans)
}
