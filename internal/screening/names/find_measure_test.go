package names_test

import (
	"encoding/csv"
	"encoding/xml"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/screening/names"
)

// realLists has names and aliases, each with the id of its entry.
type realLists struct {
	listed []names.Listed
	ids    []string
}

func (l *realLists) add(id, text string, kind names.Kind) {
	if text = strings.Join(strings.Fields(text), " "); text != "" {
		l.listed, l.ids = append(l.listed, names.Listed{Text: text, Kind: kind}), append(l.ids, id)
	}
}

func dataText(t testing.TB, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(testenv.Data(t, path...))
	require.NoError(t, err)
	return strings.TrimSuffix(string(content), "\x1a")
}

func dataRows(t testing.TB, path ...string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(strings.TrimRight(dataText(t, path...), "\x1a\r\n"))).ReadAll()
	require.NoError(t, err)
	return rows
}

func (l *realLists) addOFAC(t testing.TB, dir, entries, aliases string) {
	t.Helper()
	kinds := map[string]names.Kind{}
	for _, row := range dataRows(t, "ofac", dir, entries) {
		kinds[row[0]] = map[string]names.Kind{"individual": names.Person, "vessel": names.Craft, "aircraft": names.Craft}[row[2]]
		l.add(row[0], row[1], kinds[row[0]])
	}
	for _, row := range dataRows(t, "ofac", dir, aliases) {
		l.add(row[0], row[3], kinds[row[0]])
	}
}

func (l *realLists) addUN(t testing.TB) {
	t.Helper()
	type entry struct {
		ID      string   `xml:"REFERENCE_NUMBER"`
		First   string   `xml:"FIRST_NAME"`
		Second  string   `xml:"SECOND_NAME"`
		Third   string   `xml:"THIRD_NAME"`
		Fourth  string   `xml:"FOURTH_NAME"`
		Aliases []string `xml:"ENTITY_ALIAS>ALIAS_NAME"`
	}
	var un struct {
		People   []entry `xml:"INDIVIDUALS>INDIVIDUAL"`
		Entities []entry `xml:"ENTITIES>ENTITY"`
	}
	require.NoError(t, xml.Unmarshal([]byte(dataText(t, "un", "consolidated.xml")), &un))
	for _, e := range un.People {
		l.add(e.ID, strings.Join([]string{e.First, e.Second, e.Third, e.Fourth}, " "), names.Person)
	}
	for _, e := range un.Entities {
		for _, text := range append(e.Aliases, e.First) {
			l.add(e.ID, text, names.Unstated)
		}
	}
}

// trial is one wording, with its half of the listed names and of the synthetic people.
type trial struct {
	realLists
	wording
	half, fewestWords int
}

func newTrial(t testing.TB, w wording, half int) *trial {
	t.Helper()
	r := &trial{wording: maps.Clone(w), half: half}
	r.addOFAC(t, "2021-07-complete", "sdn.csv", "alt.csv")
	r.addOFAC(t, "consolidated", "cons_prim.csv", "cons_alt.csv")
	r.addUN(t)
	var people []string
	for _, row := range dataRows(t, "name-matching", "yente_negatives_us.csv")[1+500*half:][:500] {
		people = append(people, row[0])
	}
	r.wording["unlisted"] = strings.Join(people, "|")
	return r
}

// text fills a form. One text in five is in capitals, as banks send them.
func (r *trial) text(random *rand.Rand, form, name string) string {
	text := strings.Replace(r.fill(random, form), "@", name, 1)
	if random.IntN(5) == 0 {
		return strings.ToUpper(text)
	}
	return text
}

// missed returns the texts, of count, in which the listed name's entry is not found.
func (r *trial) missed(find func(string) []names.Match, count int, disguise func(*rand.Rand, string) string) (texts []string) {
	random := rand.New(rand.NewPCG(1, 2))
	for count > 0 {
		i := random.IntN(len(r.listed))
		if id := r.ids[i]; int(id[len(id)-1])%2 != r.half || len(strings.Fields(r.listed[i].Text)) < r.fewestWords {
			continue
		}
		count--
		text := r.text(random, "{carrier}", disguise(random, r.listed[i].Text))
		if !slices.ContainsFunc(find(text), func(m names.Match) bool { return r.ids[m.Position] == r.ids[i] }) {
			texts = append(texts, text+" => "+r.listed[i].Text)
		}
	}
	return texts
}

// stopped returns the clean texts, of count, that hit.
func (r *trial) stopped(find func(string) []names.Match, count int) (texts []string) {
	random := rand.New(rand.NewPCG(3, 4))
	for range count {
		text := r.text(random, "{clean}", "")
		if matches := find(text); len(matches) > 0 {
			texts = append(texts, text+" => "+r.listed[matches[0].Position].Text)
		}
	}
	return texts
}

func TestListedNamesAreFoundInTextsAndCleanTextsPass(t *testing.T) {
	t.Parallel()
	const count = 1000
	r := newTrial(t, heldOut, 1)
	index := names.NewIndex(r.listed)
	// Find has every match of FindInProse, so the one bounds both rates of misses, and the other both of false hits.
	missed := r.missed(index.FindInProse, 2*count, disguises[0].apply)
	assert.LessOrEqual(t, len(missed), 2*count*2/100, "%q", missed)
	stopped := r.stopped(index.Find, count)
	assert.LessOrEqual(t, len(stopped), count*2/100, "%q", stopped)

	// A short or ordinary word that is also disguised cannot be told from clean text. The benchmark counts those too.
	r.fewestWords, missed = 2, nil
	for _, disguise := range disguises[1:] {
		missed = append(missed, r.missed(index.FindInProse, count/5, disguise.apply)...)
	}
	assert.LessOrEqual(t, len(missed), count*2/100, "%q", missed)
}
