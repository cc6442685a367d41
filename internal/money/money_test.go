package money_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"flag"
	"math/big"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/money"
)

// TestMain fixes the seed, so that every run is the same. -rapid.seed=0 picks a random one.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	m.Run()
}

func TestParseReadsExactMinorUnits(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		currency money.Currency
		typed    string
		minor    int64
		shown    string
	}{
		{"EUR", "125.50", 12550, "125.50"},
		{"EUR", "125.5", 12550, "125.50"},
		{"EUR", " 0125 ", 12500, "125.00"},
		{"EUR", "0.01", 1, "0.01"},
		{"EUR", "9999999999999999.99", money.MaxMinor, "9999999999999999.99"},
		{"JPY", "100", 100, "100"},
		{"KWD", "1.5", 1500, "1.500"},
	} {
		amount, err := c.currency.Parse(c.typed)
		require.NoError(t, err, c.typed)
		assert.Equal(t, money.Amount{Minor: c.minor, Currency: c.currency}, amount)
		assert.Equal(t, c.shown+" "+string(c.currency), amount.String())
	}
}

func TestParseRefusesAndSaysWhy(t *testing.T) {
	t.Parallel()
	for why, values := range map[string][]string{
		"is required":         {"", " "},
		"greater than zero":   {"0", "0.00", "-0", "-1"},
		"too many decimals":   {"1.005", "1.500"},
		"too large":           {"10000000000000000", "92233720368547758.08", strings.Repeat("9", 100)},
		"not a plain decimal": {"1,50", "1 000", "1e3", ".5", "5.", "+5", "0x10", "NaN", "١٢٣", "1\n2"},
	} {
		for _, value := range values {
			_, err := money.Currency("EUR").Parse(value)
			require.ErrorContains(t, err, why, "%q", value)
		}
	}
}

func TestParseCurrencyTakesOnlyCodesInUse(t *testing.T) {
	t.Parallel()
	currency, err := money.ParseCurrency(" eur ")
	require.NoError(t, err)
	assert.Equal(t, money.Currency("EUR"), currency)
	for _, code := range []string{"", "EURO", "€", "BTC", "DEM", "XXX", "XAU"} {
		_, err := money.ParseCurrency(code)
		require.Error(t, err, code)
	}
}

func TestEveryCurrentCurrencyHasItsISO4217Decimals(t *testing.T) {
	t.Parallel()
	content, err := os.ReadFile(testenv.Data(t, "iso4217", "codes-all.csv"))
	require.NoError(t, err)
	rows, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	require.NoError(t, err)
	want, got := map[string]int{}, map[string]int{}
	for _, row := range rows {
		code, minorUnit, withdrawn := row[2], row[4], row[5]
		decimals, err := strconv.Atoi(minorUnit)
		if err != nil || withdrawn != "" {
			continue
		}
		want[code] = decimals
		if currency, err := money.ParseCurrency(code); err == nil {
			got[code] = currency.Decimals()
		}
	}
	require.Greater(t, len(want), 150)
	assert.Equal(t, want, got)
}

func TestAnAmountSurvivesEveryForm(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		amount := money.Amount{
			Minor:    rapid.Int64Range(-money.MaxMinor, money.MaxMinor).Draw(t, "minor"),
			Currency: rapid.SampledFrom(money.Currencies()).Draw(t, "currency"),
		}
		parsed, err := amount.Currency.ParseSigned(amount.Value())
		require.NoError(t, err)
		assert.Equal(t, amount, parsed)
		assert.Equal(t, amount, money.Of(amount.Proto()))

		encoded, err := json.Marshal(amount)
		require.NoError(t, err)
		var decoded money.Amount
		require.NoError(t, json.Unmarshal(encoded, &decoded))
		assert.Equal(t, amount, decoded)
	})
}

func TestParseNeverRounds(t *testing.T) {
	t.Parallel()
	decimals := rapid.StringMatching(`-?[0-9]{1,21}(\.[0-9]{1,6})?`)
	rapid.Check(t, func(t *rapid.T) {
		currency := rapid.SampledFrom([]money.Currency{"JPY", "EUR", "KWD", "CLF"}).Draw(t, "currency")
		value := decimals.Draw(t, "value")
		_, fraction, _ := strings.Cut(value, ".")
		exact, ok := new(big.Rat).SetString(value + "e" + strconv.Itoa(currency.Decimals()))
		require.True(t, ok)

		amount, err := currency.ParseSigned(value)
		if len(fraction) > currency.Decimals() || exact.Num().CmpAbs(big.NewInt(money.MaxMinor)) > 0 {
			require.Error(t, err)
			return
		}
		require.NoError(t, err)
		assert.Equal(t, exact.RatString(), strconv.FormatInt(amount.Minor, 10))
	})
}

func TestJSONNeverPassesThroughAFloat(t *testing.T) {
	t.Parallel()
	var amount money.Amount
	require.NoError(t, json.Unmarshal([]byte(`{"value": 9007199254740993.01, "currency": "usd"}`), &amount))
	assert.Equal(t, "9007199254740993.01 USD", amount.String())
	for _, bad := range []string{
		`{"value": 1e2, "currency": "USD"}`, `{"value": "1.001", "currency": "USD"}`, `{"value": "1"}`, `{"currency": "USD"}`, `"1 USD"`,
	} {
		require.Error(t, json.Unmarshal([]byte(bad), new(money.Amount)), bad)
	}
}

func TestNoAmountIsNull(t *testing.T) {
	t.Parallel()
	encoded, err := json.Marshal(money.Amount{})
	require.NoError(t, err)
	assert.Equal(t, "null", string(encoded))
	var decoded money.Amount
	require.NoError(t, json.Unmarshal(encoded, &decoded))
	assert.Zero(t, decoded)
	assert.Zero(t, money.Of(nil))
}

func TestOfPanicsRatherThanRounds(t *testing.T) {
	t.Parallel()
	assert.Panics(t, func() { money.Of(&pb.Money{Value: "1.5", Currency: "JPY"}) })
}
