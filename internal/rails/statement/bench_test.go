package statement_test

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// gauge counts lines, and looks at the heap now and then.
type gauge struct {
	lines     int
	heapBytes uint64
}

func (g *gauge) Line(statement.Statement, statement.Line) error {
	if g.lines++; g.lines%10_000 == 0 {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		g.heapBytes = max(g.heapBytes, stats.HeapInuse)
	}
	return nil
}

func (*gauge) End(statement.Statement) error { return nil }

func repeated(head, entry, tail string, entries int) statement.Source {
	thousand := strings.Repeat(entry, 1000)
	return func() (io.ReadCloser, error) {
		pieces := []io.Reader{strings.NewReader(head)}
		for range entries / 1000 {
			pieces = append(pieces, strings.NewReader(thousand))
		}
		return io.NopCloser(io.MultiReader(append(pieces, strings.NewReader(tail))...)), nil
	}
}

func BenchmarkRead(b *testing.B) {
	camtHead, camtTail, _ := strings.Cut(camtOf("|"), "|")
	for _, format := range [][4]string{
		{"camt", camtHead, camtPayment, camtTail},
		{"mt940", mtHead, mtPayment, mtTail},
		{"csv", "Date,Amount,Currency,Reference\n", "2026-03-01,-12.50,EUR,PAY-1\n", ""},
	} {
		for _, entries := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprint(format[0], "/", entries), func(b *testing.B) {
				for b.Loop() {
					g := &gauge{}
					require.NoError(b, statement.Read(repeated(format[1], format[2], format[3], entries), statement.Options{}, g))
					require.Equal(b, entries, g.lines)
					b.ReportMetric(float64(g.heapBytes)/1e6, "heap-MB")
				}
			})
		}
	}
}
