package ledger_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
)

// railEntries checks that the book's entries are numbered without a gap, and that their balances run true.
func (b fixture) railEntries() []ledger.Found {
	book, err := ledger.Get(b.t.Context(), b.db, platform("rail-eur"))
	require.NoError(b.t, err)
	entries, err := ledger.Search{Account: book.Key, Period: ledger.Always, Through: book.Entries}.Find(b.t.Context(), b.db, 10_000)
	require.NoError(b.t, err)
	var balance int64
	for i, e := range entries {
		balance += e.AvailableChange
		require.Equal(b.t, [3]int64{int64(i + 1), balance, 0}, [3]int64{e.Number, e.Available, e.Held})
	}
	require.Equal(b.t, book.Available.Minor, balance)
	return entries
}

func TestARailsBookRunsTrueWhileSetsArrivalsAndCorrectionsMeetInIt(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	const orgs, each = 12, 100
	var group errgroup.Group
	try := func(m movement) { group.Go(func() error { _, err := b.try(m); return err }) }
	for i := range orgs {
		account, name := ledger.Key{Org: process.Org(fmt.Sprint("org", i)), ID: "eur"}, process.Reference(fmt.Sprint(i))
		require.NoError(t, b.open(account, eur(1e6)))
		try(func(ctx context.Context, tx store.Tx) (none ledger.Receipt, err error) {
			var holds ledger.Holds
			var paid []ledger.Paid
			for j := range int64(each) {
				h := ledger.Hold{Reference: process.Reference(fmt.Sprint(i, "-", j)), Account: account, Amount: eur(1 + j)}
				// Half of the sets need suspense too.
				holds, paid = append(holds, h), append(paid, ledger.Paid{Hold: h, Through: "bank", Moved: eur(1 + j + int64(i%2))})
			}
			if _, err = holds.ReserveIfFunded(ctx, tx); err == nil {
				_, err = ledger.PostAll(ctx, tx, paid)
			}
			return none, err
		})
		try(ledger.Arrival{Reference: "in" + name, Amount: eur(7), Rail: "bank"}.Suspend)
		try(func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) {
			return ledger.Correction{Reference: "case" + name, From: platform("rail-eur"), To: platform("suspense-eur"), Amount: eur(3)}.Make(ctx, tx, "")
		})
	}
	require.NoError(t, group.Wait())
	b.pay(hold("last", 1), "bank")
	assert.Len(t, b.railEntries(), orgs*(each+2)+1)
	spans, err := store.All(t.Context(), b.db, store.Value[int64], `SELECT upto FROM entry_spans WHERE account = 'rail-eur'`)
	require.NoError(t, err)
	assert.Equal(t, []int64{1000}, spans)
}

func TestAPostThatHasNotCommittedKeepsNobodyFromTheRailsBook(t *testing.T) {
	t.Parallel()
	b, slow := newFixture(t), hold("slow", 10)
	other := ledger.Hold{Reference: "quick", Account: ledger.Key{Org: "other", ID: "eur"}, Amount: eur(5)}
	require.NoError(t, b.open(other.Account, eur(5)))
	b.pay(hold("first", 1), "bank")
	b.must(slow.Reserve, ledger.Reserved)
	quick := sync.OnceFunc(func() { b.pay(other, "bank") })
	if storetest.Server() == nil {
		quick() // SQLite has one writer, so there it cannot come in between.
	}
	b.must(func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) {
		receipt, err := slow.Post(ctx, tx, "bank", slow.Amount)
		quick()
		return receipt, err
	}, ledger.Posted)
	assert.Equal(t, slow.Reference, b.railEntries()[2].Reference)
}

func TestAStatusIsGivenWhatItsEntryInARailsBookLacks(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	b.pay(hold("1", 10), "bank")
	s := &pb.Status{Entries: ledger.Protos(b.pay(hold("2", 20), "bank").Entries)}
	assert.Nil(t, s.GetEntries()[1].GetAvailable(), "an unknown balance is not shown as zero")
	require.NoError(t, ledger.CompleteEntries(t.Context(), b.db, s))
	assert.True(t, proto.Equal(b.railEntries()[1].Proto(), s.GetEntries()[1]))
}
