package filerail

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

func TestMain(m *testing.M) { storetest.Main(m) }

const (
	ourIBAN = "DE89370400440532013000"
	ours    = "SL0000000000000000000000000A"
)

func euros(minor int64) money.Amount { return money.Amount{Minor: minor, Currency: "EUR"} }

var oneTransfer = rail.Transfer{Reference: ours, Amount: euros(10000), Beneficiary: rail.Beneficiary{Name: "Ada", IBAN: "NL91ABNA0417164300"}}

func folders(tb testing.TB) config.Files {
	tb.Helper()
	dir := tb.TempDir()
	return config.Files{Outbox: filepath.Join(dir, "out"), Inbox: filepath.Join(dir, "in"), Debtor: config.Debtor{Name: "Acme", IBAN: ourIBAN}}
}

func filesIn(t *testing.T, folder string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, filepath.Join(folder, entry.Name()))
		}
	}
	return names
}
