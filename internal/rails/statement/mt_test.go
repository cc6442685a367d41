package statement_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

const (
	mtHead    = "{1:F01BANKDEFF}{2:O940}{4::20:S1\n:25:DE1\n:28C:1/1\n:60F:C260228EUR20,\n"
	mtPayment = ":61:2603010301DR12,5NTRFNONREF//B1\n:86:116?00SEPA?20EREF+PAY-1?21SVWZ+Rent?32Miller\n"
	mtTail    = ":62F:C260301EUR7,50\n-}\n"
	mtFile    = mtHead + mtPayment + mtTail
)

func TestMTEntries(t *testing.T) {
	t.Parallel()
	for entry, want := range map[string]string{
		"2512310102C1,NTRFA":    "2026-01-02 1.00 EUR A",
		"2601021231D1,NTRFA//B": "2025-12-31 -1.00 EUR A",
		"260301RC1,NTRFNONREF":  "2026-03-01 -1.00 EUR",
		"260301RDR1,NTRFEREF":   "2026-03-01 1.00 EUR",
		"260230D1,N024":         "2026-02-28 -1.00 EUR",
		"260301C1,NTRFA\n:86:/EREF/PAY\n/1//REMI/USTD//x/":                     "2026-03-01 1.00 EUR PAY/1",
		"260301C1,NTRFA\n:86:EREF+PAY-1 SVWZ+x":                                "2026-03-01 1.00 EUR PAY-1",
		"260301C1,NTRFA\n:86:166?20EREF+NOTPROVIDED":                           "2026-03-01 1.00 EUR A",
		"260301C1,NTRFA\n:86:166?20EREF+0123456789012345678901?2\n123?22other": "2026-03-01 1.00 EUR 012345678901234567890123",
	} {
		assert.Equal(t, []string{want}, mustRead(t, mtHead+":61:"+entry+"\n"+mtTail, statement.Options{}).summary(), entry)
	}
	got := mustRead(t, mtFile, statement.Options{})
	assert.Equal(t, statement.Detail{Reference: "PAY-1", BankReference: "B1", Counterparty: "Miller", Text: "Rent"}, got.lines[0].Detail)
	assert.Equal(t, euros(750), *got.statements[0].Closing)
}

func TestMTPaddingStaysOutOfAWrappedReference(t *testing.T) {
	t.Parallel()
	padded := strings.NewReplacer("PAY-1", "PAY  \n-1", "\n", "  \n").Replace(mtFile)
	assert.Equal(t, "PAY-1", mustRead(t, padded, statement.Options{}).lines[0].Reference)
}

func TestMTPagesArePartialStatements(t *testing.T) {
	t.Parallel()
	got := mustRead(t, mtHead+mtPayment+":62M:C260301EUR7,50\n:60M:C260301EUR7,50\n"+mtTail, statement.Options{})
	assert.Len(t, got.statements, 2)
	for _, s := range got.statements {
		assert.True(t, s.Partial)
		assert.Equal(t, "DE1", s.Account)
	}
}

func TestMTFaults(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"12,5", "12,505", "line 5: :61: the amount"},
		{"12,5", "1.234", "line 5: :61:"},
		{"12,5", "1O,5", "line 5: :61:"},
		{"2603010301", "2613010301", `line 5: :61: "261301" is not a date`},
		{"EUR20,", "EUR", "line 4: :60F:"},
		{":25:DE1\n", "", "line 4: :61: is an entry of no account"},
		{"PAY-1", "PAY-\xfc", "--encoding"},
		{mtTail, "", "cut short"},
	} {
		assertUnreadable(t, faultOf(strings.Replace(mtFile, c[0], c[1], 1)), c[2])
	}
}
