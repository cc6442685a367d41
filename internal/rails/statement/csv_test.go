package statement_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

const (
	csvHead = "Date,Amount,Currency,Reference\n"
	csvFile = csvHead + "2026-03-01,-1234.50,EUR,A\n2026-03-13,7.00,EUR,B\n"
)

var csvLines = []string{"2026-03-01 -1234.50 EUR A", "2026-03-13 7.00 EUR B"}

func TestCSVSpellings(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		csvFile,
		"sep=;\nUmsätze März\n\nBuchungstag;Valuta;Betrag;Währung;Referenz\n01.03.26;02.03.26;-1.234,50;EUR;A\n;;;;\n13.03.26;14.03.26;7;EUR;B\nSumme;;-1.227,50;;\n",
		"Date\tDebit (EUR)\tCredit (EUR)\tRef\n03/01/2026\t1,234.50\t\tA\n03/13/2026\t0.00\t7.00\tB\n\tTotal\t7.00\t\nEnd of report\n",
		"Buchung;Valuta;Betrag in €;Referenz\n1. März 2026;02.03.2026;-1.234,50;A\n13.3.2026;14.03.2026;7;B\n",
		"Datum;Af Bij;Bedrag (EUR);Kenmerk\n20260301;Af;1234,50;A\n20260313;Bij;7,00;B\n",
		"Date,Type,Amount,Reference\n1 Mar 2026,DEBIT,€1234.50,A\n\"March 13, 2026\",CREDIT,7 EUR,B\n",
		"Date,Type,Amount,Reference,Currency\n01/03/2026 23:59,Fee,(1 234.50),A,eur\n13/03/2026 00:01,Debit,+7,B,EUR\n",
		"Currency: EUR\nDate|Amount|Reference\n2026-03-01T23:00:00-05:00|1'234.50-|A\nDate|Amount|Reference\n2026/3/13|7.00 CR|B\n2026-03-13|9|Closing balance\n",
	} {
		assert.Equal(t, csvLines, mustRead(t, text, statement.Options{}).summary(), text)
	}
}

func TestCSVFlags(t *testing.T) {
	t.Parallel()
	got := mustRead(t, "When;Gr\xf6\xdfe;Our id\n01/02/2026;1.234;A\n", statement.Options{
		Columns:  map[string]string{"date": "when", "amount": "Größe", "reference": "Our id"},
		Currency: "eur", Account: "DE1", DateOrder: "mdy", Decimal: ",", Encoding: "windows-1252",
	})
	assert.Equal(t, []string{"2026-01-02 1234.00 EUR A"}, got.summary())
	assert.Equal(t, []statement.Statement{{Account: "DE1", Currency: "EUR"}}, got.statements)
	assertUnreadable(t, statement.Options{DateOrder: "dd"}.Check(), "--date-order")
	assertUnreadable(t, statement.Options{Columns: map[string]string{"when": "x"}}.Check(), "--column")
}

func TestCSVHasAStatementForEachAccountAndCurrency(t *testing.T) {
	t.Parallel()
	got := mustRead(t, "date,amount,ccy,account,status\n2026-03-01,1,EUR,X,\n2026-03-01,2,JPY,X,Pending\n2026-03-01,3,EUR,X,\n", statement.Options{})
	assert.Equal(t, []statement.Statement{{Account: "X", Currency: "EUR"}, {Account: "X", Currency: "JPY"}}, got.statements)
	require.Equal(t, []string{"2026-03-01 1.00 EUR", "2026-03-01 3.00 EUR", "2026-03-01 2 JPY"}, got.summary())
	assert.True(t, got.lines[2].Pending)
}

func TestCSVTakesMorePassesOnlyIfItIsLargeAndMixed(t *testing.T) {
	t.Parallel()
	const accounts = 100
	for name, c := range map[string]struct {
		rows, passes int
		mixed        bool
	}{"mixed": {1000, 1, true}, "large": {30_000, 1, false}, "large and mixed": {30_000, 2, true}} {
		var text strings.Builder
		text.WriteString("date,amount,ccy,account,reference,padding\n")
		each := c.rows / accounts
		for i := range c.rows {
			account, nth := i/each, i%each
			if c.mixed {
				account, nth = i%accounts, i/accounts
			}
			fmt.Fprintf(&text, "2026-03-01,1,EUR,A%d,%d,%s\n", account, account*each+nth, strings.Repeat("x", 500))
		}
		got, opened := &collector{}, 0
		require.NoError(t, statement.Read(func() (io.ReadCloser, error) { opened++; return source(text.String())() }, statement.Options{}, got))
		assert.Equal(t, 2+c.passes, opened, "%s: besides the head and the survey", name)
		require.Len(t, got.statements, accounts, name)
		require.Len(t, got.lines, c.rows, name)
		for i, line := range got.lines {
			require.Equal(t, fmt.Sprint(i), line.Reference, name)
		}
	}
}

func TestCSVThatChangesBetweenPassesIsRefused(t *testing.T) {
	t.Parallel()
	for _, changed := range []string{csvHead, csvFile + "2026-03-14,1,EUR,C\n", csvHead + "2026-03-14,1,JPY,C\n"} {
		texts := []string{csvFile, csvFile, changed}
		assertUnreadable(t, statement.Read(func() (io.ReadCloser, error) {
			defer func() { texts = texts[1:] }()
			return source(texts[0])()
		}, statement.Options{}, &collector{}), "has changed")
	}
}

func TestCSVFaults(t *testing.T) {
	t.Parallel()
	for text, message := range map[string]string{
		csvHead + "01/01/2026,1,EUR,A\n01/02/2026,1,EUR,B": `line 3: "01/02/2026" is ambiguous, and no other row settles it: give --date-order`,
		csvHead + "2026-03-01,1.234,EUR,A":                 `line 2: "1.234" is ambiguous, and no other row settles it: give --decimal`,
		csvHead + "13/01/2026,1,EUR,A\n01/13/2026,1,EUR,B": `line 3: "01/13/2026" is not a date`,
		csvFile + "2026-03-01,1.500,EUR,C":                 `line 4: "1.500" has more decimals than EUR`,
		csvFile + "2026-03-01,1234.567,EUR,C":              "line 4: the amount",
		csvFile + "2026-03-01,\"1,50\",EUR,C":              `line 4: "1,50" is not an amount`,
		csvFile + "2026-03-01,1e3,EUR,C":                   `line 4: "1e3" is not an amount`,
		csvFile + "2026-03-01,£1,EUR,C":                    "line 4: the amount \"£1\" is not in the row's currency",
		csvFile + "2026-03-01,12,50,EUR,C":                 "line 4: the row has 5 cells",
		csvFile + "2026-03-01,,EUR,C":                      "line 4: the row has no amount",
		csvFile + ",5.00,EUR,C":                            `line 4: "" is not a date`,
		csvFile + "2026-03-01,1,EUR,\"C\n2026-03-01,1":     "line 4: extraneous or missing",
		csvFile + "2026-03-01,1,EUR,M\xfcller":             "--encoding",
		"Date,Amount\n2026-03-01,1":                        "line 2: the row has no currency: give --currency",
		"Title\nDate,Money\n2026-03-01,1":                  "line 2: the file is not camt, MT940 or BAI2",
		"Date,Amount,Amount\n2026-03-01,1,2":               "line 1: two columns are headed",
		"Date,Debit,Credit,Ccy\n2026-03-01,1,2,EUR":        "line 2: the row has both",
		"Date,Amount,Way,Ccy\n2026-03-01,1,DR,EUR":         `line 1: no amount has a sign, and the column "Way"`,
		"Date,Amount,D/C,Ccy\n2026-03-01,-1,C,EUR":         "line 2: the amount is negative",
		"Date,Amount,D/C,Ccy\n2026-03-01,1,X,EUR":          "line 2: the direction",
	} {
		assertUnreadable(t, faultOf(text), message)
	}
}
