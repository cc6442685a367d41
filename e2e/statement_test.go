package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
)

func TestStatementPrintsAllOfAFileOrNothing(t *testing.T) {
	t.Parallel()
	const report = "Settled;Amount;Reference\n01.03.2026;-12,50;PAY-1\n"
	run := func(content string) ([]byte, error) {
		cmd := exec.CommandContext(t.Context(), testbed.SluicePath(t), "statement", "-", "--json",
			"--column", "date=Settled", "--currency", "EUR", "--account", "DE1")
		cmd.Stdin = strings.NewReader(content)
		return cmd.Output()
	}
	out, err := run(report)
	require.NoError(t, err)
	assert.JSONEq(t, `{"statements": [{"account": "DE1", "currency": "EUR", "partial": false,
		"lines": [{"date": "2026-03-01", "amount": "-12.50", "currency": "EUR", "reference": "PAY-1"}]}]}`, string(out))

	out, err = run(report + "02.03.2026;twelve;PAY-2\n")
	var exit *exec.ExitError
	require.ErrorAs(t, err, &exit)
	assert.Contains(t, string(exit.Stderr), `line 3: "twelve" is not an amount`)
	assert.Empty(t, out)
}

func TestStatementTableSaysWhetherTheBalancesAddUp(t *testing.T) {
	t.Parallel()
	out, err := exec.CommandContext(t.Context(), testbed.SluicePath(t), "statement", testenv.Data(t, "mt940", "jejik_rabobank.sta")).Output()
	require.NoError(t, err)
	assert.Regexp(t, `2011-05-27 +-1213.28 EUR +0121470966 +W.P. Jansen`, string(out))
	assert.Contains(t, string(out), "From 473.17 EUR to 395.82 EUR, the balances DO NOT add up.")
	assert.Contains(t, string(out), "From 1000.89 EUR to 1000.89 EUR, the balances add up.")
}
