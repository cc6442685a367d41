package ledger_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestBlockedMoneyGoesBackOnlyToWhereItCameFrom(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	neighbour := ledger.Key{Org: "other", ID: "eur"}
	require.NoError(t, b.open(neighbour, eur(100)))
	for _, h := range []ledger.Hold{hold("ours", 30), {Reference: "theirs", Account: neighbour, Amount: eur(60)}} {
		b.must(h.Reserve, ledger.Reserved)
		b.must(h.Block, ledger.SetAside)
		b.must(h.Release, ledger.SetAside)
	}
	b.hasBalances(70, 0)

	out := func(reference process.Reference, to ledger.Key, minor int64) movement {
		c := ledger.Correction{Reference: reference, From: ledger.Key{Org: process.Platform, ID: "blocked-eur"}, To: to, Amount: eur(minor)}
		return func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) { return c.Make(ctx, tx, "1") }
	}
	b.must(out("too-much", customer, 31), ledger.Blocked)
	b.must(out("a-part", customer, 20), ledger.Done)
	b.must(out("more-than-the-rest", customer, 11), ledger.Blocked)
	b.must(out("to-a-book", ledger.Key{Org: process.Platform, ID: "suspense-eur"}, 1), ledger.Blocked)
	b.must(out("the-rest", customer, 10), ledger.Done)
	b.hasBalances(100, 0)
}
