package bench

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testbed"
)

// BenchmarkReconcile times `sluice reconcile` on a camt.053, upload included. One line in a thousand
// has another amount. The ledger's side is written straight into the database.
func BenchmarkReconcile(b *testing.B) {
	for _, lines := range []int{100_000, 1_000_000} {
		b.Run(strconv.Itoa(lines), func(b *testing.B) {
			w := testbed.NewWorld(b)
			w.Exec("sluice.db", fmt.Sprintf(`
				INSERT INTO accounts VALUES ('platform', 'rail-eur', 'EUR', 0, 0, %[1]d, FALSE);
				CREATE TEMP TABLE made AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %[1]d)
					SELECT i, printf('SL%%026d', i) AS reference FROM n;
				INSERT INTO movements SELECT reference || '/end', '', 'posted', 0 FROM made;
				INSERT INTO entries SELECT 'platform', 'rail-eur', i, reference || '/end', 4, reference, 'EUR', 100 * (1 + i %% 5000), 0, 0, 0, %d, reference FROM made`,
				lines, time.Now().UnixMicro()))
			file, err := os.Create(filepath.Join(b.TempDir(), "statement.xml"))
			require.NoError(b, err)
			out := bufio.NewWriter(file)
			fmt.Fprint(out, testbed.CamtHead)
			for i := 1; i <= lines; i++ {
				cents := "00"
				if i%1000 == 0 {
					cents = "01"
				}
				fmt.Fprint(out, testbed.CamtEntry(fmt.Sprintf("-%d.%s", 1+i%5000, cents), fmt.Sprintf("SL%026d", i)))
			}
			fmt.Fprint(out, testbed.CamtTail)
			require.NoError(b, out.Flush())
			require.NoError(b, file.Close())

			began := time.Now()
			require.Regexp(b, fmt.Sprintf(`Matched +%d\nAnother amount +%d\nOpen`, lines-lines/1000, lines/1000), w.MustSluice("reconcile", file.Name()))
			b.ReportMetric(time.Since(began).Seconds(), "s")
			b.ReportMetric(peakMB(b, w.WorkerPID), "worker-MB")
			b.ReportMetric(peakMB(b, w.Up.Process.Pid), "server-MB")
			b.ReportMetric(0, "ns/op")
		})
	}
}
