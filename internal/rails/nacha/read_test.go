package nacha_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/nacha"
)

// returned is the answer to salary, made on the year's first day and settled on the last before it.
const returned = `101 021000021 2313801042801010600A094101ACME                   BANK                           
5220Globex Corporati                    1234567890PPDPAYROLL         2701053651231380100000001
631021000021987654321        0000123456SL0123456789ABCZoë Muller              1231380100000005
799R02021000020000042      23138010CLOSED IN MAY                               231380100000005
822000000200021000020000000000000000001234561234567890                         231380100000001
9000001000001000000020002100002000000000000000000123456                                       
`

func mustRead(t *testing.T, text string) []nacha.Entry {
	t.Helper()
	require.True(t, nacha.Is([]byte(text[:min(len(text), 512)])), text)
	entries, err := nacha.Read(strings.NewReader(text))
	require.NoError(t, err, text)
	return entries
}

func answered(t *testing.T, code, data string) nacha.Entry {
	t.Helper()
	addendum := fmt.Sprintf("%s021000020000042      23138010%-44s", code, data)
	at := strings.Index(returned, "799R02")
	return mustRead(t, returned[:at]+addendum+returned[at+len(addendum):])[0]
}

func TestAReturnHoweverItIsSaved(t *testing.T) {
	t.Parallel()
	want := []nacha.Entry{{
		Kind: nacha.Return, Place: "record 3", Trace: "231380100000005", Amount: usd(123456), Date: time.Date(2027, 12, 31, 0, 0, 0, 0, time.UTC),
		Name: "Zoë Muller", AccountNumber: "987654321", Identification: "SL0123456789ABC", RoutingNumber: "021000021", Savings: true, Text: "CLOSED IN MAY",
		OriginalTrace: "021000020000042", OriginalBank: "23138010", Code: "R02", Reason: "Account Closed",
		Batch: nacha.Batch{
			Number: 1, CompanyName: "Globex Corporati", CompanyID: "1234567890", Class: "PPD", Description: "PAYROLL", Effective: time.Date(2027, 1, 5, 0, 0, 0, 0, time.UTC),
		},
	}}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(returned)
	require.NoError(t, err)
	latin, err := charmap.ISO8859_1.NewEncoder().String(returned)
	require.NoError(t, err)
	for _, text := range []string{
		returned, "\ufeff" + returned, wide, latin, "\r\n" + returned + "\x1a", strings.TrimSpace(returned), strings.Replace(returned, "BANK                           ", "BANK", 1),
		strings.ReplaceAll(returned, "\n", ""), strings.ReplaceAll(returned, "\n", "\r"), strings.ReplaceAll(returned, "\n", "  \r\n"),
	} {
		assert.Equal(t, want, mustRead(t, text))
	}
}

func TestMismatch(t *testing.T) {
	t.Parallel()
	sent := salary().Transfer
	require.NoError(t, mustRead(t, returned)[0].Mismatch(sent))
	for message, change := range map[string]func(*nacha.Entry){
		"answers a debit":       func(e *nacha.Entry) { e.Debit = true },
		"it is for 0.01 USD":    func(e *nacha.Entry) { e.Amount = usd(1) },
		"identification number": func(e *nacha.Entry) { e.Identification = "EMPLOYEE 7" },
		"account number":        func(e *nacha.Entry) { e.AccountNumber = "1" },
		"receiving bank":        func(e *nacha.Entry) { e.OriginalBank = "12104288" },
	} {
		e := mustRead(t, returned)[0]
		change(&e)
		assert.ErrorContains(t, e.Mismatch(sent), message)
	}
}

func TestNoticesOfChange(t *testing.T) {
	t.Parallel()
	const long = "12345678901234567"
	for written, want := range map[string]callback.Change{
		"C01744-5678-99":                  {AccountNumber: "744567899"},
		"C02121042882":                    {RoutingNumber: "121042882"},
		"C02121042883":                    {},
		"C03121042882   " + long:          {RoutingNumber: "121042882", AccountNumber: long},
		"C04Zoe Miller":                   {},
		"C0522":                           {AccountType: "checking"},
		"C06" + long + "   32":            {AccountNumber: long, AccountType: "savings"},
		"C07121042882" + long + "22":      {RoutingNumber: "121042882", AccountNumber: long, AccountType: "checking"},
		"C0712104288255               32": {RoutingNumber: "121042882", AccountNumber: "55", AccountType: "savings"},
	} {
		got := answered(t, "798"+written[:3], written[3:])
		assert.Equal(t, nacha.Change, got.Kind)
		assert.Equal(t, want, got.Change, written)
		assert.Equal(t, written, got.Code+got.Text)
	}
}

func TestDisputesAreDoubts(t *testing.T) {
	t.Parallel()
	for _, code := range []string{"799R61", "799R68", "799R71", "799R77", "798C61"} {
		got := answered(t, code, "")
		assert.Equal(t, nacha.Doubt, got.Kind, code)
		assert.Equal(t, "021000020000042", got.OriginalTrace)
	}
	addendum := strings.SplitAfter(returned, "\n")[3]
	twice := strings.Replace(returned, addendum, addendum+strings.Replace(addendum, "42", "43", 1), 1)
	assert.Equal(t, nacha.Doubt, mustRead(t, twice)[0].Kind)
}

func TestFaults(t *testing.T) {
	t.Parallel()
	lines := strings.SplitAfter(returned, "\n")
	for message, text := range map[string]string{
		"empty":                             "\n",
		"record 3: the entry is cut short":  returned[:250],
		"record 4: the entry before it":     strings.Replace(returned, lines[3], "", 1),
		"record 3: the addendum follows no": strings.Replace(returned, lines[2], "", 1),
		"record 3: the batch has":           strings.Replace(returned, lines[2]+lines[3], "", 1),
		"record 2: the file has":            lines[0] + lines[5],
		"record 2: another file begins":     lines[0] + returned,
		"begins no ACH record":              returned + "hello",
		"more than 200000 records":          strings.Repeat(strings.Replace(lines[2], " 1231", " 0231", 1), bounded.HeldRecords+1),
		"over the limit of 32 MiB":          strings.Repeat(" ", bounded.InboxBytes+1),
	} {
		_, err := nacha.Read(strings.NewReader(text))
		require.ErrorContains(t, err, message)
	}
	for cut := 1; cut < len(returned)-len(lines[5])+55; cut++ {
		_, err := nacha.Read(strings.NewReader(returned[:cut]))
		require.Error(t, err, "a file that is still being written, at %d", cut)
	}
	_, err := nacha.Read(strings.NewReader(lines[1] + lines[2]))
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestOtherFilesAreNotACH(t *testing.T) {
	t.Parallel()
	for _, head := range []string{"", "<?xml", "01,0004,12345,060321,0829,001,80,1,2/", ":20:1", "PK\x03\x04", "101,2027-01-01,5.00"} {
		assert.False(t, nacha.Is([]byte(head)), head)
	}
}

func TestSamples(t *testing.T) {
	t.Parallel()
	samples := map[string][]string{
		"cor-example.ach":                   {"notice of change C01 121042880000001 0.00 USD 2019-08-29 debit=false {{ 1918171614 }}"},
		"ppd-credit.ach":                    {"entry   1000000.00 USD 2019-08-16 debit=false {{  }}"},
		"return-PPD-custom-reason-code.ach": {"return R97 092221172022300 1061.61 USD 2021-07-22 debit=false {{  }}"},
		"return-no-file-header-control.ach": {"return R01 091400600000001 123.54 USD 2000-01-01 debit=true {{  }}"},
		"return-WEB.ach": {
			"return R01 091400600000001 123.54 USD 2018-10-17 debit=true {{  }}", "return R03 091400600000003 45.65 USD 2018-10-17 debit=false {{  }}",
		},
	}
	files, err := os.ReadDir(testenv.Data(t, "nacha"))
	require.NoError(t, err)
	require.Len(t, files, len(samples))
	for name, want := range samples {
		text, err := os.ReadFile(testenv.Data(t, "nacha", name))
		require.NoError(t, err)
		var got []string
		for _, e := range mustRead(t, string(text)) {
			got = append(got, fmt.Sprintf("%s %s %s %s %s debit=%t {%v}", e.Kind, e.Code, e.OriginalTrace, e.Amount, e.Date.Format(time.DateOnly), e.Debit, e.Change))
		}
		assert.Equal(t, want, got, name)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(returned)
	f.Fuzz(func(t *testing.T, text string) {
		if entries, err := nacha.Read(strings.NewReader(text)); err != nil {
			require.Empty(t, entries)
		}
	})
}
