package sandbox_test

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/nacha"
	"github.com/sluice-gateway/sluice/internal/rails/pain001"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// counter is a bank, and the folder that has its books.
type counter struct {
	sandbox.Bank
	t   *testing.T
	dir string
}

func bankNumber(t *testing.T, i int) counter {
	t.Helper()
	dir := t.TempDir()
	c := counter{sandbox.Banks(dir)[i], t, dir}
	require.NoError(t, os.MkdirAll(c.Files.Outbox, 0o700))
	require.NoError(t, os.MkdirAll(c.Files.Inbox, 0o700))
	return c
}

// file is Sluice's own, with a transfer of 10.00 for each memo.
func (c counter) file(id string, memos ...string) string {
	block := rail.Block{ID: id, Number: 1}
	for i, memo := range memos {
		to := rail.Beneficiary{Name: "Ada", IBAN: "DE89370400440532013000"}
		if c.Currency == "USD" {
			to = rail.Beneficiary{Name: "Ada", RoutingNumber: "021000021", AccountNumber: "123456789"}
		}
		block.Items = append(block.Items, rail.Item{Trace: int64(i + 1), Transfer: rail.Transfer{
			Reference: process.Reference("SL" + string(rune('A'+i))), Amount: money.Amount{Minor: 1000, Currency: c.Currency},
			Beneficiary: to, Memo: memo, Scheme: c.Schemes[0], ExecutionDate: "2027-01-04",
		}})
	}
	write := pain001.Write
	if c.Files.Format == config.NACHA {
		write = nacha.Write
	}
	var content bytes.Buffer
	require.NoError(c.t, write(&content, c.Files.WithDefaults(), rail.File{ID: id, Created: time.Now(), OfDay: len(id), Blocks: []rail.Block{block}}))
	return content.String()
}

// hand opens the bank for one file, and returns the file that a pattern then finds in the bank's folder, once there are n.
func (c counter) hand(content, pattern string, n int) string {
	s, err := sandbox.Open(c.t.Context(), filepath.Join(c.dir, "books.db"), "", secret)
	require.NoError(c.t, err)
	defer s.Close()
	require.NoError(c.t, os.WriteFile(filepath.Join(c.Files.Outbox, "file"), []byte(content), 0o600))
	s.PlayBanks([]sandbox.Bank{c.Bank}, slog.New(slog.DiscardHandler))
	var found []string
	require.Eventually(c.t, func() bool {
		found, _ = filepath.Glob(filepath.Join(c.dir, string(c.Name), pattern))
		return len(found) == n
	}, 20*time.Second, 10*time.Millisecond)
	answer, err := os.ReadFile(found[n-1])
	require.NoError(c.t, err)
	return string(answer)
}

func TestABankRejectsAFaultyPain001(t *testing.T) {
	for code, edit := range map[string][2]string{
		"AM10": {"<CtrlSum>20.00", "<CtrlSum>20.01"}, "AM18": {"<NbOfTxs>2", "<NbOfTxs>3"}, "AM03": {`"EUR"`, `"CHF"`},
		"AC02": {"NL91ABNA", "NL92ABNA"}, "DT01": {"2027-01-04<", "Monday<"},
		"AC01": {"DE89", "DE88"}, "BE04": {"<Cd>SEPA", "<Cd>NURG"}, "DU04": {"<EndToEndId>SLB", "<EndToEndId>SLA"},
		"AC06": {"first", "sandbox:decline:ac06"},
	} {
		t.Run(code, func(t *testing.T) {
			c := bankNumber(t, 0)
			answer := c.hand(strings.Replace(c.file("F", "first", "second"), edit[0], edit[1], 1), "in/*pain.002.xml", 1)
			assert.Regexp(t, `RJCT</\w+><StsRsnInf><Rsn><Cd>`+code, answer)
		})
	}
}

func TestABanksBooksOutliveARestart(t *testing.T) {
	t.Parallel()
	c := bankNumber(t, 0)
	first := c.hand(c.file("F", "", "sandbox:silent", "sandbox:decline", ""), "in/*camt.053.xml", 1)
	assert.Regexp(t, `(?s)CLBD.*>999980.00<.*>20.00<.*<PmtInfId>F<`, first)
	assert.NotContains(t, first, "EndToEndId", "a lump sum")

	assert.Contains(t, c.hand(c.file("F", "another"), "in/*pain.002.xml", 2), "DU01")
	second := c.hand(strings.ReplaceAll(c.file("G", ""), "SLA", "SLZ"), "in/*camt.053.xml", 2)
	assert.Regexp(t, `(?s)OPBD.*>999980.00<.*CLBD.*>999970.00<`, second)
}

func TestABankRefusesAnACHFileThatIsBrokenOrUsesATraceAgain(t *testing.T) {
	t.Parallel()
	c := bankNumber(t, 1)
	assert.Contains(t, c.hand(c.file("F", "", ""), "in/*.bai2", 1), "16,466,2000,")
	c.hand(c.file("GG", ""), "refused/*", 1)

	c = bankNumber(t, 1)
	c.hand(strings.Replace(c.file("F", ""), "0000001000SLA", "0000001001SLA", 1), "refused/*", 1)
}
