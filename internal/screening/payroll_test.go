package screening_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ccojocar/zxcvbn-go/data"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/process"
)

// origin is where some of a payroll's people come from.
type origin struct {
	name          string
	percent       int
	given, family []string
	// form has g for a given name and f for a family name. A capital is there one time in three.
	form string
}

// origins are the American names of zxcvbn, the commonest first, OpenSanctions' synthetic people, and model-written tables.
func origins(t testing.TB) []origin {
	t.Helper()
	ranked := func(file string) (names []string) {
		var content struct{ List []string }
		require.NoError(t, json.Unmarshal(data.MustAsset("data/"+file+".json"), &content))
		for _, name := range content.List {
			names = append(names, strings.ToUpper(name[:1])+name[1:])
		}
		return names
	}
	mixed := origin{name: "mixed", percent: 25, form: "gGf"}
	for _, person := range syntheticPeople(t) {
		words := strings.Fields(person)
		mixed.given, mixed.family = append(mixed.given, words[0]), append(mixed.family, words[len(words)-1])
	}
	all := []origin{{"american", 25, ranked("MaleNames"), ranked("Surnames"), "gGf"}, {"american", 25, ranked("FemaleNames"), ranked("Surnames"), "gGf"}, mixed}
	for lines := range slices.Chunk(strings.Split(strings.TrimSpace(readFile(t, "testdata/payroll-names.txt")), "\n")[1:], 3) {
		o := origin{given: strings.Fields(lines[1]), family: strings.Fields(lines[2])}
		_, err := fmt.Sscan(lines[0], &o.name, &o.percent, &o.form)
		require.NoError(t, err)
		all = append(all, o)
	}
	return all
}

type employee struct {
	origin string
	texts  []process.Screenable
}

// payroll has people of different names, each with a memo of their own, and every fourth with an address.
func payroll(t testing.TB, size int) (people []employee) {
	t.Helper()
	random, all, taken := rand.New(rand.NewPCG(11, 12)), origins(t), map[string]bool{}
	draw := func(names []string) string { return names[int(math.Pow(random.Float64(), 2)*float64(len(names)))] }
	var lots []origin
	for _, o := range all {
		lots = append(lots, slices.Repeat([]origin{o}, o.percent)...)
	}
	for len(people) < size {
		o := lots[random.IntN(len(lots))]
		var words []string
		for _, part := range o.form {
			if part >= 'a' || random.IntN(3) == 0 {
				words = append(words, draw(map[rune][]string{'g': o.given, 'G': o.given, 'f': o.family, 'F': o.family}[part]))
			}
		}
		name := strings.Join(words, " ")
		if taken[name] {
			continue
		}
		taken[name] = true
		texts := []process.Screenable{{Sort: process.Name, Text: name}, {Sort: process.Prose, Text: fmt.Sprint("Salary January 2027 #", 10_000+len(people))}}
		if len(people)%4 == 0 {
			street := draw(all[0].family[:2000]) + " " + draw(strings.Fields("Street Road Avenue Lane Drive"))
			town := draw(strings.Fields("London Chicago Manchester Dublin Houston Leeds Denver Bristol Portland Glasgow Springfield Reading"))
			texts = append(texts, process.Screenable{Sort: process.Prose, Text: fmt.Sprintf("%s, %d, %s", street, 1+random.IntN(300), town)})
		}
		people = append(people, employee{o.name, texts})
	}
	return people
}

// cpuTime includes the garbage collector's, and leaves out the waits of a busy machine.
func cpuTime(t testing.TB) time.Duration {
	t.Helper()
	var usage syscall.Rusage
	require.NoError(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkPayroll prints the processor time for one of 100,000 payees, on a list that has screened nobody yet, and how many hit.
func BenchmarkPayroll(b *testing.B) {
	people := payroll(b, 100_000)
	for b.Loop() {
		list, count, hit := open(b, fullDir(b)), map[string]float64{}, map[string]float64{}
		heap, began := heapMB(), cpuTime(b)
		for _, person := range people {
			result, err := list.Screen(b.Context(), person.texts)
			require.NoError(b, err)
			for _, among := range []string{"all", person.origin} {
				count[among]++
				hit[among] += float64(min(1, len(result.Hits)))
			}
		}
		b.ReportMetric(float64((cpuTime(b)-began).Microseconds())/count["all"], "cpu-µs/payee")
		b.ReportMetric(heapMB()-heap, "more-heap-MB")
		for among := range count {
			b.ReportMetric(100*hit[among]/count[among], "%hit-"+among)
		}
		require.NotEmpty(b, list.State().Version)
	}
}
