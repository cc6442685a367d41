package nacha_test

import (
	"bytes"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/moov-io/ach"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/nacha"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

// The seed is fixed, so that every run is the same. -rapid.seed=0 picks a random one.
var _ = flag.Set("rapid.seed", "1")

var acme = config.Files{Debtor: config.Debtor{Name: "Acme Payments Incorporated", RoutingNumber: "021000021", AccountNumber: "123456789", ID: "1234567890"}}

func usd(cents int64) money.Amount { return money.Amount{Minor: cents, Currency: "USD"} }

func salary() rail.Item {
	return rail.Item{Trace: 42, Transfer: rail.Transfer{
		Reference: "SL0123456789ABCDEFGHIJKLMNOP", Amount: usd(123456), ExecutionDate: "2027-01-05", Purpose: "SALA", Payer: "Globex Corporation", Memo: "Jänner",
		Beneficiary: rail.Beneficiary{Name: "Zoë Müller", RoutingNumber: "231380104", AccountNumber: "987654321", Savings: true},
	}}
}

func fileOf(items ...rail.Item) rail.File {
	return rail.File{Created: time.Date(2027, 1, 4, 9, 30, 0, 0, time.UTC), OfDay: 1, Blocks: []rail.Block{{Number: 7, Items: items}}}
}

func written(t require.TestingT, c config.Files, f rail.File) string {
	var out strings.Builder
	require.NoError(t, nacha.Write(&out, c, f))
	return out.String()
}

func TestEachFieldIsInItsPlace(t *testing.T) {
	t.Parallel()
	assert.Equal(t, `101 02100002112345678902701040930B094101                       Acme Payments Incorpora        
5220Globex Corporati                    1234567890PPDPAYROLL         270105   1021000020000007
632231380104987654321        0000123456SL0123456789ABCZoe Muller              1021000020000042
705Janner                                                                          00010000042
822000000200231380100000000000000000001234561234567890                         021000020000007
9000001000001000000020023138010000000000000000000123456                                       
`+strings.Repeat(strings.Repeat("9", 94)+"\n", 4), written(t, acme, fileOf(salary())))
}

func TestBatchHeaders(t *testing.T) {
	t.Parallel()
	headerOf := func(change func(*rail.Item)) string {
		item := salary()
		change(&item)
		entries, err := nacha.Read(strings.NewReader(written(t, acme, fileOf(item))))
		require.NoError(t, err)
		return entries[0].Batch.Class + " " + entries[0].Batch.Description + " " + entries[0].Batch.CompanyName
	}
	assert.Equal(t, "CCD PAYMENT Globex Corporati", headerOf(func(i *rail.Item) { i.Purpose = "" }))
	assert.Equal(t, "PPD PENSION Acme Payments In", headerOf(func(i *rail.Item) { i.Purpose, i.Payer = "PENS", "" }))
	assert.Equal(t, "CCD PAYMENT Acme Payments In", headerOf(func(i *rail.Item) { i.Purpose, i.Payer = "SUPP", "000" }))
	other := salary()
	other.Trace, other.Payer = 43, "Initech"
	assert.NotContains(t, written(t, acme, fileOf(salary(), other)), "Globex", "no payee is shown another's payer")
}

func TestWhatWouldBeRepeatedOrCutIsRefused(t *testing.T) {
	t.Parallel()
	for message, change := range map[string]func(*rail.File, *rail.Item){
		"36 ACH file ids":            func(f *rail.File, _ *rail.Item) { f.OfDay = nacha.FilesPerDay },
		"trace numbers are used":     func(_ *rail.File, i *rail.Item) { i.Trace = nacha.MaxTrace + 1 },
		"numbers are used up":        func(f *rail.File, _ *rail.Item) { f.Blocks[0].Number = nacha.MaxTrace + 1 },
		"the name has 24 characters": func(_ *rail.File, i *rail.Item) { i.Beneficiary.Name = strings.Repeat("ß", 12) },
		"have 81 characters":         func(_ *rail.File, i *rail.Item) { i.CreditorReference = strings.Repeat("1", 74) },
		"number has 18 characters":   func(_ *rail.File, i *rail.Item) { i.Beneficiary.AccountNumber = strings.Repeat("1", 18) },
		"only USD":                   func(_ *rail.File, i *rail.Item) { i.Amount.Currency = "EUR" },
		"Amount":                     func(_ *rail.File, i *rail.Item) { i.Amount = usd(100_000_000_00) },
		"add up to": func(f *rail.File, i *rail.Item) {
			for i.Amount = usd(99_999_999_99); len(f.Blocks) < 101; i.Trace++ {
				f.Blocks = append(f.Blocks, rail.Block{Number: i.Trace, Items: []rail.Item{*i}})
			}
		},
	} {
		f := fileOf(salary())
		change(&f, &f.Blocks[0].Items[0])
		var out bytes.Buffer
		require.ErrorContains(t, nacha.Write(&out, acme, f), message)
		assert.Zero(t, out.Len(), message)
	}
}

func TestADaysFilesDiffer(t *testing.T) {
	t.Parallel()
	headers := map[string]bool{}
	for f := fileOf(salary()); f.OfDay <= nacha.FilesPerDay; f.OfDay++ {
		nth := f
		nth.OfDay--
		headers[written(t, acme, nth)[:34]] = true
	}
	assert.Len(t, headers, 36)
}

// fitting draws any text that Start would take for a field of a width.
func fitting(t *rapid.T, width int) string {
	text := []rune(rapid.OneOf(rapid.String(), rapid.StringMatching(`[ -~ßéØЖ北]{0,90}`)).Draw(t, "text"))
	for len(scheme.ASCII.Spell(string(text))) > width {
		text = text[:len(text)-1]
	}
	return string(text)
}

func drawFile(t *rapid.T) (f rail.File, items []rail.Item) {
	f.Created = time.Unix(rapid.Int64Range(1_790_000_000, 3_000_000_000).Draw(t, "created"), 0).UTC()
	f.OfDay = rapid.IntRange(0, nacha.FilesPerDay-1).Draw(t, "ofDay")
	trace := rapid.Int64Range(1, nacha.MaxTrace-30).Draw(t, "trace")
	for range rapid.IntRange(1, 3).Draw(t, "blocks") {
		block, item := rail.Block{Number: trace}, rail.Item{}
		item.ExecutionDate = f.Created.AddDate(0, 0, rapid.IntRange(0, 9).Draw(t, "days")).Format(time.DateOnly)
		item.Purpose, item.Payer = rapid.SampledFrom([]string{"", "SALA", "PENS", "SUPP"}).Draw(t, "purpose"), fitting(t, 140)
		for range rapid.IntRange(1, 10).Draw(t, "items") {
			bank := rapid.StringMatching(`[0-3][1-9]\d{6}`).Draw(t, "bank")
			item.Trace, item.Reference = trace, process.PaymentReference(process.Key{Org: "acme", ID: process.ID(fmt.Sprint(trace))})
			item.Amount, item.Memo = usd(rapid.Int64Range(1, 99_999_999_99).Draw(t, "cents")), fitting(t, 63)
			item.CreditorReference = rapid.SampledFrom([]string{"", "RF18539007547034"}).Draw(t, "reference")
			item.Beneficiary = rail.Beneficiary{
				Name: fitting(t, 20) + " X", RoutingNumber: fmt.Sprint(bank, ach.CalculateCheckDigit(bank)),
				AccountNumber: rapid.StringMatching(`[0-9A-Z]{1,17}`).Draw(t, "account"), Savings: rapid.Bool().Draw(t, "savings"),
			}
			block.Items, trace = append(block.Items, item), trace+1
		}
		f.Blocks, items = append(f.Blocks, block), append(items, block.Items...)
	}
	return f, items
}

func TestEveryFileValidatesAndReadsBackTheSame(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		c := acme
		c.Debtor.Name, c.Debtor.ID = "A"+fitting(t, 139), rapid.StringMatching(`[0-9A-Z]{8,9}[1-9]`).Draw(t, "id")
		f, items := drawFile(t)
		text := written(t, c, f)
		require.Regexp(t, `^(([ -~]{94}\n){10})+$`, text)
		file, err := ach.NewReader(strings.NewReader(text)).Read()
		require.NoError(t, err)
		require.NoError(t, file.Validate())

		require.True(t, nacha.Is([]byte(text[:512])))
		entries, err := nacha.Read(strings.NewReader(text))
		require.NoError(t, err)
		require.Len(t, entries, len(items))
		for i, item := range items {
			got, to := entries[i], item.Beneficiary
			assert.Equal(t, nacha.Entry{
				Kind: nacha.Ordinary, Trace: nacha.TraceNumber("021000021", item.Trace), Amount: item.Amount, Date: f.Created.Truncate(24 * time.Hour),
				Name: scheme.ASCII.Spell(to.Name), AccountNumber: to.AccountNumber, RoutingNumber: to.RoutingNumber, Savings: to.Savings,
				Identification: string(item.Reference[:15]), Text: scheme.ASCII.Spell(item.CreditorReference + " " + item.Memo), Place: got.Place, Batch: got.Batch,
			}, got)
			assert.Equal(t, []string{item.ExecutionDate, c.Debtor.ID}, []string{got.Batch.Effective.Format(time.DateOnly), got.Batch.CompanyID})
		}
	})
}
