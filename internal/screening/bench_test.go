package screening_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/process"
)

// BenchmarkPairs prints the accuracy on the labelled pairs, each screened against a list of one entry.
func BenchmarkPairs(b *testing.B) {
	for part, omit := range map[string]func(pair) bool{
		"all":              func(pair) bool { return false },
		"first-two-thirds": func(p pair) bool { return p.heldOut },
		"last-third":       func(p pair) bool { return !p.heldOut },
	} {
		b.Run(part, func(b *testing.B) {
			pairs := slices.DeleteFunc(labelledPairs(b), omit)
			var got tally
			for b.Loop() {
				got = judge(b, pairs, 1)
			}
			b.ReportMetric(got.f1(), "F1")
			b.ReportMetric(got.recall(), "recall")
		})
	}
}

// BenchmarkList prints time, memory and accuracy, for the full list and for one ten times its size.
func BenchmarkList(b *testing.B) {
	b.Run("2021", func(b *testing.B) { measure(b, fullDir(b)) })
	b.Run("tenfold", func(b *testing.B) { measure(b, tenfold(b)) })
}

func measure(b *testing.B, dir string) {
	b.Helper()
	before, start := heapMB(), time.Now()
	list := open(b, dir)
	load, heap := time.Since(start), heapMB()-before

	entries, people := readCSV(b, fullDir(b)+"/sdn.csv"), syntheticPeople(b)
	asked, random := slices.Clone(people), rand.New(rand.NewPCG(3, 4))
	for range people {
		asked = append(asked, mistype(random, entries[random.IntN(len(entries))][1]))
	}
	var times []time.Duration
	for b.Loop() {
		for _, name := range asked {
			start := time.Now()
			_, err := list.Screen(b.Context(), []process.Screenable{{Sort: process.Name, Text: name}})
			times = append(times, time.Since(start))
			require.NoError(b, err)
		}
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2].Microseconds()), "median-µs")
	b.ReportMetric(float64(times[len(times)*99/100].Microseconds()), "p99-µs")
	b.ReportMetric(load.Seconds(), "load-s")
	b.ReportMetric(heap, "heap-MB")
	b.ReportMetric(100*foundShare(b, list, entries, mistype), "%mistyped-found")
	b.ReportMetric(100*foundShare(b, list, entries, reorder), "%reordered-found")
	b.ReportMetric(100*foundShare(b, list, entries, mistypeAndReorder), "%both-found")
	b.ReportMetric(100*hitShare(b, list, people), "%people-hit")
}

func heapMB() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

// tenfold adds nine copies of each row, with an invented first word, and the others drawn from the list.
func tenfold(b *testing.B) string {
	b.Helper()
	entries, aliases := readCSV(b, fullDir(b)+"/sdn.csv"), readCSV(b, fullDir(b)+"/alt.csv")
	var pool []string
	for _, entry := range entries {
		pool = append(pool, strings.Fields(strings.NewReplacer(",", "", `"`, "").Replace(entry[1]))...)
	}
	random := rand.New(rand.NewPCG(5, 6))
	draw := func() string { return pool[random.IntN(len(pool))] }
	vary := func(round int, id, name string) (int, string) {
		number, err := strconv.Atoi(id)
		require.NoError(b, err)
		if round == 0 {
			return number, name
		}
		head, tail := draw(), draw()
		words := []string{head[:(len(head)+1)/2] + tail[len(tail)/2:]}
		for range strings.Count(name, " ") {
			words = append(words, draw())
		}
		return round*1_000_000 + number, strings.Join(words, " ")
	}
	var sdn, alt strings.Builder
	for round := range 10 {
		for _, entry := range entries {
			id, name := vary(round, entry[0], entry[1])
			sdn.WriteString(sdnRow(id, name, entry[2]))
		}
		for _, row := range aliases {
			id, name := vary(round, row[0], row[3])
			fmt.Fprintf(&alt, "%d,1,aka,\"%s\",-0-\n", id, strings.ReplaceAll(name, `"`, `""`))
		}
	}
	return files{"sdn.csv": sdn.String(), "alt.csv": alt.String()}.writeTo(b, b.TempDir())
}
