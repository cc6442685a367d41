package reconcile_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/credits"
)

// filed makes a file of three payments of 100 EUR that were due on 1 March, and that the ledger has.
func (b *fixture) filed(scheme pb.Scheme) (id string, payments []string) {
	id = string(process.NewReference())
	for range 3 {
		payment := b.sent("bank", func(s *pb.Status) { s.GetPayment().Scheme = scheme })
		require.NoError(b.t, b.DB.Exec(b.t.Context(), `INSERT INTO file_drafts (reference, name, partner, file, block, day)
			VALUES ($1, '', 'bank', $2, $2, '2026-03-01')`, payment, id))
		payments = append(payments, payment)
	}
	b.paid(1, 100, payments...)
	return id, payments
}

func counts(t *pb.Tally) [3]int64 {
	return [3]int64{t.GetMatched(), t.GetSeenBefore(), t.GetOpenBreaks()}
}

func TestALumpSumMatchesThePaymentsThatItCovers(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		scheme pb.Scheme
		file   func(id string) string
		want   [3]int64
	}{
		"by its id":          {pb.Scheme_SCHEME_SEPA, func(id string) string { return mt940(ourIBAN, 1, 1, 300, 0, id) }, [3]int64{3, 0, 0}},
		"with no account":    {pb.Scheme_SCHEME_SEPA, func(id string) string { return csvOf(debit(1, 300, "", "batch "+id)) }, [3]int64{3, 0, 0}},
		"an ACH total":       {pb.Scheme_SCHEME_ACH, func(string) string { return mt940(ourIBAN, 1, 1, 300, 0, "NONREF") }, [3]int64{3, 0, 0}},
		"no other's total":   {pb.Scheme_SCHEME_SEPA, func(string) string { return mt940(ourIBAN, 1, 1, 300, 0, "NONREF") }, [3]int64{0, 0, 4}},
		"not another amount": {pb.Scheme_SCHEME_SEPA, func(id string) string { return mt940(ourIBAN, 1, 1, 299, 0, id) }, [3]int64{0, 0, 4}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newFixture(t).withFileBank()
			id, _ := b.filed(c.scheme)
			assert.Equal(t, c.want, counts(b.reconcile(c.file(id))))
		})
	}
}

func TestALumpSumIsKnownByItsNotification(t *testing.T) {
	t.Parallel()
	b := newFixture(t).withFileBank()
	_, payments := b.filed(pb.Scheme_SCHEME_SEPA)
	const entry = `<Ntry><Amt Ccy="EUR">300</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts>BOOK</Sts><BookgDt><Dt>2026-03-01</Dt></BookgDt><AcctSvcrRef>E1</AcctSvcrRef>`
	notification := `<Document><BkToCstmrDbtCdtNtfctn><Ntfctn><Acct><Id><IBAN>` + ourIBAN + `</IBAN></Id></Acct>` + entry + `<NtryDtls>`
	for i, payment := range payments {
		notification += fmt.Sprintf(`<TxDtls><Refs><AcctSvcrRef>T%d</AcctSvcrRef><EndToEndId>%s</EndToEndId></Refs><Amt Ccy="EUR">100</Amt></TxDtls>`, i, payment)
	}
	assert.Equal(t, [3]int64{3, 0, 0}, counts(b.reconcile(notification+`</NtryDtls></Ntry></Ntfctn></BkToCstmrDbtCdtNtfctn></Document>`)))
	assert.Equal(t, [3]int64{0, 3, 0}, counts(b.reconcile(testbed.CamtHead+entry+`</Ntry>`+testbed.CamtTail)))
}

func TestADaysReturnsMatchOneCredit(t *testing.T) {
	t.Parallel()
	b := newFixture(t).withFileBank()
	for _, cents := range []int64{100, 250} {
		payment := process.NewReference()
		require.NoError(t, credits.NoteReturn(t.Context(), b.DB, "bank", credits.Return{Payment: payment, Amount: money.Amount{Minor: cents, Currency: "USD"}, Day: march(1)}))
		require.NoError(t, b.DB.Exec(t.Context(), `INSERT INTO rail_items (movement, book, currency, minor, known_as, reference, made_at, matched, reported)
			VALUES ($1, 'rail-usd', 'USD', $2, $1, $1, $3, FALSE, FALSE)`, payment, cents, march(1).UnixMicro()))
	}
	file := "date,account,currency,amount\n2026-03-02," + ourIBAN + ",USD,3.50\n"
	assert.Equal(t, [3]int64{2, 0, 0}, counts(b.reconcile(file)))
	assert.Equal(t, [3]int64{0, 2, 0}, counts(b.reconcile(file)))
}
