package screening_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/screening"
)

func TestAccuracyOnLabelledPairs(t *testing.T) {
	t.Parallel()
	pairs := labelledPairs(t)
	for name, change := range map[string]func(*pair){
		"as labelled":   func(*pair) {},
		"turned round":  func(p *pair) { p.asked, p.listed = p.listed, p.asked },
		"without types": func(p *pair) { p.kind = "-0- " },
	} {
		changed := slices.Clone(pairs)
		for i := range changed {
			change(&changed[i])
		}
		for _, listSize := range []int{1, len(pairs)} {
			got := judge(t, changed, listSize)
			t.Logf("%s, in lists of %d: %s", name, listSize, got)
			assert.GreaterOrEqual(t, got.f1(), 0.85, name)
			assert.GreaterOrEqual(t, got.recall(), 0.90, name)
		}
	}
}

func TestAccuracyOnTheFullList(t *testing.T) {
	t.Parallel()
	list, entries := open(t, fullDir(t)), readCSV(t, fullDir(t)+"/sdn.csv")
	assert.GreaterOrEqual(t, foundShare(t, list, entries, mistype), 0.98)
	assert.GreaterOrEqual(t, foundShare(t, list, entries, reorder), 0.98)
	assert.GreaterOrEqual(t, foundShare(t, list, entries, mistypeAndReorder), 0.98)
	assert.LessOrEqual(t, hitShare(t, list, syntheticPeople(t)), 0.02)

	for _, name := range []string{
		"Ada Tiles GmbH", "Acme Ltd", "Acme Supply Inc", "Global Logistics LLC", "Smith & Sons", "Sunrise Bakery",
		"Atlas Software Inc", "First National Bank", "Green Energy Solutions", "National Bank of Canada", "Banco Nacional de Costa Rica",
	} {
		assert.Empty(t, screen(t, list, name).Hits, name)
	}
	for name, want := range map[string]screening.Hit{
		"Banco Nacional de Cuba": {ID: "306", Name: "BANCO NACIONAL DE CUBA", List: "OFAC SDN", Score: 1, Why: "the same words"},
		"National Bank of Cuba":  {ID: "306", Name: "NATIONAL BANK OF CUBA", List: "OFAC SDN", Score: 1, Why: "an alias: the same words"},
	} {
		hits := screen(t, list, name).Hits
		require.NotEmpty(t, hits, name)
		want.EntryVersion = hits[0].EntryVersion
		assert.Equal(t, want, hits[0])
	}
}

func TestHitsAreTheBestFiftyEntries(t *testing.T) {
	t.Parallel()
	var sdn strings.Builder
	for id := range 60 {
		sdn.WriteString(sdnRow(id, "HALVORSEN, Ingrid Solveig", "individual"))
	}
	alt := "59,1,aka,Ingrid Halvorsen,-0-\n59,2,aka,Ingrid Halvorsen,-0-\n"
	hits := screen(t, open(t, files{"sdn.csv": sdn.String(), "alt.csv": alt}.writeTo(t, t.TempDir())), "Ingrid Halvorsen").Hits
	require.Len(t, hits, 50)
	assert.Equal(t, []string{"59", "0", "48"}, []string{hits[0].ID, hits[1].ID, hits[49].ID})
}
