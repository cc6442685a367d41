package table_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

func TestTypedAmount(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]string{
		"1,250.00": "1250.00 EUR", "1.250,00": "1250.00 EUR", " 125,50 ": "125.50 EUR", "€ 1 250": "1250.00 EUR", "1'250.-": "1250.00 CHF",
		"$1,250,000": "1250000.00 USD", "-.5": "-0.50 EUR", "¥1,250": "1250 JPY", "1.250": "1.250 KWD",
		"1 250,00": "1250.00 EUR", "1\u202f250,00": "1250.00 EUR", "1'250.00": "1250.00 CHF",
	} {
		amount, err := table.TypedAmount(typed, money.Currency(want[len(want)-3:]))
		require.NoError(t, err, typed)
		assert.Equal(t, want, amount.String())
	}
	for typed, cause := range map[string]string{
		"1,250": "may mean 1250.00 or 1.25,", "1.000": "may mean 1000.00 or 1.00,", "12.345": "may mean 12345.00 or 12.345,",
		"0.125": "too many decimals", "1,25,0": "not an amount", "": "not an amount",
		"1e3": "not an amount", "5k": "not an amount", "$5": "not in EUR", "5 GBP": "not in EUR",
	} {
		_, err := table.TypedAmount(typed, "EUR")
		assert.ErrorContains(t, err, cause, typed)
	}
}
