package sheet_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/sluice-gateway/sluice/internal/batch/sheet"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

const (
	iban = "DE89370400440532013000"
	head = "name,iban,amount\n"
)

func opener(content string) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil }
}

func rowsOf(ctx context.Context, content string) (rows []sheet.Row, err error) {
	err = sheet.Read(ctx, opener(content), "EUR", func(row sheet.Row) error {
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

// csv puts an IBAN for each @.
func csv(text string) string { return strings.ReplaceAll(text, "@", iban) }

// read gives each row in short, with its problem after a "!".
func read(t *testing.T, content string) string {
	t.Helper()
	rows, err := rowsOf(t.Context(), content)
	require.NoError(t, err, "%.200q", content)
	var short []string
	for _, row := range rows {
		p, b := row.Payment, row.Payment.GetBeneficiary()
		text := table.OneLine(fmt.Sprint(row.Number), row.ID, b.GetName(), strings.ReplaceAll(b.GetIban(), iban, "@"), b.GetRoutingNumber(),
			b.GetSortCode(), b.GetAccountNumber(), b.GetAccount(), p.GetAmount().GetValue(), p.GetMemo())
		short = append(short, strings.TrimSuffix(text+" !"+row.Problem, " !"))
	}
	return strings.Join(short, "|")
}

func requireFault(t *testing.T, content, cause string) {
	t.Helper()
	_, err := rowsOf(t.Context(), content)
	require.ErrorAs(t, err, &sheet.Fault{}, cause)
	assert.ErrorContains(t, err, cause)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(csv("Payee\tIBAN\tNet Pay\r\nZoë\t@\t1,250.00\r\n"))
	require.NoError(t, err)
	assert.Equal(t, "2 Zoë @ 1250.00", read(t, wide))
	for file, want := range map[string]string{
		"\uFEFFID,NAME,IBAN,AMOUNT,MEMO\ra,Ann,@,5,Jan\r":                                      "2 a Ann @ 5.00 Jan",
		"sep=;\nLohn\n\nEmpf\xe4nger;IBAN;Betrag in \x80\nJ\xf6rg;@;1.250,-\n;;\nSumme;;1.250": "4 Jörg @ 1250.00",
		"Name;Vorname;IBAN;Brutto;Netto;Verwendungszweck\nRot;Eva;@;9,00;7,50 €;Lohn":          "2 Eva Rot @ 7.50 Lohn",
		"Nombre;Apellidos;Cuenta;Importe\nAna;Gil Paz;@;1 250,5":                               "2 Ana Gil Paz @ 1250.50",
		"first_name,last_name,ABA,Account #,Salary,Net pay\nAl,Bo,021000021,'007,9,8":          "2 Al Bo 021000021 007 8.00",
		"name,sort code,account,amount\nAl,08-99-99,\"=\"\"06374958\"\"\",5\nReserve,,save,6":  "2 Al 08-99-99 06374958 5.00|3 Reserve save 6.00",
		"name,iban,amount,memo\nA,@,1,\"x\ny\"\n\nB,@,2\nname,iban,amount,memo\nC,@,3,z":       "2 A @ 1.00 x y|4 B @ 2.00|6 C @ 3.00 z",
		"name,iban,amount,purpose\nA,@,1,January pay\nB,@,1,SALA":                              "2 A @ 1.00 January pay|3 B @ 1.00",
		head + "A,@,1,\nB,@,2,\n\nEnd of report\nPrepared by: Kim":                             "2 A @ 1.00|3 B @ 2.00",
		head + "A,@,5\nB,@,\"1,250\"\nC,@,7.50":                                                "2 A @ 5.00|3 B @ 1250.00|4 C @ 7.50",
		head + "Total Energies,@,1\nSumme GmbH,@,1\nSubtotal,,2\nC,@,4\nSales total,1,4\n,,6":  "2 Total Energies @ 1.00|3 Summe GmbH @ 1.00|5 C @ 4.00",
		head + "Total,,3\nA,@,1\nB,@,2":                                                        "3 A @ 1.00|4 B @ 2.00",
	} {
		assert.Equal(t, want, read(t, csv(file)), file)
	}
}

func TestEveryFieldHasItsAPIName(t *testing.T) {
	t.Parallel()
	rows, err := rowsOf(t.Context(), "beneficiary.name,beneficiary.routingNumber,account_number,accountType,bic,address.street,address.building,"+
		"beneficiary.address.postalCode,address.town,region,country,amount.value,amount.currency,purpose,creditorReference,scheme,Bank name\n"+
		"Al,021000021,12,Savings,CHASUS33,Elm St,4,10001,Troy,NY,US,5,eur,SALA,RF18539007547034,wire,Chase")
	require.NoError(t, err)
	p, b := rows[0].Payment, rows[0].Payment.GetBeneficiary()
	at := b.GetAddress()
	assert.Equal(t, "Al|021000021|12|ACCOUNT_TYPE_SAVINGS|CHASUS33|Elm St|4|10001|Troy|NY|US|EUR|SALA|RF18539007547034|SCHEME_WIRE|", strings.Join([]string{
		b.GetName(), b.GetRoutingNumber(), b.GetAccountNumber(), b.GetAccountType().String(), b.GetBic(), at.GetStreet(), at.GetBuilding(),
		at.GetPostalCode(), at.GetTown(), at.GetRegion(), at.GetCountry(), p.GetAmount().GetCurrency(), p.GetPurpose(), p.GetCreditorReference(),
		p.GetScheme().String(), rows[0].Problem,
	}, "|"))
}

func TestBadRows(t *testing.T) {
	t.Parallel()
	const us, uk = "name,routing,account,amount\n", "name,sort code,account number,amount\n"
	for file, problem := range map[string]string{
		head + "A,@,\"1,250\"":                     `2 A @ !column "amount": "1,250" is ambiguous`,
		head + "A,@,1.250\nB,@,1.50\nC,@,\"1,50\"": "is ambiguous",
		head + "A,@,1.250\nB,@,1.50":               "too many decimals",
		head + "A,@,1234.567":                      "does not round",
		head + "A,@,(5.00)\nTotal,,-5":             "not greater than zero",
		head + "A,@,0":                             "not greater than zero",
		head + "A,@,$5":                            "is not in EUR",
		head + "A,@,40 h":                          "not an amount",
		head + "A,@\nTotal,,9":                     "there is no amount",
		head + "A,@,5\nBea":                        "3 Bea !",
		head + "A,@,5\n\nB;@;5":                    "there is no amount",
		head + "A,@,1,250.00":                      "cut in two",
		"name,iban,amount,memo\nA,@,125,50":        "cut in two",
		"iban,name,gross,net,memo\n@,Lee,Al,9.00,8.00,\n@,C,9,8,": "!the row has 6 cells under 5 headings",
		head + "A,@,5\nTotal,@,5":                                 "the total of the rows above",
		head + "Zoë Müller,@,5\nJ\xf6rg,@,5":                      "bytes that are not text",
		us + "A,021000021,1.23457E+11,5":                          "digits may be lost",
		us + "A,21000021,123,5":                                   `column "routing": "21000021" has 8 digits`,
		uk + "A,089999,6374958,5":                                 "leading zeros",
		uk + "A,89999,66374958,5":                                 "leading zeros",
		"name,iban,account,amount\nA,@,eur,5":                     "a second account",
		"name,iban,amount,currency\nA,@,5,USD":                    `"USD" is not EUR`,
		"name,iban,amount,scheme\nA,@,5,cash":                     `"cash" is not sepa`,
		"name,iban,amount,On hold\nA,@,5,no\nB,@,5,yes":           "5.00|3 B @ 5.00 !",
		"name,iban,amount,status\nA,@,5,active\nB,@,5,Paid":       "5.00|3 B @ 5.00 !",
	} {
		assert.Contains(t, read(t, csv(file)), problem, file)
	}
}

func TestFaults(t *testing.T) {
	t.Parallel()
	for file, cause := range map[string]string{
		" \n":                              "empty",
		head:                               "no payments",
		"A,@,5":                            "no row has headings",
		"name,iban\nA,@":                   "no column is headed as an amount",
		"name,amount\nA,5":                 "a bank account",
		"name,iban,gross\nA,@,5":           "before deductions",
		"name,iban,amount,net\nA,@,5,4":    `either "amount" or "net"`,
		"name,iban,salary,bonus\nA,@,5,4":  `beside "bonus"`,
		"name,iban,net,vat,gross\nA,@,5":   `beside "vat"`,
		"name,iban,IBAN,amount\nA,@,@,5":   "the same thing",
		"name,iban,new iban,amount":        "may replace another",
		"name,iban,amount (cents)\nA,@,5":  "plain amounts in EUR",
		"name,iban,amount ($)\nA,@,5":      "plain amounts in EUR",
		"name,iban,amount_usd\nA,@,5":      "plain amounts in EUR",
		"Currency: USD\n" + head + "A,@,5": "the title says",
		"A,@,5\n" + head + "B,@,5":         "above the headings",
		"iban,amount,Pay date\n@,5,28 Jan": "give that day when you start the batch",
		head + "A,@,5\nB,@,5\nTotal,,11":   "row 4 gives a total of 11.00 EUR, but the rows add up to 10.00 EUR",
		head + "Total,,11\nA,@,5":          "row 2 gives a total",
		head + "A,@,5\niban,name,net":      "other headings",
		head + "\n\"A,@,5\nB,@,5":          "row 3: ",
		"%PDF-1.7":                         "PDF",
		"\xd0\xcf\x11\xe0\xa1\xb1":         ".xls",
		"<html><table>":                    "HTML",
		"PK\x03\x04cut":                    "cannot be unpacked",
	} {
		requireFault(t, csv(file), cause)
	}
	requireFault(t, head+strings.Repeat("x", 2<<20), "longer than 1 MiB")
}

func TestTheLimitOfRows(t *testing.T) {
	t.Parallel()
	count := 0
	err := sheet.Read(t.Context(), opener("account,amount\n"+strings.Repeat("a12,1\n", sheet.MaxRows+1)), "EUR", func(sheet.Row) error { count++; return nil })
	require.ErrorContains(t, err, "more than 1000000 payments")
	assert.Equal(t, sheet.MaxRows, count)
}

func TestOthersErrorsAreNoFaults(t *testing.T) {
	t.Parallel()
	failure := errors.New("the database is away")
	accept := func(sheet.Row) error { return nil }
	for _, content := range []string{csv(head + "A,@,5"), workbook(t, nil, headings, []any{"A", iban, 5})} {
		assert.Same(t, failure, sheet.Read(t.Context(), opener(content), "EUR", func(sheet.Row) error { return failure }))
		// Each pass in turn breaks off, until there is none left to break.
		for broken, err := 1, failure; err != nil; broken++ {
			opened := 0
			err = sheet.Read(t.Context(), func() (io.ReadCloser, error) {
				if opened++; opened == broken {
					return io.NopCloser(io.MultiReader(strings.NewReader(content[:3]), iotest.ErrReader(failure))), nil
				}
				return opener(content)()
			}, "EUR", accept)
			if opened >= broken {
				require.Same(t, failure, err)
			} else {
				require.NoError(t, err)
			}
		}
		ctx, cancel := context.WithCancel(t.Context())
		require.ErrorIs(t, sheet.Read(ctx, opener(content), "EUR", func(sheet.Row) error { cancel(); return nil }), context.Canceled)
	}
}
