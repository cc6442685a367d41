package filerail

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

func newACHBank(t *testing.T) *bank {
	t.Helper()
	b := newBank(t)
	b.Files.Format, b.Files.Debtor.RoutingNumber = config.NACHA, "021000021"
	return b
}

// bai2 is a statement of details such as "455,300,Z,REFERENCE,,TEXT".
func bai2(details ...string) string {
	var records string
	total := 0
	for _, detail := range details {
		var code, cents int
		_, _ = fmt.Sscanf(detail, "%d,%d", &code, &cents)
		records, total = records+"16,"+detail+"\n", total+cents
	}
	n := len(details)
	return fmt.Sprintf("01,B,A,260302,0600,1,,,2/\n02,A,B,1,260301,,USD,2/\n03,%s,USD/\n%s49,%d,%d/\n98,%[3]d,1,%[5]d/\n99,%[3]d,1,%[6]d/\n", ourIBAN, records, total, n+2, n+4, n+6)
}

func trace(payment int) string { return fmt.Sprintf("02100002%07d", payment) }

// answerTo is an entry of a NACHA file, and its addendum.
func answerTo(payment, cents int, code, text string) string {
	kind := map[byte]string{'R': "99", 'C': "98"}[code[0]]
	return fmt.Sprintf("621021000021%-17s%010d%-39s1091000010000001\n7%s%s%s      09100001%-44s091000010000001\n", "555", cents, "", kind, code, trace(payment), text)
}

func TestAnACHTotalSettlesOnlyWhatItCanBeNoOtherThan(t *testing.T) {
	t.Parallel()
	b := newACHBank(t)
	b.sentIn(100, 1, "USD", 1, 2)
	b.sentIn(100, 2, "USD", 4)
	b.sentIn(101, 3, "USD", 13)
	for content, want := range map[string][]int{
		bai2("455,400,Z,A,,ACH"):                                         {4},
		bai2("455,700,Z,A,,ACH"):                                         {1, 2, 4},
		bai2("455,1000,Z,A,,ACH"):                                        {1, 2, 4, 13},
		bai2("455,300,Z,A,,ACH"):                                         nil,
		bai2("455,300,Z,A,,ACH", "455,300,Z,B,,ACH"):                     {1, 2, 13},
		bai2("455,300,Z,A,,ACH BATCH 3"):                                 {13},
		bai2("455,200,Z,A," + trace(2) + ",ACH"):                         {2},
		bai2("455,200,Z,A,,ACH"):                                         nil,
		bai2("698,400,Z,A,,FEE"):                                         nil,
		strings.Replace(bai2("455,400,Z,A,,ACH"), "260301", "260228", 1): nil,
	} {
		b.sendStatement(content)
		assert.Equal(t, want, b.newlySettled(), content)
		require.NoError(t, b.DB.Exec(t.Context(), `DELETE FROM covered_payments`))
	}

	b.sendStatement(bai2("455,400,Z,A,,ACH"))
	b.sentIn(102, 4, "USD", 14)
	b.sendStatement(bai2("455,400,Z,A,,ACH"))
	assert.Equal(t, []int{4, 4}, b.newlySettled(), "a file that was only delivered is not taken for the first")
	b.sendStatement(bai2("455,400,Z,B,,ACH"))
	assert.Equal(t, []int{14}, b.newlySettled())
	assert.Empty(t, b.notes())
}

func TestAnACHReturnIsOneEventAndNeverAPayIn(t *testing.T) {
	t.Parallel()
	b := newACHBank(t)
	b.sentIn(100, 1, "USD", 1, 2)
	header := fmt.Sprintf("%-94s\n", "5220Acme                                1234567890PPDPAYMENT         260301   1091000010000001")
	returns := header + answerTo(1, 100, "R02", "") + answerTo(2, 200, "R03", "")
	for _, credit := range [][]string{
		{"257,100,Z,A," + trace(1) + ",R02", "257,200,Z,B," + numbered(2)[:15] + ",R03"},
		{"257,100,Z,A,,ITEM", "257,200,Z,B,,ITEM"},
		{"165,100,Z,A," + trace(1) + ",RETURN acme/usd"},
		{"168,300,Z,A,,SETTLEMENT"},
		{"165,300,Z,A,,ACH RETURNS"},
	} {
		files := []string{returns, bai2(credit...)}
		for range 2 {
			k := newTaker(b)
			for _, file := range slices.Concat(files, files) {
				b.sendStatement(file)
			}
			booked, _ := k.standing()
			assert.ElementsMatch(t, []string{"1 back", "2 back"}, booked, files)
			assert.Equal(t, "R02", k.events["ach-100"].Code)
			require.NoError(t, b.DB.Exec(t.Context(), `DELETE FROM ach_returns`))
			slices.Reverse(files)
		}
	}

	k := newTaker(b)
	b.send(returns)
	b.sendStatement(bai2("165,300,Z,A,,NO WORD OF IT", "165,100,Z,B,,acme/usd", "165,700,Z,C,,UNKNOWN", "354,900,Z,D,,acme/usd"))
	booked, _ := k.standing()
	assert.ElementsMatch(t, []string{"1 back", "2 back", "1", "7"}, booked)
	assert.Empty(t, b.notes())
}

func TestAReturnWhoseMoneyMayBeAPayInAlreadyIsForAPerson(t *testing.T) {
	t.Parallel()
	header := fmt.Sprintf("%-94s\n", "5220Acme                                1234567890PPDPAYMENT         260301   1091000010000001")
	first, second := answerTo(1, 100, "R02", ""), answerTo(2, 200, "R03", "")
	both := []string{header + first + second}
	for name, c := range map[string]struct {
		credit        string
		returns       []string
		booked, asked []string
	}{
		"one return's":     {bai2("165,100,Z,A,,ITEM"), both, []string{"1", "2 back"}, []string{"1 back"}},
		"a file's":         {bai2("165,300,Z,A,,ITEM"), both, []string{"3"}, []string{"1 back", "2 back"}},
		"a day's":          {bai2("165,300,Z,A,,ITEM"), []string{header + first, header + second}, []string{"3", "1 back"}, []string{"2 back"}},
		"then marked":      {bai2("165,100,Z,A,,ITEM"), []string{header + first, bai2("257,100,Z,B," + trace(1) + ",R02")}, []string{"1"}, []string{"1 back"}},
		"another amount":   {bai2("165,700,Z,A,,ITEM"), both, []string{"7", "1 back", "2 back"}, nil},
		"a customer's own": {bai2("165,100,Z,A,,acme/usd"), both, []string{"1", "1 back", "2 back"}, nil},
		"a week before":    {strings.Replace(bai2("165,100,Z,A,,ITEM"), "260301", "260222", 1), both, []string{"1", "1 back", "2 back"}, nil},
	} {
		b := newACHBank(t)
		b.sentIn(100, 1, "USD", 1, 2)
		k, files := newTaker(b), append([]string{c.credit}, c.returns...)
		for _, file := range slices.Concat(files, files) {
			b.sendStatement(file)
		}
		booked, asked := k.standing()
		assert.ElementsMatch(t, c.booked, booked, name)
		assert.ElementsMatch(t, c.asked, asked, name)
		assert.Empty(t, b.notes(), name)
	}
}

func TestANoticeOfChangeIsNotedAndAStrangeAnswerIsForAPerson(t *testing.T) {
	t.Parallel()
	b := newACHBank(t)
	b.sentIn(100, 1, "USD", 1)
	b.send(answerTo(1, 0, "C01", "777") + answerTo(9, 100, "R02", "") + answerTo(1, 150, "R02", "") + answerTo(1, 100, "R71", ""))
	require.Len(t, b.taken, 1)
	e := b.taken[0]
	assert.Equal(t, []any{callback.TransferNoted, "C01", callback.Change{AccountNumber: "777"}}, []any{e.Type, e.Code, e.Change})
	for _, cause := range []string{"no payment with the trace number " + trace(9), "is for 1.50 USD", "disputes"} {
		assert.Contains(t, strings.Join(b.notes(), ""), cause)
	}
}

func TestAnAccountOfTwoPartnersMaySendItsStatementToBoth(t *testing.T) {
	t.Parallel()
	ach, wires := newACHBank(t), newBank(t)
	wires.Partner, wires.DB = "wires", ach.DB
	ach.Sharing = []*Inbox{&ach.Inbox, &wires.Inbox}
	wires.Sharing = ach.Sharing
	ach.sentIn(100, 1, "USD", 1, 2)
	wires.sentIn(101, 1, "USD", 4)
	ach.send(answerTo(1, 100, "R02", ""))
	ach.taken = nil

	statement := bai2("455,300,Z,A,,ACH", "495,400,Z,B,"+numbered(4)+",WIRE", "257,100,Z,C,,ITEM", "195,900,Z,D,,acme/usd", "266,400,Z,E,"+numbered(4)+",BACK")
	for _, b := range []*bank{wires, ach} {
		b.sendStatement(statement)
		require.Len(t, ach.taken, 4)
		assert.Equal(t, callback.TransferReceived, ach.taken[2].Type)
		assert.Equal(t, []any{callback.TransferReturned, wires.Partner}, []any{ach.taken[3].Type, ach.taken[3].Rail})
		assert.Equal(t, []int{1, 2}, ach.newlySettled())
		assert.Equal(t, []int{4}, wires.newlySettled())
	}
}
