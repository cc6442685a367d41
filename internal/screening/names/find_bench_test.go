package names_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sluice-gateway/sluice/internal/screening/names"
)

func BenchmarkFindRates(b *testing.B) {
	const count = 2000
	for half, w := range []wording{tuning, heldOut} {
		r := newTrial(b, w, half)
		index := names.NewIndex(r.listed)
		for field, find := range map[string]func(string) []names.Match{"name": index.Find, "prose": index.FindInProse} {
			b.Run([]string{"tuning/", "held out/"}[half]+field, func(b *testing.B) {
				for _, d := range disguises {
					b.ReportMetric(100-100*float64(len(r.missed(find, count, d.apply)))/count, "%found-"+strings.ReplaceAll(d.name, " ", "-"))
				}
				b.ReportMetric(100*float64(len(r.stopped(find, 2*count)))/(2*count), "%clean-hit")
			})
		}
	}
}

// BenchmarkFindTimes fills the real lists up to 60,000 names with mixtures of their words.
func BenchmarkFindTimes(b *testing.B) {
	r, random := newTrial(b, tuning, 0), rand.New(rand.NewPCG(5, 6))
	for genuine := len(r.listed); len(r.listed) < 60_000; {
		first, second := r.listed[random.IntN(genuine)], strings.Fields(r.listed[random.IntN(genuine)].Text)
		words := strings.Fields(first.Text)
		words[random.IntN(len(words))] = second[random.IntN(len(second))]
		r.add("", strings.Join(words, " "), first.Kind)
	}
	index := names.NewIndex(r.listed)
	measure := func(label string, text func() string) {
		b.Run(label, func(b *testing.B) {
			times := make([]time.Duration, 300)
			for i := range times {
				text, start := text(), time.Now()
				index.Find(text)
				times[i] = time.Since(start)
			}
			slices.Sort(times)
			b.ReportMetric(times[150].Seconds()*1000, "ms-median")
			b.ReportMetric(times[297].Seconds()*1000, "ms-p99")
		})
	}
	measure("a name", func() string { return r.fill(random, []string{"{person}", "{company}"}[random.IntN(2)]) })
	measure("a listed name", func() string { return spoken(r.listed[random.IntN(len(r.listed))].Text) })
	measure("a clean text", func() string { return r.fill(random, "{clean}") })
	for _, length := range []int{140, 500, 1000} {
		measure(fmt.Sprint(length, " characters"), func() string {
			return string([]rune(r.fill(random, strings.Repeat("{clean}. ", length/6)))[:length])
		})
	}
}
