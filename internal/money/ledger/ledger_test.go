package ledger_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
)

// TestMain fixes the seed, so that every run is the same. -rapid.seed=0 picks a random one.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "30")
	storetest.Main(m)
}

var customer = ledger.Key{Org: "acme", ID: "eur"}

func eur(minor int64) money.Amount { return money.Amount{Minor: minor, Currency: "EUR"} }

func hold(reference process.Reference, minor int64) ledger.Hold {
	return ledger.Hold{Reference: reference, Account: customer, Amount: eur(minor)}
}

type movement = func(context.Context, store.Tx) (ledger.Receipt, error)

func post(h ledger.Hold, moved money.Amount) movement {
	return func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) { return h.Post(ctx, tx, "bank", moved) }
}

type fixture struct {
	t  *testing.T
	db *store.DB
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	const opening = 100
	b := fixture{t, storetest.Open(t)}
	require.NoError(t, b.open(customer, eur(opening)))
	return b
}

func (b fixture) open(key ledger.Key, opening money.Amount) error {
	return b.db.Write(b.t.Context(), func(tx store.Tx) error { return ledger.Open(b.t.Context(), tx, key, opening) })
}

func (b fixture) try(m movement) (receipt ledger.Receipt, err error) {
	err = b.db.Write(b.t.Context(), func(tx store.Tx) error {
		receipt, err = m(b.t.Context(), tx)
		return err
	})
	return receipt, err
}

func (b fixture) must(m movement, want ledger.Result) ledger.Receipt {
	b.t.Helper()
	receipt, err := b.try(m)
	require.NoError(b.t, err)
	require.Equal(b.t, want, receipt.Result)
	return receipt
}

func (b fixture) hasBalances(available, held int64) {
	b.t.Helper()
	account, err := ledger.Get(b.t.Context(), b.db, customer)
	require.NoError(b.t, err)
	assert.Equal(b.t, []money.Amount{eur(available), eur(held)}, []money.Amount{account.Available, account.Held})
}

func TestOpeningAgainAddsNoMoney(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	require.NoError(t, b.open(customer, eur(500)))
	require.ErrorContains(t, b.open(customer, money.Amount{Minor: 100, Currency: "USD"}), "holds EUR, not USD")
	b.hasBalances(100, 0)
}

func TestAHoldEndsOnceAndAnswersHowItReallyEnded(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	paid, freed := hold("paid", 30), hold("freed", 50)
	reserved := b.must(paid.Reserve, ledger.Reserved)
	b.must(freed.Reserve, ledger.Reserved)
	b.hasBalances(20, 80)

	posted, released := b.must(post(paid, eur(30)), ledger.Posted), b.must(freed.Release, ledger.Released)
	assert.Equal(t, posted, b.must(paid.Release, ledger.Posted))
	assert.Equal(t, released, b.must(post(freed, eur(50)), ledger.Released))
	assert.Equal(t, reserved, b.must(paid.Reserve, ledger.Reserved))
	b.hasBalances(70, 0)
}

func TestARefusalStaysARefusalAfterFundsArrive(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	b.must(hold("first", 100).Reserve, ledger.Reserved)
	b.must(hold("second", 1).Reserve, ledger.InsufficientFunds)
	b.must(hold("first", 100).Release, ledger.Released)
	b.must(hold("second", 1).Reserve, ledger.InsufficientFunds)
	b.hasBalances(100, 0)
}

func TestAReserveThatArrivesAfterItsReleaseHoldsNothing(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	b.must(hold("late", 40).Release, ledger.Released)
	b.must(hold("late", 40).Reserve, ledger.Released)
	b.hasBalances(100, 0)
}

func TestAnImpossibleMovementIsInvalidAndMovesNothing(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	b.must(hold("open", 40).Reserve, ledger.Reserved)
	b.must(hold("refused", 61).Reserve, ledger.InsufficientFunds)
	for name, m := range map[string]movement{
		"a key used for another amount": hold("open", 41).Reserve,
		"a release of another amount":   hold("open", 39).Release,
		"a post of another hold":        post(hold("open", 39), eur(39)),
		"a post without a hold":         post(hold("none", 10), eur(10)),
		"a post of a refused hold":      post(hold("refused", 61), eur(61)),
		"an unknown account":            ledger.Hold{Reference: "a", Account: ledger.Key{Org: "other", ID: "eur"}, Amount: eur(1)}.Reserve,
		"another currency":              ledger.Hold{Reference: "b", Account: customer, Amount: money.Amount{Minor: 1, Currency: "USD"}}.Reserve,
	} {
		_, err := b.try(m)
		require.ErrorIs(t, err, ledger.ErrInvalid, name)
	}
	b.hasBalances(60, 40)
}

func TestTheCustomerPaysWhatWasHeldAndSuspenseTakesTheDifference(t *testing.T) {
	t.Parallel()
	for moved, want := range map[money.Amount]map[process.AccountID]int64{
		eur(40):                      {"eur": -40, "rail-eur": 40},
		eur(41):                      {"eur": -40, "rail-eur": 41, "suspense-eur": -1},
		eur(30):                      {"eur": -40, "rail-eur": 30, "suspense-eur": 10},
		{Minor: 45, Currency: "USD"}: {"eur": -40, "suspense-eur": 40, "rail-usd": 45, "suspense-usd": -45},
	} {
		t.Run(moved.String(), func(t *testing.T) {
			t.Parallel()
			b := newFixture(t)
			b.must(hold("p", 40).Reserve, ledger.Reserved)
			changes := map[process.AccountID]int64{}
			for _, e := range b.must(post(hold("p", 40), moved), ledger.Posted).Entries {
				changes[e.Account.ID] += e.AvailableChange + e.HeldChange
			}
			assert.Equal(t, want, changes)
			b.hasBalances(60, 0)
		})
	}
}

func TestAPostThatWouldOverflowLeavesTheHoldOpen(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	b.must(hold("a", 1).Reserve, ledger.Reserved)
	b.must(hold("b", 1).Reserve, ledger.Reserved)
	b.must(post(hold("a", 1), eur(money.MaxMinor)), ledger.Posted)
	_, err := b.try(post(hold("b", 1), eur(1)))
	require.ErrorIs(t, err, ledger.ErrInvalid)
	b.hasBalances(98, 1)
	b.must(hold("b", 1).Release, ledger.Released)
}

func TestTheDatabaseItselfGuardsTheBooks(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	const ours = ` WHERE org = 'acme'`
	for statement, rule := range map[string]string{
		`UPDATE accounts SET available = -1` + ours:                                   "no_overdraft",
		`UPDATE accounts SET held = -1` + ours:                                        "no_overdraft",
		`UPDATE accounts SET held = 999999999999999900` + ours:                        "no_overflow",
		`UPDATE accounts SET available = 1000000000000000000` + ours:                  "no_overflow",
		`UPDATE accounts SET available = -1000000000000000000 WHERE org = 'platform'`: "no_overflow",
		`UPDATE entries SET available_change = 0`:                                     "append-only",
		`DELETE FROM entries`:                                                         "append-only",
		`UPDATE movements SET result = 'released'`:                                    "append-only",
		`DELETE FROM movements`:                                                       "append-only",
	} {
		err := b.db.Exec(t.Context(), statement)
		require.ErrorContains(t, err, rule, statement)
		assert.True(t, store.Refused(err), statement)
	}
	// SQLite would make a float of this sum.
	require.Error(t, b.db.Exec(t.Context(), `UPDATE accounts SET available = available + $1`+ours, int64(math.MaxInt64)))
	b.hasBalances(100, 0)
}

func TestConcurrentReservesNeitherOverdrawNorRepeat(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	results := make([]ledger.Result, 40)
	var group errgroup.Group
	for i := range results {
		group.Go(func() error {
			receipt, err := b.try(hold(process.Reference(strconv.Itoa(i%20)), 30).Reserve)
			results[i] = receipt.Result
			return err
		})
	}
	require.NoError(t, group.Wait())
	assert.Equal(t, results[:20], results[20:], "both copies of a request get one answer")
	counts := map[ledger.Result]int{}
	for _, result := range results[:20] {
		counts[result]++
	}
	assert.Equal(t, map[ledger.Result]int{ledger.Reserved: 3, ledger.InsufficientFunds: 17}, counts)
	b.hasBalances(10, 90)
}

func TestEntriesPageNewestFirstWithRunningBalances(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	reserved := b.must(hold("p", 40).Reserve, ledger.Reserved)
	released := b.must(hold("p", 40).Release, ledger.Released)
	search := ledger.Search{Account: customer, Period: ledger.Always, Through: 3, NewestFirst: true}
	page, err := search.Find(t.Context(), b.db, 2)
	require.NoError(t, err)
	require.Equal(t, []ledger.Found{{Entry: released.Entries[0]}, {Entry: reserved.Entries[0]}}, page)
	shown := page[1].Proto()
	assert.Equal(t, []string{"-0.40", "0.60", "0.40"},
		[]string{shown.GetAvailableChange().GetValue(), shown.GetAvailable().GetValue(), shown.GetHeld().GetValue()})

	search.Through = page[1].Number - 1
	page, err = search.Find(t.Context(), b.db, 2)
	require.NoError(t, err)
	require.Len(t, page, 1)
	assert.EqualValues(t, 100, page[0].AvailableChange)
}

// modelHold is what the ledger should remember of a hold.
type modelHold struct {
	ledger.Hold
	begun, ended ledger.Result
}

func (h *modelHold) open() bool { return h.begun == ledger.Reserved && h.ended == "" }

func TestAnyOrderOfMovementsAgreesWithTheModel(t *testing.T) {
	t.Parallel()
	b, ctx, runs := fixture{t, storetest.Open(t)}, t.Context(), 0
	currencies := rapid.SampledFrom([]money.Currency{"EUR", "JPY"})
	amount := func(t *rapid.T, c money.Currency) money.Amount {
		return money.Amount{Minor: rapid.Int64Range(1, 100).Draw(t, "minor"), Currency: c}
	}
	rapid.Check(t, func(t *rapid.T) {
		runs++
		currency := currencies.Draw(t, "currency")
		model := ledger.Account{
			Key:       ledger.Key{Org: "acme", ID: process.AccountID(strconv.Itoa(runs))},
			Available: amount(t, currency), Held: money.Amount{Currency: currency},
		}
		require.NoError(t, b.open(model.Key, model.Available))
		holds := make([]modelHold, 8)
		for i := range holds {
			holds[i].Hold = ledger.Hold{Reference: process.Reference(fmt.Sprint(runs, "-", i)), Account: model.Key, Amount: amount(t, currency)}
		}
		pick := func(t *rapid.T) *modelHold { return &holds[rapid.IntRange(0, len(holds)-1).Draw(t, "hold")] }
		answers := func(t *rapid.T, h *modelHold, m movement, want ledger.Result) {
			receipt, err := b.try(m)
			require.NoError(t, err)
			require.Equal(t, want, receipt.Result)
			open, err := h.IsOpen(ctx, b.db)
			require.NoError(t, err)
			require.Equal(t, h.open(), open)
		}

		t.Repeat(map[string]func(*rapid.T){
			"reserve": func(t *rapid.T) {
				h := pick(t)
				if h.begun == "" && h.Amount.Minor > model.Available.Minor {
					h.begun = ledger.InsufficientFunds
				} else if h.begun == "" {
					h.begun = ledger.Reserved
					model.Available.Minor -= h.Amount.Minor
					model.Held.Minor += h.Amount.Minor
				}
				answers(t, h, h.Reserve, h.begun)
			},
			"release": func(t *rapid.T) {
				h := pick(t)
				if h.open() {
					model.Available.Minor += h.Amount.Minor
					model.Held.Minor -= h.Amount.Minor
				}
				h.begun, h.ended = cmp.Or(h.begun, ledger.Released), cmp.Or(h.ended, ledger.Released)
				answers(t, h, h.Release, h.ended)
			},
			"post": func(t *rapid.T) {
				h := pick(t)
				m := post(h.Hold, rapid.SampledFrom([]money.Amount{h.Amount, amount(t, currencies.Draw(t, "currency"))}).Draw(t, "moved"))
				if h.begun == "" || h.begun == ledger.InsufficientFunds {
					_, err := b.try(m)
					require.ErrorIs(t, err, ledger.ErrInvalid)
					return
				}
				if h.open() {
					h.ended = ledger.Posted
					model.Held.Minor -= h.Amount.Minor
				}
				answers(t, h, m, h.ended)
			},
			"": func(t *rapid.T) {
				account, err := ledger.Get(ctx, b.db, model.Key)
				require.NoError(t, err)
				model.Entries = account.Entries // the model is of the money
				require.Equal(t, model, account)
			},
		})

		for fault, query := range map[string]string{
			"a currency does not sum to zero": `SELECT currency FROM accounts GROUP BY currency HAVING SUM(available + held) <> 0`,
			"a movement does not sum to zero": `SELECT movement FROM entries GROUP BY movement, currency HAVING SUM(available_change + held_change) <> 0`,
			"a customer was overdrawn":        `SELECT movement FROM entries WHERE org = 'acme' AND (available < 0 OR held < 0)`,
			"a hold ended twice":              `SELECT reference FROM entries WHERE held_change < 0 GROUP BY reference HAVING COUNT(*) > 1`,
			"entries do not add up to a balance": `SELECT a.id FROM accounts a JOIN entries e ON (e.org, e.account) = (a.org, a.id)
				GROUP BY a.org, a.id HAVING (SUM(available_change), SUM(held_change)) <> (a.available, a.held)`,
		} {
			found, err := store.All(ctx, b.db, store.Value[string], query)
			require.NoError(t, err)
			require.Empty(t, found, fault)
		}
	})
}
