package names_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/assert"

	"github.com/sluice-gateway/sluice/internal/screening/names"
)

const twiceThe2021List = 42_000

func scriptOf(name string) string {
	for _, script := range []string{"Arabic", "Cyrillic", "Devanagari", "Han", "Hangul", "Hebrew"} {
		if strings.ContainsFunc(name, func(r rune) bool { return unicode.Is(unicode.Scripts[script], r) }) {
			return script
		}
	}
	return "Latin"
}

// publicPeople are OpenSanctions' synthetic people, by script.
func publicPeople(t testing.TB) map[string][]string {
	t.Helper()
	people := map[string][]string{}
	for _, row := range publicRows(t, "name-matching", "yente_negatives_us.csv")[1:] {
		people[scriptOf(row[0])] = append(people[scriptOf(row[0])], row[0])
	}
	return people
}

// commonPeople are 200 combinations for each script, from one half (0 or 1) of the common names.
func commonPeople(t testing.TB, half int) map[string][]string {
	t.Helper()
	people, random := map[string][]string{}, rand.New(rand.NewPCG(9, 10))
	for lines := range slices.Chunk(strings.Split(strings.TrimSpace(textOfFile(t, "testdata/common-names.txt")), "\n")[2:], 3) {
		script, form, _ := strings.Cut(lines[0], " ")
		given, family := strings.Fields(lines[1]), strings.Fields(lines[2])
		for _, n := range random.Perm(len(given) / 2 * len(family) / 2)[:200] {
			name := strings.NewReplacer("given", given[n%(len(given)/2)*2+half], "family", family[n/(len(given)/2)*2+half]).Replace(form)
			people[script] = append(people[script], strings.ReplaceAll(name, "-", " "))
		}
	}
	return people
}

func percentHit(index *names.Index, people []string) float64 {
	hit := 0
	for _, name := range people {
		hit += min(1, len(index.Search(name)))
	}
	return 100 * float64(hit) / float64(len(people))
}

// percentFoundInOwnScript screens the UN's people as they write their names, against their Latin names alone.
func percentFoundInOwnScript(t testing.TB) map[string]float64 {
	t.Helper()
	people, listed := unPeople(t), []names.Listed{}
	for _, p := range people {
		listed = append(listed, names.Listed{Text: p.latin(), Kind: names.Person})
	}
	index, found, all := names.NewIndex(append(listed, sdnNames(t)...)), map[string]float64{}, map[string]float64{}
	for i, p := range people {
		if script := scriptOf(p.Original); script != "Latin" {
			all[script]++
			if slices.ContainsFunc(index.Search(p.Original), func(m names.Match) bool { return m.Position == i }) {
				found[script]++
			}
		}
	}
	for script := range found {
		found[script] *= 100 / all[script]
	}
	return found
}

func TestCleanPeopleSeldomHitInAnyScript(t *testing.T) {
	t.Parallel()
	index := grownList(t, twiceThe2021List)
	for script, people := range publicPeople(t) {
		assert.LessOrEqual(t, percentHit(index, people), 2.0, script)
	}
	// The list holds many of the commonest Arabic and Persian names, and a namesake must hit.
	most := map[string]float64{"Arabic": 11, "Persian": 5, "Devanagari": 2, "Chinese": 2, "Korean": 2}
	for half := range 2 {
		for script, people := range commonPeople(t, half) {
			assert.LessOrEqual(t, percentHit(index, people), most[script], script)
		}
	}
}

func TestListedPeopleAreFoundInTheirOwnScript(t *testing.T) {
	t.Parallel()
	found := percentFoundInOwnScript(t)
	assert.GreaterOrEqual(t, found["Arabic"], 93.0)
	assert.GreaterOrEqual(t, found["Cyrillic"], 100.0)
}

// BenchmarkScripts prints how many clean people hit and how many listed ones are found, by script.
func BenchmarkScripts(b *testing.B) {
	index := grownList(b, twiceThe2021List)
	report := func(source string, people map[string][]string) {
		for _, script := range slices.Sorted(maps.Keys(people)) {
			fmt.Printf("%-24s %-10s %4d people %5.1f%% hit\n", source, script, len(people[script]), percentHit(index, people[script]))
		}
	}
	for b.Loop() {
		report("synthetic", publicPeople(b))
		report("common names, tuned on", commonPeople(b, 0))
		report("common names, other half", commonPeople(b, 1))
		for script, percent := range percentFoundInOwnScript(b) {
			b.ReportMetric(percent, "%"+script+"-found")
		}
	}
}

// BenchmarkSearch prints the time for a name, with 60,000 names loaded.
func BenchmarkSearch(b *testing.B) {
	index, asked := grownList(b, 60_000), slices.Concat(slices.Collect(maps.Values(publicPeople(b)))...)
	for chunk := range slices.Chunk(sdnNames(b), 20) {
		asked = append(asked, chunk[0].Text)
	}
	var times []time.Duration
	for b.Loop() {
		for _, name := range asked {
			start := time.Now()
			index.Search(name)
			times = append(times, time.Since(start))
		}
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2].Microseconds()), "median-µs")
	b.ReportMetric(float64(times[len(times)*99/100].Microseconds()), "p99-µs")
}
