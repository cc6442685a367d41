package statement_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// samples were counted and summed apart from this package, with Python's ElementTree, re and Decimal.
// Sums are in minor units.
var samples = []struct {
	file              string
	statements, lines int
	debits, credits   int64
}{
	{"bai2/sample1.txt", 2, 17, 320000, 320000},
	{"bai2/sample3.txt", 15, 26, 59418, 39713},
	{"bai2/sample4-continuations-newline-delimited.txt", 5, 17, 31349055, 600731},
	{"camt053/dvbern_Business_Sample_camt.053.001.04.xml", 1, 3, 20000000, 13567850},
	{"camt053/dvbern_camt.053_P_CH0309000000250090342_380000000_0_2016053100163801.xml", 1, 13, 127295, 181056},
	{"camt053/genkgo_camt053.v2.all-balance-types.xml", 1, 1, 0, 885},
	{"camt053/genkgo_camt053.v2.five.decimals.xml", 1, 1, 0, 885},
	{"camt053/genkgo_camt053.v2.minimal.ultimate.xml", 1, 1, 0, 885},
	{"camt053/genkgo_camt053.v2.minimal.xml", 1, 1, 0, 885},
	{"camt053/genkgo_camt053.v2.multi.statement.xml", 2, 2, 700, 885},
	{"camt053/genkgo_camt053.v2.with-account-name.xml", 1, 1, 0, 885},
	{"camt053/genkgo_camt053.v2.with-party-ids.xml", 1, 1, 0, 885},
	{"camt053/genkgo_camt053.v4.xml", 1, 1, 0, 885},
	{"camt053/genkgo_camt053.v8.xml", 1, 1, 0, 885},
	{"camt053/genkgo_camt53.only-Dt-with-DtTm.xml", 1, 0, 0, 0},
	{"camt053/iso20022js_goldman_sachs_camt_053_us_v2_sample.xml", 1, 15, 6906, 10000},
	{"camt053/iso20022js_ing_example_camt.xml", 1, 9, 38500, 99000},
	{"camt053/moov_statement_1.xml", 1, 4, 276808, 0},
	{"camt053/viafintech_valid_example_v4.xml", 1, 13, 127295, 181056},
	{"camt053/viafintech_valid_example_v8.xml", 1, 3, 2097, 56325},
	{"camt053/viafintech_valid_example_with_batch.xml", 1, 3, 475374, 768800},
	{"camt053/viafintech_valid_example_with_datetime.xml", 1, 1, 0, 19586},
	{"camt053/viafintech_valid_example_with_debit.xml", 1, 4, 1100, 100},
	{"camt053/viafintech_valid_example_with_instdamt.xml", 1, 1, 0, 450000},
	{"camt053/viafintech_valid_example_with_other_id.xml", 1, 0, 0, 0},
	{"camt054/dvbern_camt_054_Beispiel_SammelbuchungEs.xml", 1, 1, 0, 11300},
	{"camt054/genkgo_camt054.v2.with-account-name.xml", 1, 1, 20000000, 0},
	{"camt054/genkgo_camt054.v2.xml", 1, 1, 20000000, 0},
	{"camt054/genkgo_camt054.v4.xml", 1, 1, 20000000, 0},
	{"camt054/genkgo_camt054.v8-with-UETR.xml", 1, 1, 20000000, 0},
	{"camt054/genkgo_camt054.v8-with-financial-institution.xml", 1, 1, 20000000, 0},
	{"camt054/genkgo_camt054.v8.xml", 1, 1, 20000000, 0},
	{"camt054/moov_200519_camt054-returns_p_ch2909000000250094239_1109800798_0_2019052023472022.xml", 1, 1, 0, 40000},
	{"camt054/moov_camt054-returns_p_ch5109000000250092291_1110097606_0_2020112500512470.xml", 1, 1, 0, 50000},
	{"camt054/viafintech_valid_example.xml", 1, 4, 2153, 8056},
	{"mt940/ASNB_mt940.txt", 31, 8, 277196, 282890},
	{"mt940/ASNB_mt940_with_spaces_for_entry_date.txt", 31, 8, 277196, 282890},
	{"mt940/betterplace_sepa_mt9401.sta", 26, 97, 1445761084, 518847494},
	{"mt940/betterplace_sepa_snippet.sta", 2, 11, 357406911, 143074572},
	{"mt940/betterplace_with_binary_character.sta", 2, 4, 19328205, 1421530},
	{"mt940/jejik_abnamro.sta", 2, 10, 34593, 0},
	{"mt940/jejik_generic.sta", 2, 2, 2000, 0},
	{"mt940/jejik_ing.sta", 1, 7, 5027, 468},
	{"mt940/jejik_rabobank.sta", 4, 5, 158909, 0},
	{"mt940/mBank_mt942.sta", 1, 3, 0, 3},
	{"mt940/mBank_with_newline_in_tnr.sta", 1, 2, 0, 8900},
	{"mt940/self-provided_details_60-63.sta", 1, 1, 23315, 0},
	{"mt940/self-provided_february_30.sta", 1, 1, 600, 0},
	{"mt940/self-provided_long_statement_number.sta", 1, 0, 0, 0},
	{"mt940/self-provided_overly_long_details.sta", 1, 1, 23315, 0},
	{"mt940/self-provided_raiffeisen-cmi.sta", 1, 7, 307885050, 206663700},
	{"mt940/self-provided_raphaelm.sta", 3, 9, 5000000, 14500000},
	{"mt940/self-provided_transaction_details_wrapped.sta", 1, 1, 600, 0},
	{"mt940/self-provided_wrapped_timestamp.sta", 1, 1, 600, 0},
}

var brokenSamples = map[string]string{
	"camt053/genkgo_camt053.v2.wrong.xml":       "line 3: <BkToCstmrStmt> holds no statement",
	"mt940/betterplace_sepa_snippet_broken.sta": "line 6: :25: names a second account",
	"mt940/self-provided_gv_codes.sta":          "line 1: the statement that begins here has no closing balance",
	"mt940/self-provided_multiline.sta":         "line 38: :61: is an entry after the closing balance",
}

func readSample(t *testing.T, file string) (*collector, error) {
	t.Helper()
	path, got := testenv.Data(t, file), &collector{}
	return got, statement.Read(func() (io.ReadCloser, error) { return os.Open(path) }, statement.Options{}, got)
}

func TestSamplesHaveTheirLinesAndSums(t *testing.T) {
	t.Parallel()
	for _, want := range samples {
		t.Run(want.file, func(t *testing.T) {
			got, err := readSample(t, want.file)
			require.NoError(t, err)
			var debits, credits int64
			for _, line := range got.lines {
				debits, credits = debits-min(line.Amount.Minor, 0), credits+max(line.Amount.Minor, 0)
			}
			assert.Len(t, got.statements, want.statements)
			assert.Len(t, got.lines, want.lines)
			assert.Equal(t, want.debits, debits)
			assert.Equal(t, want.credits, credits)
		})
	}
}

func TestBrokenSamplesNameThePlace(t *testing.T) {
	t.Parallel()
	for file, message := range brokenSamples {
		_, err := readSample(t, file)
		assertUnreadable(t, err, message)
	}
}

func TestNoSampleIsLeftOut(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(filepath.Join(testenv.Data(t), "*mt*", "*"))
	require.NoError(t, err)
	american, err := filepath.Glob(testenv.Data(t, "bai2") + "/*")
	require.NoError(t, err)
	assert.Len(t, append(files, american...), len(samples)+len(brokenSamples))
}
