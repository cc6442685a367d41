package statement_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

const baiFile = `01,021000021,ACME,270105,0300,7,,,2/
02,ACME,021000021,1,270104,2400,,2/
03,123456789,,010,+10000,,,100,5700,2,D,2,0,5000,1,700,400/
88,1500,2,S,1500,0,0,015,14200,,/
16,455,1000,V,270105,,B1,0000000000,ACME PAYROLL BATCH 0000012/
16,698,500,0,B2,,FEES/
16,195,5000,S,1,2,4997,B3,INV/7,WIRE, FOR RENT/
88,DBNM: Jo Bloggs
16,257,700,Z,B4/
88,021000020000009,RETURN R02/
16,890,,,,,NOTHING MOVED/
49,38600,10/
03,987,JPY,015,-3,,/
16,975,3,,,,/
49,0,3/
98,38600,2,15/
99,38600,1,17/
`

func baiOf(group, entries string) string {
	return "01,A,B,270105,0300,7,,,2/\n02,B,A," + group + "/\n03,1,,/\n" + entries + "\n49,5,3/\n98,5,1,5/\n99,5,1,7/\n"
}

const baiGroup = "1,270104,,CAD,"

func TestBAI2Entries(t *testing.T) {
	t.Parallel()
	got := mustRead(t, baiFile, statement.Options{})
	assert.Equal(t, []string{
		"2027-01-04 -10.00 USD", "2027-01-04 -5.00 USD", "2027-01-04 50.00 USD INV/7", "2027-01-04 7.00 USD 021000020000009", "2027-01-04 -3 JPY",
	}, got.summary())
	day := time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)
	assert.Equal(t, statement.Statement{
		ID: "2027-01-04", Account: "123456789", Currency: "USD", Message: "BAI2", From: day, To: day.Add(24*time.Hour - time.Second), Created: day.Add(27 * time.Hour),
		Opening: &money.Amount{Minor: 10000, Currency: "USD"}, Closing: &money.Amount{Minor: 14200, Currency: "USD"},
	}, got.statements[0])
	assert.Empty(t, got.statements[1].Discrepancy)
	assert.Equal(t, "12", got.lines[0].Batch)
	assert.True(t, got.lines[1].Fee)
	assert.Equal(t, &statement.Credit{Sender: statement.Party{Role: "debtor", Name: "Jo Bloggs"}, Remittance: "WIRE, FOR RENT DBNM: Jo Bloggs"}, got.lines[2].Credit)
	back := got.lines[3]
	assert.True(t, back.Reversal)
	assert.Equal(t, []string{"line 9", "B4", "021000020000009", "R02"}, []string{back.Place, back.EntryReference, back.Trace, back.ReturnCode})
}

func TestBAI2WithoutLineEnds(t *testing.T) {
	t.Parallel()
	want := mustRead(t, baiFile, statement.Options{}).summary()
	closed := strings.Replace(baiFile, "Bloggs", "Bloggs/", 1)
	var padded strings.Builder
	for line := range strings.Lines(strings.Replace(baiFile, ",7,,,2/", ",7,80,,2/", 1)) {
		fmt.Fprintf(&padded, "%-80s", strings.TrimSpace(line))
	}
	for _, text := range []string{strings.ReplaceAll(closed, "\n", ""), strings.ReplaceAll(closed, "\n", "  "), padded.String()} {
		assert.Equal(t, want, mustRead(t, text, statement.Options{}).summary(), text)
	}
	long := strings.ReplaceAll(baiOf(baiGroup, strings.Repeat("16,195,0,,,,"+strings.Repeat("x", 500)+"/", 3000)+"16,195,5/"), "\n", "")
	assert.Len(t, mustRead(t, long, statement.Options{}).lines, 3001, "the limit is on a record, and not on a line")
}

func TestASendersTextMakesNoBAI2Entry(t *testing.T) {
	t.Parallel()
	text := baiOf(baiGroup, "16,195,5,,,,hello/ 16,195,900000,,,,\n88,again/16,195,900000,,,,/")
	assert.Equal(t, []string{"2027-01-04 0.05 CAD"}, mustRead(t, text, statement.Options{}).summary())
	assertUnreadable(t, faultOf(strings.Replace(text, "/\n", "/", 1)), "the control total is 5, and the amounts before it make 1800005")
}

func TestBAI2Groups(t *testing.T) {
	t.Parallel()
	for group, want := range map[string][2]bool{
		"1,270104,,,4": {false, false}, "3,270104": {false, false}, "1,270104,,,3": {true, false}, "2,270104": {true, true}, "4,270104": {true, true},
	} {
		got := mustRead(t, baiOf(group, "16,195,5/"), statement.Options{})
		assert.Equal(t, want, [2]bool{got.statements[0].Partial, got.lines[0].Pending}, group)
	}
}

func TestAWrongBAI2TotalIsToldOf(t *testing.T) {
	t.Parallel()
	for trailer, line := range map[string]string{"49": "line 5", "98": "line 6", "99": "line 7"} {
		got := mustRead(t, strings.Replace(baiOf(baiGroup, "16,195,5/"), trailer+",5", trailer+",6", 1), statement.Options{})
		assert.Equal(t, line+": the control total is 6, and the amounts before it make 5", got.statements[0].Discrepancy)
	}
}

func TestBAI2Faults(t *testing.T) {
	t.Parallel()
	for text, message := range map[string]string{
		strings.Split(baiFile, "98,38600")[0]:                        "line 15: the file ends without its trailer",
		strings.Replace(baiFile, "49,38600,10/\n", "", 1):            "line 12: record 03 stands where record 16 or 49 must",
		baiOf("1,270230", ""):                                        `line 2: record 02: "270230" is not a date`,
		baiOf("1,270104,,EURO", ""):                                  "not an ISO 4217 currency",
		baiOf(baiGroup, "16,195,5.00/"):                              `line 4: record 16: the amount "5.00"`,
		baiOf(baiGroup, "16,195,-5/"):                                "the amount is negative",
		baiOf(baiGroup, "16,015,5/"):                                 "neither a credit's nor a debit's",
		baiOf(baiGroup, "16,195,5,X/"):                               `the funds type "X"`,
		baiOf(baiGroup, "16,195,5/\n17,195,5/"):                      "line 5: \"17,195,5/\" begins no BAI2 record",
		baiOf(baiGroup, "16,195,5,,,"+strings.Repeat("x", 2<<20)):    "longer than 1 MiB",
		baiOf(baiGroup, "16,195,5"+strings.Repeat("\n88,", 400_000)): "longer than 1 MiB",
	} {
		assertUnreadable(t, faultOf(text), message)
	}
}

func TestBAI2SamplesAgreeWithThemselves(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]int{"sample1.txt": 0, "sample3.txt": 0, "sample4-continuations-newline-delimited.txt": 3} {
		got, err := readSample(t, "bai2/"+file)
		require.NoError(t, err)
		wrong := 0
		for _, s := range got.statements {
			if s.Discrepancy != "" {
				wrong++
			}
		}
		assert.Equal(t, want, wrong, file)
	}
}

func FuzzBAI2(f *testing.F) { fuzz(f, baiFile) }
