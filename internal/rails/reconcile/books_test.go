package reconcile_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/reconcile"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

var hundred = money.Amount{Minor: 100_00, Currency: "EUR"}

func (b *fixture) withSecondBank(second reconcile.Account) *fixture {
	b.Banks.Debtors = map[process.Partner]reconcile.Account{"first": ourIBAN, "second": second}
	return b
}

func (b *fixture) move(movements ...func(context.Context, store.Tx) (ledger.Receipt, error)) {
	for _, m := range movements {
		require.NoError(b.t, b.DB.Write(b.t.Context(), func(tx store.Tx) error {
			_, err := m(b.t.Context(), tx)
			return err
		}))
	}
}

// posted books a payment of 100 EUR through a partner, now.
func (b *fixture) posted(rail process.Partner) string {
	reference := b.sent(rail, func(s *pb.Status) {
		s.Id, s.GetPayment().Account, s.State = "id-"+s.GetReference(), "eur", pb.State_STATE_COMPLETED
	})
	hold := ledger.Hold{Reference: process.Reference(reference), Account: ledger.Key{Org: "acme", ID: process.AccountID(reference)}, Amount: hundred}
	require.NoError(b.t, b.DB.Write(b.t.Context(), func(tx store.Tx) error { return ledger.Open(b.t.Context(), tx, hold.Account, hundred) }))
	b.move(hold.Reserve, func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) {
		return hold.Post(ctx, tx, rail, hundred)
	})
	return reference
}

func (b *fixture) correct(from, to process.AccountID) {
	c := ledger.Correction{
		Reference: process.NewReference(), Amount: hundred, From: ledger.Key{Org: process.Platform, ID: from}, To: ledger.Key{Org: process.Platform, ID: to},
	}
	b.move(func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) { return c.Make(ctx, tx, "") })
}

// today is a statement that covers all that a test books, also at midnight. Each row is an amount and a reference.
func today(account string, rows ...[2]string) string {
	day := func(offset int) string { return time.Now().UTC().AddDate(0, 0, offset).Format(time.DateOnly) }
	file := "date,account,currency,amount,reference\n" + day(-1) + "," + account + ",EUR,0,\n"
	for _, row := range rows {
		file += day(0) + "," + account + ",EUR," + row[0] + "," + row[1] + "\n"
	}
	return file + day(1) + "," + account + ",EUR,0,\n"
}

func paying(reference string) [2]string { return [2]string{"-100", reference} }

func TestWhatIsLeftAtAnotherBankIsNoBreak(t *testing.T) {
	t.Parallel()
	b := newFixture(t).withSecondBank(otherIBAN)
	first, _, missed := b.posted("first"), b.posted("first"), b.posted("second")
	assert.EqualValues(t, 2, b.reconcile(today(ourIBAN, paying(first), paying(""))).GetMatched(), "the other bank's is no rival by amount")
	assert.Zero(t, b.tally().GetOpenBreaks())

	breaks := b.reconcile(today(otherIBAN)).GetBreaks()
	require.Len(t, breaks, 1)
	l := breaks[0]
	assert.Equal(t, []any{pb.Result_RESULT_LEDGER_ONLY, "acme", "eur", "id-" + missed, "rail-eur-second", int64(1)},
		[]any{l.GetResult(), l.GetOrg(), l.GetAccount(), l.GetPayment(), l.GetBook(), l.GetLedgerEntry()})
}

func TestALineDoesNotMatchAtAnotherBank(t *testing.T) {
	t.Parallel()
	b := newFixture(t).withSecondBank(otherIBAN)
	payment := b.posted("first")
	breaks := b.reconcile(today(otherIBAN, paying(payment), paying(""))).GetBreaks()
	require.Len(t, breaks, 2)
	assert.Contains(t, breaks[0].GetWhy(), "was sent to first")
	assert.Equal(t, []any{"id-" + payment, int64(2), int64(3)}, []any{breaks[0].GetPayment(), breaks[0].GetEntry(), breaks[1].GetEntry()})
	assert.EqualValues(t, 1, b.reconcile(today(ourIBAN, paying(payment))).GetMatched())
}

func TestPartnersAtOneAccountShareItsStatement(t *testing.T) {
	t.Parallel()
	b := newFixture(t).withSecondBank(ourIBAN)
	tally := b.reconcile(today(ourIBAN, paying(b.posted("first")), paying(b.posted("second"))))
	assert.Equal(t, []int64{2, 0}, []int64{tally.GetMatched(), tally.GetOpenBreaks()})
}

func TestTheAccountsOfPartnersWithAnAPIAreLearntApart(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	euros := []money.Currency{"EUR"}
	b.Banks.Carriers = scheme.Banks{{Name: "first", Currencies: euros}, {Name: "second", Currencies: euros}}
	first, second := b.posted("first"), b.posted("second")
	assert.Zero(t, b.reconcile(today(ourIBAN, paying(first))).GetOpenBreaks())
	assert.Zero(t, b.reconcile(today(otherIBAN, paying(second))).GetOpenBreaks())
	tally := b.reconcile(today(ourIBAN, paying(b.posted("second"))))
	assert.Equal(t, []int64{1, 1}, []int64{tally.GetBankOnly(), tally.GetOpenBreaks()})
}

func TestACorrectionExplainsOnlyItsOwnBanksLine(t *testing.T) {
	t.Parallel()
	b := newFixture(t).withSecondBank(otherIBAN)
	require.Zero(t, b.reconcile(today(ourIBAN, paying(b.posted("first")))).GetOpenBreaks())
	require.EqualValues(t, 1, b.reconcile(today(otherIBAN, paying("fee"))).GetBankOnly())

	// Money goes from the first bank to the second. Neither side is that fee.
	b.correct("rail-eur-second", "rail-eur")
	assert.Zero(t, b.reconcile(today(ourIBAN, paying("sweep"))).GetOpenBreaks())
	assert.Zero(t, b.reconcile(today(otherIBAN, [2]string{"100", "sweep"})).GetOpenBreaks())
	assert.Equal(t, 1, b.count(`report_lines WHERE reference = 'fee' AND NOT booked`))

	b.correct("capital-eur", "rail-eur-second")
	assert.Zero(t, b.reconcile(today(otherIBAN)).GetOpenBreaks())
	assert.Zero(t, b.count(`report_lines WHERE reference = 'fee' AND NOT booked`))
}
