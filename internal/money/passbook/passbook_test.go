package passbook_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	_ "github.com/sluice-gateway/sluice/internal/kinds"
	"github.com/sluice-gateway/sluice/internal/kinds/payins"
	"github.com/sluice-gateway/sluice/internal/kinds/returns"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/money/passbook"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestMain(m *testing.M) { storetest.Main(m) }

var (
	eur, savings = ledger.Key{Org: "acme", ID: "eur"}, ledger.Key{Org: "acme", ID: "savings"}
	customer     = process.Caller{Org: "acme", Roles: []process.Role{process.Maker}}
	operator     = process.Caller{Org: process.Platform, Roles: []process.Role{process.Operator}}
	one          = money.Amount{Minor: 100, Currency: "EUR"}
)

type fixture struct {
	t  *testing.T
	db *store.DB
}

func (f fixture) claim(s *pb.Status) *pb.Status {
	f.t.Helper()
	require.NoError(f.t, f.db.Write(f.t.Context(), func(tx store.Tx) error { _, err := tx.Claim(f.t.Context(), s); return err }))
	return s
}

func (f fixture) move(movement func(context.Context, store.Tx) (ledger.Receipt, error)) {
	f.t.Helper()
	require.NoError(f.t, f.db.Write(f.t.Context(), func(tx store.Tx) error { _, err := movement(f.t.Context(), tx); return err }))
}

func (f fixture) hold(id, memo string, to *pb.Beneficiary) (*pb.Status, ledger.Hold) {
	f.t.Helper()
	s := f.claim(process.Begin(&pb.Status{Org: "acme", Id: id, Kind: pb.Kind_KIND_PAYMENT, Process: &pb.Status_Payment{
		Payment: &pb.Payment{Account: "eur", Amount: one.Proto(), Memo: memo, Beneficiary: to},
	}}))
	f.move(ledger.HoldOf(s).Reserve)
	return s, ledger.HoldOf(s)
}

// direct gives acme the money of another org's pay-in.
func (f fixture) direct(transfer string) *pb.Status {
	f.t.Helper()
	s := f.claim(payins.New(&pb.PayIn{
		Org: "rival", Account: "x", Rail: "bank", TransferId: transfer, Amount: one.Proto(), Sender: &pb.Party{Name: "Bo"},
		Details: &pb.PayInDetails{Remittance: []string{"rent", "May"}},
	}, process.Rules{}))
	arrival := ledger.Arrival{Reference: process.ReferenceOf(s), Amount: one, Rail: "bank"}
	f.move(arrival.Suspend)
	f.move(func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) {
		return arrival.Direct(ctx, tx, eur, "1")
	})
	return s
}

// busy has an entry of every kind.
func busy(t *testing.T) fixture {
	t.Helper()
	f := fixture{t, storetest.Open(t)}
	for _, key := range []ledger.Key{eur, savings} {
		require.NoError(t, f.db.Write(t.Context(), func(tx store.Tx) error {
			return ledger.Open(t.Context(), tx, key, money.Amount{Minor: 1000, Currency: "EUR"})
		}))
	}
	ada := &pb.Beneficiary{Name: "Ada", Iban: "DE89370400440532013000"}
	paid, hold := f.hold("paid", "invoice\n7", ada)
	f.move(func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) { return hold.Post(ctx, tx, "bank", one) })
	back := returns.New(paid, "e1", nil, "secret words")
	back.Id, back.GetReturn().BankReason = "back", &pb.BankReason{Code: "RR04", Text: "Regulatory.", Confidential: true}
	f.move(ledger.Refund{Reference: process.ReferenceOf(f.claim(back)), Of: hold, Amount: one, Rail: "bank"}.Credit)
	_, hold = f.hold("blocked", "", ada)
	f.move(hold.Block)
	_, hold = f.hold("own", "", &pb.Beneficiary{Account: "savings"})
	f.move(func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) { return hold.MoveTo(ctx, tx, savings) })
	f.claim(payins.Directed(f.direct("1"), eur))
	f.direct("2") // as the release did, with no pay-in for acme
	c := f.claim(process.Begin(&pb.Status{Org: "acme", Id: "case-1", Kind: pb.Kind_KIND_CASE, Process: &pb.Status_Case{
		Case: &pb.Case{Title: "Fraud?", Proposal: &pb.Correction{From: "platform/capital-eur", To: "acme/eur", Amount: one.Proto()}},
	}}))
	correction := ledger.Correction{Reference: process.ReferenceOf(c), From: ledger.Key{Org: process.Platform, ID: "capital-eur"}, To: eur, Amount: one}
	f.move(func(ctx context.Context, tx store.Tx) (ledger.Receipt, error) { return correction.Make(ctx, tx, "1") })
	return f
}

func (f fixture) read(reader process.Caller, account ledger.Key) (told []string) {
	f.t.Helper()
	entries, err := passbook.Entries(f.t.Context(), f.db, reader, ledger.Search{Account: account, Period: ledger.Always, Through: 100}, 100)
	require.NoError(f.t, err)
	for _, e := range entries {
		told = append(told, strings.Join([]string{e.GetDescription(), e.GetCounterparty(), e.GetProcessOrg(), e.GetProcessId()}, "|"))
	}
	return told
}

func TestAnEntrySaysWhoAndWhatAsFarAsItsReaderMayKnow(t *testing.T) {
	t.Parallel()
	f := busy(t)
	want := []string{
		"Account opened|||", "invoice 7|Ada|acme|paid", "invoice 7|Ada|acme|paid", "Return of paid|Ada|acme|back",
		"Held for a payment|Ada|acme|blocked", "Blocked, and not paid|Ada|acme|blocked",
		"Held for a payment|savings|acme|own", "Transfer between own accounts|savings|acme|own",
		"rent May|Bo|acme|in~bank~1~directed", "rent May|Bo||", "Correction|||",
	}
	assert.Equal(t, want, f.read(customer, eur))
	assert.Equal(t, []string{"Account opened|||", "Transfer between own accounts|eur|acme|own"}, f.read(customer, savings))

	want[3] = "Return of paid: RR04: Regulatory. The customer is not told.|Ada|acme|back"
	want[8], want[9] = "rent May|Bo|rival|in~bank~1", "rent May|Bo|rival|in~bank~2"
	want[10] = "Correction: Fraud?|platform/capital-eur|acme|case-1"
	assert.Equal(t, want, f.read(operator, eur))

	require.NoError(t, f.db.Exec(t.Context(), `UPDATE processes SET status = $1 WHERE id = 'paid'`, []byte{0xff}))
	assert.Equal(t, "Payment|||", f.read(customer, eur)[2], "a damaged record hides no money")
}

func TestAStatementHasTheCustomersWordsEvenForStaff(t *testing.T) {
	t.Parallel()
	f := busy(t)
	account, err := ledger.Get(t.Context(), f.db, eur)
	require.NoError(t, err)
	f.direct("later")
	statement := passbook.Statement{Account: account, Days: ledger.Always}
	lines, err := statement.Lines(t.Context(), f.db, operator, 0, 100)
	require.NoError(t, err)
	var told []string
	for _, l := range lines {
		told = append(told, l.GetAmount().GetValue()+" "+l.GetDescription())
		assert.Equal(t, l.GetProcessId() == "", l.GetReference() == "")
	}
	assert.Equal(t, []string{
		"10.00 Account opened", "-1.00 invoice 7", "1.00 Return of paid", "-1.00 Blocked, and not paid", "-1.00 Transfer between own accounts",
		"1.00 rent May", "1.00 rent May", "1.00 Correction",
	}, told)
	heading, err := statement.Heading(t.Context(), f.db, "Acme")
	require.NoError(t, err)
	assert.Equal(t, []string{"0.00", "11.00"}, []string{heading.GetOpeningBalance().GetValue(), heading.GetClosingBalance().GetValue()})
}

func TestPeriodsIncludeBothEnds(t *testing.T) {
	t.Parallel()
	now := time.Date(2027, 3, 1, 0, 30, 0, 0, time.FixedZone("", 3600))
	days := func(from, to string) (ledger.Period, error) { return passbook.ParseDays(from, to, now) }
	for _, c := range []struct {
		parse          func(from, to string) (ledger.Period, error)
		from, to, want string
	}{
		{days, "", "", "2027-02-01T00:00:00Z 2027-03-01T00:00:00Z"},
		{days, "", "2024-02-29", "2024-02-01T00:00:00Z 2024-03-01T00:00:00Z"},
		{days, "2027-02-28", "", "2027-02-28T00:00:00Z 2027-03-01T00:00:00Z"},
		{days, "2027-03-01", "", "from: is after the last day, 2027-02-28"},
		{days, "", "2027-02-29", `to: "2027-02-29" is not a day`},
		{days, "0000-01-01", "", "is not a day"},
		{days, "2027-01-01T00:00:00Z", "", "is not a day"},
		{passbook.ParsePeriod, "2027-01-02", "2027-01-02", "2027-01-02T00:00:00Z 2027-01-03T00:00:00Z"},
		{passbook.ParsePeriod, "2027-01-02T10:00:00 01:00", "2027-01-02T09:00:00Z", "2027-01-02T09:00:00Z 2027-01-02T09:00:00.000001Z"},
		{passbook.ParsePeriod, "2027-01-03", "2027-01-02", "from: is after to"},
		{passbook.ParsePeriod, "", "1/2/2027", "is not a day such as 2027-01-28, or a time"},
	} {
		period, err := c.parse(c.from, c.to)
		got := period.From.UTC().Format(time.RFC3339Nano) + " " + period.Until.UTC().Format(time.RFC3339Nano)
		if err != nil {
			got = err.Error()
		}
		assert.Contains(t, got, c.want)
	}
}
