package rescreen

import (
	"encoding/csv"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/screening"
)

var customers = flag.Int("customers", 100_000, "how many accounts BenchmarkRescreen screens again")

// BenchmarkRescreen times one pass against OFAC's full list. Every fourth account is a company's with two owners.
func BenchmarkRescreen(b *testing.B) {
	lists, err := screening.OpenList(testenv.Data(b, "ofac", "2021-07-complete"))
	require.NoError(b, err)
	s, person := newSite(b), people(b)
	all := make([]*pb.Status, *customers)
	for i := range all {
		if id := fmt.Sprint("c", i); i%4 == 0 {
			all[i] = application(id, person()+" Consulting Ltd", person(), person())
		} else {
			all[i] = application(id, person())
		}
	}
	s.open(all...)

	before := processorTime(b)
	for b.Loop() {
		require.NoError(b, s.db.Exec(b.Context(), `DELETE FROM rescreenings`))
		require.NoError(b, s.worker(lists).catchUp(b.Context()))
	}
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "s/pass")
	b.ReportMetric((processorTime(b)-before).Seconds()/float64(b.N), "cpu-s/pass")
	left, err := store.One(b.Context(), s.db, store.Value[int], `SELECT COUNT(*) FROM processes WHERE kind = 2 AND position > (SELECT position FROM rescreenings)`)
	require.NoError(b, err)
	require.Zero(b, left)
	cases, err := store.One(b.Context(), s.db, store.Value[int], `SELECT COUNT(*) FROM processes WHERE hidden`)
	require.NoError(b, err)
	b.ReportMetric(float64(cases), "cases")
}

// people mixes the given and family names of people who are on no list.
func people(b *testing.B) func() string {
	b.Helper()
	file, err := os.Open(testenv.Data(b, "name-matching", "yente_negatives_us.csv"))
	require.NoError(b, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	require.NoError(b, err)
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() []string { return strings.Fields(rows[1+random.IntN(len(rows)-1)][0]) }
	return func() string { return strings.Join(append(draw()[:1], draw()[1:]...), " ") }
}

func processorTime(b *testing.B) time.Duration {
	b.Helper()
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
