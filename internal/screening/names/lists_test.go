package names_test

import (
	"encoding/csv"
	"encoding/xml"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/screening/names"
)

func textOfFile(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.TrimSuffix(string(content), "\x1a")
}

func publicRows(t testing.TB, path ...string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(textOfFile(t, testenv.Data(t, path...)))).ReadAll()
	require.NoError(t, err)
	return rows
}

// sdnNames are the names and aliases of the SDN list of 2021.
func sdnNames(t testing.TB) (listed []names.Listed) {
	t.Helper()
	kinds, byID := map[string]names.Kind{"individual": names.Person, "vessel": names.Craft, "aircraft": names.Craft}, map[string]names.Kind{}
	for _, row := range publicRows(t, "ofac", "2021-07-complete", "sdn.csv") {
		byID[row[0]] = kinds[row[2]]
		listed = append(listed, names.Listed{Text: row[1], Kind: byID[row[0]]})
	}
	for _, row := range publicRows(t, "ofac", "2021-07-complete", "alt.csv") {
		listed = append(listed, names.Listed{Text: row[3], Kind: byID[row[0]]})
	}
	return listed
}

type unPerson struct {
	First    string `xml:"FIRST_NAME"`
	Second   string `xml:"SECOND_NAME"`
	Third    string `xml:"THIRD_NAME"`
	Fourth   string `xml:"FOURTH_NAME"`
	Original string `xml:"NAME_ORIGINAL_SCRIPT"`
}

func (p unPerson) latin() string {
	return strings.Join([]string{p.First, p.Second, p.Third, p.Fourth}, " ")
}

func unPeople(t testing.TB) []unPerson {
	t.Helper()
	var list struct {
		People []unPerson `xml:"INDIVIDUALS>INDIVIDUAL"`
	}
	require.NoError(t, xml.Unmarshal([]byte(textOfFile(t, testenv.Data(t, "un", "consolidated.xml"))), &list))
	return list.People
}

// grownList is the SDN list and the UN's people, filled up to a size with invented names. Each of those
// begins like one listed name and ends like another near it, which is mostly from the same country.
func grownList(t testing.TB, size int) *names.Index {
	t.Helper()
	sdn, random := sdnNames(t), rand.New(rand.NewPCG(7, 8))
	listed := sdn
	for _, p := range unPeople(t) {
		listed = append(listed, names.Listed{Text: p.latin(), Kind: names.Person}, names.Listed{Text: p.Original, Kind: names.Person})
	}
	for len(listed) < size {
		i := random.IntN(len(sdn) - 30)
		one, other := sdn[i], sdn[i+1+random.IntN(30)]
		head, _, _ := strings.Cut(one.Text, " ")
		if _, tail, found := strings.Cut(other.Text, " "); found && one.Kind == other.Kind {
			listed = append(listed, names.Listed{Text: head + " " + tail, Kind: one.Kind})
		}
	}
	return names.NewIndex(listed)
}
