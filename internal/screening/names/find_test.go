package names_test

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sluice-gateway/sluice/internal/screening/names"
)

// The seed is fixed, so that every run is the same. -rapid.seed=0 picks a random one.
var _ = flag.Set("rapid.seed", "1")

func listOfOne(text string, kind names.Kind) *names.Index {
	return names.NewIndex([]names.Listed{{Text: text, Kind: kind}})
}

func TestKnownEvasionsAreFoundOnTheRealListAndOnAListOfOne(t *testing.T) {
	t.Parallel()
	var sdn realLists
	sdn.addOFAC(t, "2021-07-complete", "sdn.csv", "alt.csv")
	index := names.NewIndex(sdn.listed)
	for _, line := range strings.Split(strings.TrimRight(dataText(t, "..", "faults", "names.tsv"), "\n"), "\n")[1:] {
		text, entry, _ := strings.Cut(line, "\t")
		if entry == "" {
			assert.Empty(t, index.Find(text), text)
			assert.Empty(t, index.FindInProse(text), text)
			continue
		}
		i := slices.IndexFunc(sdn.listed, func(l names.Listed) bool { return l.Text == entry })
		for _, matches := range [][]names.Match{index.Find(text), index.FindInProse(text)} {
			assert.True(t, slices.ContainsFunc(matches, func(m names.Match) bool { return sdn.ids[m.Position] == sdn.ids[i] }), text)
		}
		assert.Len(t, listOfOne(entry, sdn.listed[i].Kind).Find(text), 1, text)
	}
}

// The texts are model-labelled.
func TestWhatCountsAsANameInsideAText(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		listed        string
		kind          names.Kind
		found, passed []string
	}{
		{"HALVORSEN, Ingrid Solveig", names.Person, []string{
			"rent for ingrid halvorsen march", "INV2041HALVORSEN INGRID SOLVEIG", "to Ingird Solveig Halvorsen, Oslo", "payIngridHalvorsen",
			"p a y t o i n g r i d h a l v o r s e n n o w", "Ref 7 I.N.G.R.I.D H.A.L.V.O.R.S.E.N", "Оплата Ингрид Халворсен по счету 5",
		}, []string{"Ingrid Smith and Gunnar Halvorsen", "Gunnar Halvorsen and Ingrid Smith", "Gunnar Halvorsen, Ingrid Smith"}},
		{"WANG, Xiaoming", names.Person, []string{"付款给王小明的货款"}, []string{"付款给王大力的货款"}},
		{"ZHANG, Xiaoqing", names.Person, []string{"Fee for Chang Hsiao-ching, Taipei"}, []string{"Fee for Chang Mei-ling, Taipei"}},
		{"KIM, Chol Min", names.Person, []string{"Acme Ltd c/o 김철민"}, []string{"Acme Ltd c/o 김영수"}},
		{"AL-MANSOUR, Khaled", names.Person, []string{"دفعة إلى خالد المنصور, invoice 5"}, []string{"دفعة إلى خالد السعيد"}},
		{"AZIZ, Abdul", names.Person, []string{"Loan to Abdul Aziz, 4 High Street"}, []string{"4 King Abdul Aziz Street"}},
		{"Korvax Shipping / Bellamy Marine Works", names.Unstated, []string{"Freight to Korvax Shipping in May"}, []string{"Shipping, marine works"}},
		{"KRVX BOSNIA AND HERZEGOVINA", names.Unstated, []string{"Gift to KRVX Bosnia and Herzegovina"}, []string{"Mostar, Bosnia and Herzegovina"}},
		{"Tobiasz Adamek al-Korvani", names.Person, []string{"Jane Smith Tobiasz Adamek al-Korvani"}, []string{"Tobiasz Adamek al-Belluri"}},
		{"MARIA", names.Craft, []string{"Bunkers for MV Maria", "Acme Ltd FBO Maria"}, []string{"Gift for Maria", "Maria Jensen, rent", "Via Santa Maria 4"}},
		{"STAR", names.Unstated, []string{"Jane Smith t/a Star"}, []string{"Five star hotel", "Star Bakery Ltd, Leeds"}},
		{"GENERAL TRADING LLC", names.Unstated, []string{"Invoice 4, General Trading LLC"}, []string{"Korvax General Trading LLC"}},
		{"KORVAXIMPEX OAO", names.Unstated, []string{"spare parts korvaximpex order 12", "Jane Smith Korvaksimpex Bellamy"}, []string{"Korvax order 12"}},
	} {
		index := listOfOne(c.listed, c.kind)
		for _, text := range c.found {
			assert.Len(t, index.FindInProse(text), 1, text)
			assert.Len(t, index.Find(text), 1, text)
		}
		for _, text := range c.passed {
			assert.Empty(t, index.FindInProse(text), text)
		}
	}
}

func TestANameWithAnotherWordInPlaceOfOneIsNotALongerText(t *testing.T) {
	t.Parallel()
	index := listOfOne("Korvax Bellamy Banking Corporation", names.Unstated)
	assert.Empty(t, index.Find("Korvax Bellamy Trust Limited"))
	assert.Len(t, index.Find("Korvax Bellamy Banking London Branch"), 1)
	assert.Len(t, listOfOne("HALVORSEN, Ingrid Solveig", names.Person).Find("Ingrid Halvorsen Oslo"), 1)
}

func TestACommonWordAloneMatchesAsANameButNotAsAMemo(t *testing.T) {
	t.Parallel()
	index := listOfOne("FREEDOM", names.Craft)
	assert.Len(t, index.Find("Freedom"), 1)
	assert.Empty(t, index.FindInProse("Freedom"))
}

func TestWhyQuotesTheWordsInsideTheText(t *testing.T) {
	t.Parallel()
	matches := listOfOne("Korvax Shipping", names.Unstated).Find("Jane Smith t/a Korvax Shipping, Leeds")
	require.Len(t, matches, 1)
	assert.Equal(t, `the text has "Korvax Shipping": the same words`, matches[0].Why)
}

func TestNoSurroundingsHideADistinctiveName(t *testing.T) {
	t.Parallel()
	index := listOfOne("OKONKWO, Tobiasz", names.Person)
	around := rapid.OneOf(rapid.String(), rapid.StringMatching(`[abkoO1 ,./&]{0,40}`))
	rapid.Check(t, func(t *rapid.T) {
		text := around.Draw(t, "before") + " Tobiasz Okonkwo " + around.Draw(t, "after")
		require.Len(t, index.Find(text), 1)
	})
}
