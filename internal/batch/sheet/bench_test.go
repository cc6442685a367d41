package sheet_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/batch/sheet"
)

func BenchmarkCSV(b *testing.B) {
	var file strings.Builder
	file.WriteString("id;name;iban;amount;memo\n")
	for i := range sheet.MaxRows {
		fmt.Fprintf(&file, "e%d;Employee %[1]d;DE%020[1]d;2.%03d,50;Salary January\n", i, i%1000)
	}
	benchmark(b, saved(b, file.String()))
}

func BenchmarkWorkbook(b *testing.B) {
	var texts, rows strings.Builder
	for i := range sheet.MaxRows {
		fmt.Fprintf(&texts, "<si><t>Employee %d</t></si><si><t>DE%020[1]d</t></si>", i)
		fmt.Fprintf(&rows, `<row r="%d"><c r="A%[1]d" t="s"><v>%d</v></c><c r="B%[1]d" t="s"><v>%[3]d</v></c><c r="C%[1]d"><v>%[4]d.56</v></c></row>`,
			i+2, 2*i+3, 2*i+4, 2000+i%1000)
	}
	benchmark(b, saved(b, rawWorkbook(b, texts.String(), rows.String()+endOfSheet)))
}

func saved(b *testing.B, content string) string {
	b.Helper()
	name := filepath.Join(b.TempDir(), "payroll")
	require.NoError(b, os.WriteFile(name, []byte(content), 0o600))
	return name
}

func benchmark(b *testing.B, name string) {
	b.Helper()
	runtime.GC()
	var memory runtime.MemStats
	var peak uint64
	rows := 0
	for b.Loop() {
		require.NoError(b, sheet.Read(b.Context(), func() (io.ReadCloser, error) { return os.Open(name) }, "EUR", func(row sheet.Row) error {
			if rows++; rows%10_000 == 0 {
				require.Empty(b, row.Problem)
				runtime.ReadMemStats(&memory)
				peak = max(peak, memory.HeapInuse)
			}
			return nil
		}))
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/1e3/float64(rows), "µs/row")
	b.ReportMetric(float64(peak)/1e6, "heap-MB")
}
