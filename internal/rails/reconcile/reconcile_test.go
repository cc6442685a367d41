package reconcile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/reconcile"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// fixture is a database, and its latest reconciliation.
type fixture struct {
	reconcile.Run
	t       *testing.T
	options statement.Options
	said    reconcile.Vouched
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	return &fixture{Run: reconcile.Run{DB: storetest.Open(t), Alive: func() {}}, t: t}
}

func march(day int) time.Time { return time.Date(2026, time.March, day, 0, 0, 0, 0, time.UTC) }

// paid gives the ledger's side a payment of whole euros for each name.
func (b *fixture) paid(day, euros int, names ...string) {
	require.NoError(b.t, b.DB.Write(b.t.Context(), func(tx store.Tx) (err error) {
		for i := 0; err == nil && i < len(names); i++ {
			_, err = tx.ExecContext(b.t.Context(), `INSERT INTO rail_items (movement, book, currency, minor, known_as, reference, made_at, matched, reported)
				VALUES ($1, 'rail-eur', 'EUR', $2, $1, $1, $3, FALSE, FALSE)`, names[i], -100*euros, march(day).UnixMicro())
		}
		return err
	}))
}

func debit(day, euros int, reference, text string) string {
	return fmt.Sprintf("%s,-%d,EUR,%s,%s\n", march(day).Format(time.DateOnly), euros, reference, text)
}

func csvOf(debits ...string) string {
	return "date,amount,currency,reference,text\n" + strings.Join(debits, "")
}

func numbered(n int, format string) (all []string) {
	for i := range n {
		all = append(all, fmt.Sprintf(format, i))
	}
	return all
}

func (b *fixture) load(content string) reconcile.Loaded {
	b.Reference = process.NewReference()
	file, _, err := b.DB.PutFile(b.t.Context(), strings.NewReader(content))
	require.NoError(b.t, err)
	loaded, err := b.Load(b.t.Context(), file, b.options, b.said)
	require.NoError(b.t, err)
	return loaded
}

func (b *fixture) match(content string) reconcile.Loaded {
	loaded := b.load(content)
	require.Empty(b.t, loaded.Problem)
	require.NoError(b.t, b.Match(b.t.Context(), 0, loaded.Rows))
	return loaded
}

func (b *fixture) reconcile(content string) *pb.Tally {
	require.NoError(b.t, b.Finish(b.t.Context(), b.match(content)))
	return b.tally()
}

func (b *fixture) tally() *pb.Tally {
	tally, err := b.Tally(b.t.Context())
	require.NoError(b.t, err)
	return tally
}

func (b *fixture) count(rows string) int {
	n, err := store.One(b.t.Context(), b.DB, store.Value[int], `SELECT COUNT(*) FROM `+rows)
	require.NoError(b.t, err)
	return n
}

func TestProseIsNoReference(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	b.paid(1, 1, "a")
	b.paid(1, 2, "b")
	assert.EqualValues(t, 2, b.reconcile(csvOf(
		debit(1, 1, "", "Acme Services Ltd invoice 1042 for March consulting"),
		debit(1, 2, "", "Tapas SL 0342 factura de abril para la oficina central"),
	)).GetMatched())
}

func TestEveryRealReferenceIsFoundAmongProse(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	var names, debits []string
	for range 300 {
		name := string(process.NewReference())
		names, debits = append(names, name), append(debits, debit(1, 1, "SLIP-7", "Acme Services Ltd "+name[:20]+" "+name[20:]+" March"))
	}
	b.paid(1, 1, names...)
	assert.EqualValues(t, len(names), b.reconcile(csvOf(debits...)).GetMatched())
}

func TestALineInDoubtIsARivalForEachOfItsCandidates(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	b.paid(7, 1, "early")
	b.paid(10, 1, "between")
	b.paid(13, 1, "late")
	// The first line fits all three, and each other line only one.
	assert.Zero(t, b.reconcile(csvOf(debit(10, 1, "", ""), debit(16, 1, "", ""), debit(4, 1, "", ""))).GetMatched())
	assert.Zero(t, b.reconcile(csvOf(debit(17, 1, "", ""))).GetMatched(), "in a later file too")
}

func TestAStumpIsARivalOfALineWithNoReference(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	b.paid(1, 1, "ÜBERWEISUNG-Ä-1")
	b.paid(1, 2, "ÜBERWEISUNG-Ö-2", "überweisung-ö-3")
	tally := b.reconcile(csvOf(debit(1, 1, "", ""), debit(1, 1, "ÜBERWEISUNG-Ä", ""), debit(1, 2, "ÜBERWEISUNG-Ö", "")))
	assert.Equal(t, []int64{1, 2}, []int64{tally.GetMatched(), tally.GetBankOnly()})
}

func TestWhatMatchesByReferenceIsNeverIndexedByAmount(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	b.paid(1, 1, "a", "b")
	b.paid(20, 1, "far off")
	assert.EqualValues(t, 2, b.reconcile(csvOf(debit(1, 1, "a", ""), debit(1, 1, "", ""))).GetMatched())
	assert.Equal(t, 1, b.count(`rail_items WHERE leftover`))
}

// It is not parallel, since it compares two times.
func TestEqualAmountsTakeNoLongerThanOthers(t *testing.T) {
	const lines = 3000
	finish := func(euros int) time.Duration {
		b := newFixture(t)
		b.paid(1, 1, numbered(lines, "OUR-REFERENCE-%d")...)
		loaded := b.match(csvOf(numbered(lines, debit(1, euros, "OUR-REFERENCE-X%d", ""))...))
		began := time.Now()
		require.NoError(t, b.Finish(t.Context(), loaded))
		return time.Since(began)
	}
	assert.Less(t, finish(1), 4*finish(2))
}

func TestItemsFromBeforeTheFirstStatementCostNothing(t *testing.T) {
	t.Parallel()
	batches := func(old int) (n int) {
		b := newFixture(t)
		b.paid(1, 1, numbered(old, "old-%d")...)
		b.paid(20, 2, numbered(501, "missed-%d")...)
		b.Alive = func() { n++ }
		assert.EqualValues(t, 501, b.reconcile(csvOf(debit(20, 1, "", ""))).GetLedgerOnly())
		return n
	}
	assert.Equal(t, batches(0), batches(2000))
}

func TestAnUnreadableFilesLinesAreDiscardedInBatches(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	var left []int
	b.Alive = func() { left = append(left, b.count(`report_lines`)) }
	assert.NotEmpty(t, b.load(csvOf(strings.Repeat(debit(1, 1, "", ""), 6000), "2026-03-01,twelve,EUR,,\n")).Problem)
	assert.Equal(t, []int{6000, 1000, 0}, left[len(left)-3:])
}

func TestResolvingReadsOnlyTheBreaks(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	b.paid(1, 1, "a")
	b.reconcile(csvOf(debit(1, 1, "a", ""), debit(1, 2, "fee", ""), debit(1, 3, "fee", "")))
	require.NoError(t, b.DB.Exec(t.Context(), `DELETE FROM report_lines WHERE number = 1`))
	require.NoError(t, b.Resolve(t.Context(), &pb.Decision{Actor: &pb.Actor{Subject: "olga"}, Breaks: []int64{2}}))
	tally := b.tally()
	assert.Equal(t, []int64{1, 2, 1}, []int64{tally.GetMatched(), tally.GetBankOnly(), tally.GetOpenBreaks()})
}

func TestAnEmptyStatementHasATally(t *testing.T) {
	t.Parallel()
	assert.Zero(t, newFixture(t).reconcile(csvOf()).GetOpenBreaks())
}

func TestASumTooLargeForAnAmountDoesNotWrap(t *testing.T) {
	t.Parallel()
	const most = `<Amt Ccy="EUR">9999999999999999.99</Amt><CdtDbtInd>CRDT</CdtDbtInd>`
	balance := func(kind string) string {
		return `<Bal><Tp><CdOrPrtry><Cd>` + kind + `</Cd></CdOrPrtry></Tp>` + most + `</Bal>`
	}
	breaks := newFixture(t).reconcile(`<BkToCstmrStmt><Stmt><Acct><Id><IBAN>DE1</IBAN></Id><Ccy>EUR</Ccy></Acct>` + balance("OPBD") + balance("CLBD") +
		strings.Repeat(`<Ntry>`+most+`<Sts>BOOK</Sts><BookgDt><Dt>2026-03-01</Dt></BookgDt></Ntry>`, 10) + `</Stmt></BkToCstmrStmt>`).GetBreaks()
	require.Len(t, breaks, 11)
	assert.Contains(t, breaks[10].GetWhy(), "make more than an amount can be")
	assert.Nil(t, breaks[10].GetBankAmount())
}
