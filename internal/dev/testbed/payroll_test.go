package testbed

import (
	"bytes"
	"encoding/csv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/rails/bank"
)

func TestAPayrollHasDistinctPeopleWithValidAccounts(t *testing.T) {
	t.Parallel()
	rows, err := csv.NewReader(bytes.NewReader(Payroll(1, 5000))).ReadAll()
	require.NoError(t, err)
	seen := map[string]bool{}
	for _, row := range rows[1:] {
		_, err := bank.ParseIBAN(row[2])
		require.NoError(t, err, row)
		seen[row[0]], seen[row[1]], seen[row[2]] = true, true, true
	}
	require.Len(t, seen, 3*5000)
}
