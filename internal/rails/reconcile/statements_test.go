package reconcile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/reconciliations"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/reconcile"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

const (
	ourIBAN   = "DE89370400440532013000"
	otherIBAN = "NL91ABNA0417164300"
)

func (b *fixture) withFileBank() *fixture {
	b.Banks = reconcile.Banks{
		Debtors:  map[process.Partner]reconcile.Account{"bank": ourIBAN, "swiss": "CH9300762011623852957"},
		Carriers: scheme.Banks{{Name: "bank", Currencies: []money.Currency{"EUR"}}},
	}
	return b
}

// mt940 is a statement of days in March, with a debit on its first day that leads from one balance to the other.
func mt940(account string, firstDay, lastDay, opening, closing int, reference string) string {
	entry := ""
	if opening != closing {
		entry = fmt.Sprintf(":61:2603%02dD%d,NTRF%s\n", firstDay, opening-closing, reference)
	}
	return fmt.Sprintf(":20:D%d\n:25:%s\n:60F:C2603%02[1]dEUR%[3]d,\n%s:62F:C2603%02dEUR%d,\n", firstDay, account, opening, entry, lastDay, closing)
}

func oneDebit(account, reference string) string { return mt940(account, 1, 1, 100, 0, reference) }

// sent stores a payment of 100 EUR that a rail has.
func (b *fixture) sent(rail process.Partner, change ...func(*pb.Status)) string {
	s := &pb.Status{
		Org: "acme", Reference: string(process.NewReference()), Kind: pb.Kind_KIND_PAYMENT, State: pb.State_STATE_RUNNING,
		Process: &pb.Status_Payment{Payment: &pb.Payment{Rail: string(rail), Amount: &pb.Money{Value: "100.00", Currency: "EUR"}}},
	}
	s.Id = s.GetReference()
	for _, c := range change {
		c(s)
	}
	require.NoError(b.t, b.DB.Write(b.t.Context(), func(tx store.Tx) error {
		_, err := tx.Claim(b.t.Context(), s)
		if err == nil {
			_, err = transfer.BeginSubmission(b.t.Context(), tx, process.ReferenceOf(s), rail, march(1))
		}
		return err
	}))
	return s.GetReference()
}

func (b *fixture) told(reference string) bool {
	return b.count(`decisions WHERE reference = '`+reference+`'`) > 0
}

func TestOnlyTheAccountThatPaysSettles(t *testing.T) {
	t.Parallel()
	b := newFixture(t).withFileBank()
	for account, settles := range map[string]bool{
		ourIBAN: true, "de89 3704 0044 0532 0130 00": true, ourIBAN + "EUR": true, "COBADEFFXXX/" + ourIBAN: true,
		"37040044/0532013000": true, "37040044/532013000EUR": true, "0532013000": true,
		otherIBAN: false, "DE62370400440532013001": false, "DE21500700100532013000": false, "50070010/0532013000": false,
		"37040044/32013000": false, "13000": false, "CH9300762011623852957": false,
	} {
		payment := b.sent("bank")
		tally := b.reconcile(oneDebit(account, payment))
		assert.Equal(t, settles, b.told(payment), account)
		assert.Equal(t, settles, tally.GetMatched() == 1, account)
	}
}

func TestAnotherAccountsStatementMatchesAndMissesNothing(t *testing.T) {
	t.Parallel()
	b := newFixture(t).withFileBank()
	b.paid(1, 100, "a", "b")
	tally := b.reconcile(oneDebit(otherIBAN, "a") + mt940(otherIBAN, 2, 2, 5, 5, ""))
	assert.Equal(t, []int64{2, 2}, []int64{tally.GetOtherAccount(), tally.GetOpenBreaks()})
	assert.Contains(t, tally.GetBreaks()[0].GetWhy(), otherIBAN+" is not known as ours")
	assert.Zero(t, b.count(`rail_items WHERE matched OR reported`))

	b.said.Ours = []string{otherIBAN}
	assert.EqualValues(t, 1, b.reconcile(oneDebit(otherIBAN, "a")).GetMatched())
	b.said = reconcile.Vouched{}
	assert.EqualValues(t, 1, b.reconcile(oneDebit(otherIBAN, "b")).GetMatched(), "it is remembered")
	b.said.NotOurs = []string{otherIBAN}
	b.reconcile(csvOf())
	b.said = reconcile.Vouched{}
	assert.EqualValues(t, 1, b.reconcile(oneDebit(otherIBAN, "c")).GetOtherAccount(), "and forgotten")
}

func TestAPartnerWithNoConfiguredAccountIsHeldToTheFirstThatMatched(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	first, second := b.sent("api"), b.sent("api")
	b.reconcile(oneDebit(otherIBAN, "fee"))
	b.reconcile(oneDebit(ourIBAN, first))
	assert.EqualValues(t, 1, b.reconcile(oneDebit(otherIBAN, second)).GetOtherAccount())
	assert.Equal(t, []bool{true, false}, []bool{b.told(first), b.told(second)})
}

func TestAFileWithNoAccountDoesNotSpeakForABankThatHasOne(t *testing.T) {
	t.Parallel()
	b := newFixture(t).withFileBank()
	byFile, byAPI := b.sent("bank"), b.sent("api")
	file := csvOf(debit(1, 100, byFile, ""), debit(1, 100, byAPI, ""))
	assert.Contains(t, b.reconcile(file).GetBreaks()[0].GetWhy(), "--account")
	assert.Equal(t, []bool{false, true}, []bool{b.told(byFile), b.told(byAPI)})
	b.options.Account = ourIBAN
	breaks := b.reconcile(file).GetBreaks()
	require.Len(t, breaks, 1)
	assert.Equal(t, byAPI, breaks[0].GetProcess(), "it was paid from another account")
	assert.True(t, b.told(byFile))
}

func TestAStatementsSettlementIsHeldToTheLimitOnDecisions(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	payment := b.sent("api")
	require.NoError(t, b.DB.Write(t.Context(), func(tx store.Tx) (err error) {
		for i := 0; err == nil && i < process.MaxDecisionsPerActor; i++ {
			_, _, err = tx.Accept(t.Context(), process.Reference(payment),
				&pb.Decision{DecisionId: fmt.Sprint(i), Actor: &pb.Actor{Subject: "api", Partner: true}, Verdict: process.Note})
		}
		return err
	}))
	assert.Contains(t, b.reconcile(oneDebit(ourIBAN, payment)).GetBreaks()[0].GetWhy(), "no more decisions")
	assert.Equal(t, process.MaxDecisionsPerActor, b.count(`decisions`))
}

func TestBalancesMustFollowOn(t *testing.T) {
	t.Parallel()
	day := func(d, opening, closing int) string { return mt940(ourIBAN, d, d, opening, closing, "x") }
	first, second, third := day(1, 100, 90), day(2, 90, 70), day(3, 70, 40)
	pages := day(1, 100, 90) + day(1, 90, 70) + day(1, 70, 40)
	for name, c := range map[string]struct {
		files []string
		gaps  string
	}{
		"in order":          {[]string{first, second, third}, "000"},
		"one is left out":   {[]string{first, third, third, second}, "0100"},
		"within a file":     {[]string{first + third, first + third}, "10"},
		"newest first":      {[]string{third + second + first}, "0"},
		"late":              {[]string{third, first}, "01"},
		"pages, again":      {[]string{pages, pages, day(2, 40, 40)}, "000"},
		"a page is lost":    {[]string{day(1, 100, 90) + day(1, 70, 40)}, "1"},
		"quiet days":        {[]string{day(1, 5, 5), day(2, 5, 5), day(3, 6, 6)}, "001"},
		"issued again":      {[]string{first, day(1, 100, 80), day(2, 80, 70)}, "000"},
		"a month, and days": {[]string{first, mt940(ourIBAN, 2, 9, 90, 10, "x"), day(5, 50, 45), day(10, 10, 9)}, "0000"},
		"two accounts":      {[]string{first + mt940(otherIBAN, 2, 2, 7, 6, "x") + second}, "0"},
		"two spellings":     {[]string{first, mt940("37040044/532013000", 3, 3, 70, 40, "x")}, "01"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newFixture(t).withFileBank()
			b.said.Ours = []string{otherIBAN}
			var gaps strings.Builder
			for _, file := range c.files {
				loaded := b.match(file)
				for range 2 { // as after a crash
					require.NoError(t, b.Finish(t.Context(), loaded))
				}
				fmt.Fprint(&gaps, b.tally().GetOutOfBalance())
			}
			assert.Equal(t, c.gaps, gaps.String())
		})
	}
}

func TestAWrongControlTotalIsABreak(t *testing.T) {
	t.Parallel()
	for total, want := range map[string]int{"5": 0, "6": 1} {
		b := newFixture(t).withFileBank()
		b.said.Ours = []string{"123456789"}
		loaded := b.match("01,A,B,270105,0300,7,,,2/\n02,B,A,1,270104,,USD,/\n03,123456789,,/\n16,195,5/\n49," + total + ",3/\n98," + total + ",1,5/\n99," + total + ",1,7/\n")
		require.NoError(t, b.Finish(t.Context(), loaded))
		assert.EqualValues(t, want, b.tally().GetOutOfBalance(), total)
	}
}

func TestAStatementThatDoesNotAddUpSettlesOnlyIfAPersonUploadsIt(t *testing.T) {
	t.Parallel()
	b := newFixture(t).withFileBank()
	fromInbox := func(content string) *pb.Tally {
		file, _, err := b.DB.PutFile(t.Context(), strings.NewReader(content))
		require.NoError(t, err)
		s := reconciliations.FromInbox("bank", ourIBAN, string(file), "name")
		require.NoError(t, b.DB.Write(t.Context(), func(tx store.Tx) error { _, err := tx.Claim(t.Context(), s); return err }))
		b.Reference = process.ReferenceOf(s)
		loaded, err := b.Load(t.Context(), file, b.options, b.said)
		require.NoError(t, err)
		require.NoError(t, b.Match(t.Context(), 0, loaded.Rows))
		require.NoError(t, b.Finish(t.Context(), loaded))
		return b.tally()
	}
	sound, doubted := b.sent("bank"), b.sent("bank")
	fromInbox(oneDebit(ourIBAN, sound))
	assert.True(t, b.told(sound))

	wrong := strings.Replace(mt940(ourIBAN, 2, 2, 100, 0, doubted), "EUR100,", "EUR0,", 1)
	tally := fromInbox(wrong)
	assert.False(t, b.told(doubted))
	assert.Equal(t, []int64{1, 1}, []int64{tally.GetOutOfBalance(), tally.GetBankOnly()})
	b.reconcile(wrong)
	assert.True(t, b.told(doubted))
}

func TestACorrectionExplainsOneDifferenceOfItsAmount(t *testing.T) {
	t.Parallel()
	next := csvOf(debit(20, 9, "z", ""))
	for name, c := range map[string]struct {
		before, after string
		euros         []int
		open          int64
	}{
		"a fee that was a break":    {csvOf(debit(1, 100, "a", ""), debit(1, 5, "FEE", "")), next, []int{5}, 0},
		"a fee in the next file":    {csvOf(debit(1, 100, "a", "")), next + debit(2, 5, "FEE", ""), []int{5}, 0},
		"a fee within a payment":    {csvOf(debit(1, 105, "a", "")), next, []int{5}, 0},
		"a debit made twice":        {csvOf(debit(1, 100, "a", ""), debit(1, 100, "a", "")), next, []int{100}, 0},
		"what the bank never moved": {csvOf(debit(1, 1, "FEE", "")), next, []int{-100}, 0},
		"a fee booked twice":        {csvOf(debit(1, 100, "a", ""), debit(1, 5, "FEE", "")), next, []int{5, 5}, 1},
		"another amount":            {csvOf(debit(1, 100, "a", ""), debit(1, 5, "FEE", "")), next, []int{6}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newFixture(t)
			b.paid(1, 100, "a")
			b.reconcile(c.before)
			b.paid(20, 9, "z")
			for i, euros := range c.euros {
				b.paid(15, euros, fmt.Sprint(i, "/correct"))
			}
			require.NoError(t, b.DB.Exec(t.Context(), `UPDATE rail_items SET known_as = '' WHERE movement LIKE '%/correct'`))
			assert.Equal(t, c.open, b.reconcile(c.after).GetOpenBreaks())
		})
	}
}
