package bench

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"sync"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

var (
	featureRows = flag.Int("features.rows", 10_000, "the largest size in BenchmarkFeatures; the others are a tenth of that, and 10")
	featureOnly = flag.String("features.only", "", "a pattern for the rows that BenchmarkFeatures has (default all); items need a batch")
)

type face int

const (
	viaGRPC face = iota
	viaJSON
	viaCommand
)

// feature is a row of the table. prepare is not timed, and returns what is: nil if that interface lacks the feature.
type feature struct {
	name    string
	prepare func(s *site, over face) func()
}

// site is a stack with n ended payments and n audit records. Its files have n rows.
type site struct {
	*testbed.World
	n       int
	program string
	// tries counts the processes that have been started, and batch is the latest that has items.
	tries int
	batch string
}

func newSite(b *testing.B, n int) *site {
	b.Helper()
	s := &site{World: testbed.NewWorld(b), n: n, program: testbed.SluicePath(b)}
	fillRecords(b, s.File("sluice.db"), n)
	db, err := store.Open(b.Context(), s.File("sluice.db"))
	require.NoError(b, err)
	defer db.Close()
	require.NoError(b, db.Write(b.Context(), func(tx store.Tx) error {
		for i := range n {
			require.NoError(b, tx.Audit(b.Context(), store.Deed{Org: "demo", By: process.Person{"alice"}, Action: pb.Action_ACTION_ROTATE_SECRET, Target: fmt.Sprint("erp-", i)}))
		}
		return nil
	}))
	return s
}

func (s *site) sluice(args ...string) string {
	out, err := s.Run(s.program, args...)
	require.NoError(s.T, err, "%.2000s", out)
	return out
}

// time has the interfaces take turns for up to five rounds, and starts none after a second. It returns their medians.
func (s *site) time(f feature) (ms [3]float64) {
	var times [3][]float64
	for round, began := 0, time.Now(); round < 5 && time.Since(began) < time.Second; round++ {
		for over := range times {
			if do := f.prepare(s, face(over)); do != nil {
				began := time.Now()
				do()
				times[over] = append(times[over], testbed.Millis(time.Since(began)))
				ms[over] = median(times[over])
			}
		}
	}
	return ms
}

// BenchmarkFeatures times each feature over gRPC, JSON and the command line, at three sizes, and prints one table.
func BenchmarkFeatures(b *testing.B) {
	features := slices.Concat(readings, startings, itemReadings, []feature{outsideKind})
	features = slices.DeleteFunc(features, func(f feature) bool { return !regexp.MustCompile(*featureOnly).MatchString(f.name) })
	withKind := sync.OnceValue(func() string { return buildOutsideKind(b) })
	sizes, ms := []int{10, *featureRows / 10, *featureRows}, make([][3][3]float64, len(features))
	sites := []*site{newSite(b, sizes[0]), newSite(b, sizes[1]), newSite(b, sizes[2])}
	// A feature's sizes follow each other, so that a change in the machine's speed does not pass for growth.
	for i, f := range features {
		for size, s := range sites {
			if f.name == outsideKind.name {
				s.Up.Stop()
				s.program = withKind()
				s.Boot(s.program)
			}
			ms[i][size] = s.time(f)
		}
	}

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "ms\t")
	for _, name := range []string{"gRPC", "JSON", "command"} {
		fmt.Fprintf(table, "%s %d\t%d\t%d\t", name, sizes[0], sizes[1], sizes[2])
	}
	fmt.Fprintln(table, "gap\tgrowth\t")
	var worstGap, worstGrowth float64
	for i, f := range features {
		fmt.Fprintf(table, "%s\t", f.name)
		var large []float64
		var growth float64
		for over := range ms[i] {
			small, tenth, whole := ms[i][0][over], ms[i][1][over], ms[i][2][over]
			if whole == 0 {
				fmt.Fprint(table, "none\t\t\t")
				continue
			}
			fmt.Fprintf(table, "%.1f\t%.1f\t%.1f\t", small, tenth, whole)
			large, growth = append(large, whole), max(growth, whole/tenth)
		}
		gap := slices.Max(large) / slices.Min(large)
		fmt.Fprintf(table, "%.1f\t%.1f\t\n", gap, growth)
		// A shorter call's gap is that of starting the program.
		if slices.Max(large) > 100 {
			worstGap = max(worstGap, gap)
		}
		worstGrowth = max(worstGrowth, growth)
	}
	require.NoError(b, table.Flush())
	b.ReportMetric(worstGap, "worst-gap-over-100ms")
	b.ReportMetric(worstGrowth, "worst-growth")
	b.ReportMetric(0, "ns/op")
}
