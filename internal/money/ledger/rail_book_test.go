package ledger_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

func platform(id process.AccountID) ledger.Key { return ledger.Key{Org: process.Platform, ID: id} }

func (b fixture) pay(h ledger.Hold, through process.Partner) ledger.Receipt {
	b.must(h.Reserve, ledger.Reserved)
	return b.must(func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) {
		return h.Post(ctx, tx, through, h.Amount)
	}, ledger.Posted)
}

func (b fixture) rails() map[process.AccountID]int64 {
	rails, err := ledger.Rails(b.t.Context(), b.db)
	require.NoError(b.t, err)
	balances := map[process.AccountID]int64{}
	for _, rail := range rails {
		balances[rail.ID] = rail.Available.Minor
	}
	return balances
}

func TestEachPartnerHasABookOfItsOwn(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	b.pay(hold("1", 10), "zeta")
	b.pay(hold("2", 20), "alpha")
	b.pay(hold("3", 1), "zeta")
	b.must(ledger.Refund{Reference: "back", Of: hold("2", 20), Amount: eur(5), Rail: "alpha"}.Credit, ledger.Credited)
	b.must(ledger.Arrival{Reference: "in", Amount: eur(3), Rail: "alpha"}.Suspend, ledger.Suspended)
	assert.Equal(t, map[process.AccountID]int64{"rail-eur": 11, "rail-eur-alpha": 12}, b.rails())

	b.must(ledger.Arrival{Reference: "in", Amount: eur(3)}.Unbook, ledger.Unbooked)
	assert.Equal(t, map[process.AccountID]int64{"rail-eur": 11, "rail-eur-alpha": 15}, b.rails(), "it goes back where it came from")
}

func TestPartnersThatBeginTogetherGetDifferentBooksThatACorrectionCanName(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	var partners sync.WaitGroup
	for i := range 6 {
		partners.Go(func() {
			long := process.Partner(fmt.Sprint(strings.Repeat("x", 63), i%3))
			_, err := b.try(ledger.Arrival{Reference: process.Reference(fmt.Sprint(i)), Amount: eur(1), Rail: long}.Suspend)
			assert.NoError(t, err)
		})
	}
	partners.Wait()
	require.Len(t, b.rails(), 3)
	for id, balance := range b.rails() {
		assert.EqualValues(t, -2, balance)
		assert.NoError(t, process.CheckName(string(id)))
	}
}

func TestACorrectionNamesAnyRailsBook(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	b.pay(hold("1", 1), "first")
	b.pay(hold("2", 1), "second")
	b.must(hold("3", 9).Reserve, ledger.Reserved)
	b.must(hold("3", 9).Block, ledger.SetAside)
	for i, c := range []struct {
		from, to ledger.Key
		want     ledger.Result
	}{
		{platform("rail-eur-second"), customer, ledger.Done},
		{platform("rail-eur"), platform("rail-eur-second"), ledger.Done},
		{platform("blocked-eur"), platform("rail-eur-second"), ledger.Done},
		{platform("capital-eur"), platform("rail-eur-third"), ledger.NoSuchAccount},
	} {
		correction := ledger.Correction{Reference: process.Reference(fmt.Sprint("case", i)), From: c.from, To: c.to, Amount: eur(9)}
		b.must(func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) { return correction.Make(ctx, tx, "") }, c.want)
	}
	assert.Equal(t, map[process.AccountID]int64{"rail-eur": -8, "rail-eur-second": 10}, b.rails())
}

func TestARestoredLedgerGivesEachPartnerTheBookThatItHad(t *testing.T) {
	t.Parallel()
	lost, restored := newFixture(t), newFixture(t)
	lost.pay(hold("1", 1), "first")
	require.NoError(t, ledger.PutBackRailBooks(t.Context(), restored.db, "second", lost.pay(hold("2", 2), "second")))
	restored.pay(hold("2", 2), "second")
	restored.pay(hold("1", 1), "first")
	assert.Equal(t, lost.rails(), restored.rails())
}
