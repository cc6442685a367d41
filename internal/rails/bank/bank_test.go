package bank_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/rails/bank"
)

func read(t *testing.T, file string) []byte {
	t.Helper()
	content, err := os.ReadFile(testenv.Data(t, "iban", file))
	require.NoError(t, err)
	return content
}

func ibans(t *testing.T, file string) (all []string) {
	t.Helper()
	for line := range strings.Lines(string(read(t, file))) {
		iban, _, _ := strings.Cut(strings.TrimSpace(line), "\t")
		all = append(all, iban)
	}
	require.NotEmpty(t, all)
	return all
}

func TestEveryPublishedValidIBANIsAccepted(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"schwifty_valid.tsv", "jacoelho_valid.txt", "schwifty_experimental.tsv"} {
		for _, typed := range ibans(t, file) {
			iban, err := bank.ParseIBAN(typed)
			assert.Equal(t, strings.ReplaceAll(typed, " ", ""), iban, "%s: %v", file, err)
		}
	}
}

func TestEveryPublishedInvalidIBANIsRefused(t *testing.T) {
	t.Parallel()
	for _, typed := range ibans(t, "schwifty_invalid.tsv") {
		_, err := bank.ParseIBAN(typed)
		require.Error(t, err, typed)
	}
}

func TestLayoutsAgreeWithTheRegistry(t *testing.T) {
	t.Parallel()
	var registry map[string]struct {
		Spec string `json:"iban_spec"`
	}
	require.NoError(t, json.Unmarshal(read(t, "schwifty_registry.json"), &registry))
	require.NotEmpty(t, registry)
	runs := regexp.MustCompile(`(\d+)!?([nac])`)
	for territory, entry := range registry {
		var want strings.Builder
		for _, run := range runs.FindAllStringSubmatch(entry.Spec, -1) {
			length, err := strconv.Atoi(run[1])
			require.NoError(t, err)
			want.WriteString(strings.Repeat(run[2], length))
		}
		// A territory's IBANs begin with the code of its country: Jersey's with GB.
		assert.Equal(t, want.String(), bank.Layouts[entry.Spec[:2]], territory)
	}
}

func TestWhatPeopleTypeIsNormalised(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		parse       func(string) (string, error)
		typed, want string
	}{
		{bank.ParseIBAN, "de89 3704 0044 0532 0130 00", "DE89370400440532013000"},
		{bank.ParseIBAN, "IBAN DE89-3704-0044-0532-0130-00\n", "DE89370400440532013000"},
		{bank.ParseIBAN, "DE89\u00a0370400440532013000", "DE89370400440532013000"},
		{bank.ParseRoutingNumber, "0210-0002-1", "021000021"},
		{bank.ParseAccountNumber, "00 12-ab", "0012AB"},
		{bank.ParseAccountNumber, "12345678901234567", "12345678901234567"},
	} {
		got, err := c.parse(c.typed)
		require.NoError(t, err, c.typed)
		assert.Equal(t, c.want, got)
	}
}

func TestARefusalSaysWhatToMend(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		parse      func(string) (string, error)
		typed, why string
	}{
		{bank.ParseIBAN, "", "is not an IBAN"},
		{bank.ParseIBAN, "DE８9370400440532013000", "is not an IBAN"},
		{bank.ParseIBAN, "US89370400440532013000", "begins with US"},
		{bank.ParseIBAN, "DE8937040044053201300", "has 21 characters, and an IBAN of DE has 22"},
		{bank.ParseIBAN, "DE8937O400440532013000", "digit at position 7"},
		{bank.ParseIBAN, "GB29N0BK60161331926819", "letter at position 6"},
		{bank.ParseIBAN, "DE89370400440532031000", "check digits"},
		{bank.ParseRoutingNumber, "21000021", "9 digits"},
		{bank.ParseRoutingNumber, "021000022", "check digit"},
		{bank.ParseRoutingNumber, "000000000", "check digit"},
		{bank.ParseAccountNumber, " ", "1 to 17"},
		{bank.ParseAccountNumber, "12/34", "1 to 17"},
		{bank.ParseAccountNumber, "123456789012345678", "1 to 17"},
	} {
		_, err := c.parse(c.typed)
		require.ErrorContains(t, err, c.why, c.typed)
	}
}
