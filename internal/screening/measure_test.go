package screening_test

import (
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/screening"
)

func fullDir(t testing.TB) string {
	t.Helper()
	return testenv.Data(t, "ofac", "2021-07-complete")
}

func readCSV(t testing.TB, path string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(strings.TrimSuffix(readFile(t, path), "\x1a"))).ReadAll()
	require.NoError(t, err)
	return rows
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func sdnRow(id int, name, kind string) string {
	return fmt.Sprintf("%d,\"%s\",%s%s\r\n", id, strings.ReplaceAll(name, `"`, `""`), kind, strings.Repeat(",-0- ", 9))
}

type files map[string]string

func (f files) writeTo(t testing.TB, dir string) string {
	t.Helper()
	for name, content := range f {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

func open(t testing.TB, dir string) *screening.List {
	t.Helper()
	list, err := screening.OpenList(dir)
	require.NoError(t, err)
	return list
}

func screen(t testing.TB, list *screening.List, name string) screening.Result {
	t.Helper()
	result, err := list.Screen(t.Context(), []process.Screenable{{Sort: process.Name, Text: name}})
	require.NoError(t, err)
	return result
}

func finds(t testing.TB, list *screening.List, name, id string) bool {
	t.Helper()
	return slices.ContainsFunc(screen(t, list, name).Hits, func(h screening.Hit) bool { return h.ID == id })
}

// foundShare is the share of entries that are found by their name after a change.
func foundShare(t testing.TB, list *screening.List, entries [][]string, change func(*rand.Rand, string) string) float64 {
	t.Helper()
	random, found := rand.New(rand.NewPCG(1, 2)), 0
	for _, entry := range entries {
		if finds(t, list, change(random, entry[1]), entry[0]) {
			found++
		}
	}
	return float64(found) / float64(len(entries))
}

// mistype makes one error at any place, spaces and punctuation included.
func mistype(random *rand.Rand, name string) string {
	for {
		i, letter := random.IntN(len(name)), string(rune('A'+random.IntN(26)))
		j := min(i+1, len(name)-1)
		swapped := []byte(name)
		swapped[i], swapped[j] = swapped[j], swapped[i]
		errors := []string{name[:i] + letter + name[i+1:], name[:i] + letter + name[i:], name[:i] + name[i+1:], string(swapped)}
		if typed := errors[random.IntN(len(errors))]; !strings.EqualFold(typed, name) {
			return typed
		}
	}
}

func reorder(random *rand.Rand, name string) string {
	words := strings.Fields(strings.ReplaceAll(name, ",", " "))
	random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
	return strings.Join(words, " ")
}

func mistypeAndReorder(random *rand.Rand, name string) string {
	return mistype(random, reorder(random, name))
}

func syntheticPeople(t testing.TB) (people []string) {
	t.Helper()
	for _, row := range readCSV(t, testenv.Data(t, "name-matching", "yente_negatives_us.csv"))[1:] {
		people = append(people, row[0])
	}
	return people
}

func hitShare(t testing.TB, list *screening.List, people []string) float64 {
	t.Helper()
	hit := 0
	for _, name := range people {
		hit += min(1, len(screen(t, list, name).Hits))
	}
	return float64(hit) / float64(len(people))
}

type pair struct {
	asked, listed, kind string
	match               bool
	// heldOut marks the third of the pairs that the first tuning did not see. Later tuning saw its errors.
	heldOut bool
}

func labelledPairs(t testing.TB) (pairs []pair) {
	t.Helper()
	for _, row := range readCSV(t, testenv.Data(t, "name-matching", "labelled_pairs.csv"))[1:] {
		p := pair{asked: row[3], listed: row[4], kind: "-0- ", match: row[5] == "true", heldOut: sha256.Sum256([]byte(row[1]))[0]%3 == 0}
		if row[2] == "Person" {
			p.kind = "individual"
		}
		pairs = append(pairs, p)
	}
	return pairs
}

type tally struct{ right, extra, missed float64 }

func (c tally) recall() float64 { return c.right / (c.right + c.missed) }
func (c tally) f1() float64     { return 2 * c.right / (2*c.right + c.extra + c.missed) }

func (c tally) String() string {
	return fmt.Sprintf("F1 %.3f, recall %.3f, precision %.3f", c.f1(), c.recall(), c.right/(c.right+c.extra))
}

// judge writes one side of the pairs into lists of a size, and screens the other side.
func judge(t testing.TB, pairs []pair, listSize int) (c tally) {
	t.Helper()
	dir := t.TempDir()
	for chunk := range slices.Chunk(pairs, listSize) {
		var sdn strings.Builder
		for i, p := range chunk {
			sdn.WriteString(sdnRow(i, p.listed, p.kind))
		}
		list := open(t, files{"sdn.csv": sdn.String()}.writeTo(t, dir))
		for i, p := range chunk {
			switch hit := finds(t, list, p.asked, fmt.Sprint(i)); {
			case hit && p.match:
				c.right++
			case hit:
				c.extra++
			case p.match:
				c.missed++
			}
		}
	}
	return c
}
