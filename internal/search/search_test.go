package search_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	_ "github.com/sluice-gateway/sluice/internal/kinds"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/search"
)

func TestWhatATextFinds(t *testing.T) {
	t.Parallel()
	s := process.Begin(&pb.Status{Org: "acme", Id: "inv-1042", Kind: pb.Kind_KIND_PAYMENT, Process: &pb.Status_Payment{Payment: &pb.Payment{
		Beneficiary: &pb.Beneficiary{Name: "Zoë O’Brien-Größe, Łódź 山田太郎 Иванов", Iban: "DE89370400440532013000", SortCode: "200415"},
		Memo:        "INV/2027/001, was NL91 ABNA 0417 1643 00", CreditorReference: "RF18539007547034",
	}}})
	finds := func(text string) bool {
		q, err := search.Parse(&pb.ListRequest{Text: text})
		require.NoError(t, err)
		return q.Within("acme", false, nil).MetBy(search.Describe(s, nil))
	}
	for _, text := range []string{
		"zoe", "ZOË", "Zoe\u0308", "o'brien", "obrien grosse", "lodz", "山田", "ИВАН", "grö", "inv-1042", "1042", "INV/2027/001", "2027 inv",
		"de89 3704 0044 0532 0130 00", "zoe DE89 3704 0044 0532 0130 00 1042", "DE893704004405", "NL91ABNA0417164300", "NL91 ABNA 0417 1643 00",
		"RF18 5390 0754 7034", "20-04-15", "200415", s.GetReference(), strings.ToLower(s.GetReference()[:15]),
	} {
		assert.True(t, finds(text), text)
	}
	for _, text := range []string{"zo", "zoey", "zoe smith", "104", "inv-10420", "INV/2027/002", "GB29 NWBK 6016 1331 9268 19", "acme", "田中"} {
		assert.False(t, finds(text), text)
	}
}

func TestBadFiltersAreNamed(t *testing.T) {
	t.Parallel()
	for want, req := range map[string]*pb.ListRequest{
		"text: needs a letter":            {Text: "%_*"},
		"text: has 501 characters":        {Text: strings.Repeat("é", 501)},
		"text: has 21 words":              {Text: "a b c d e f g h i j k l m n o p q r s t u"},
		`minAmount: "1,000"`:              {MinAmount: "1,000"},
		`maxAmount: "-5"`:                 {MaxAmount: "-5"},
		"maxAmount: is less than":         {MinAmount: "10", MaxAmount: "9.99"},
		`startedAfter: "01/02/2027"`:      {StartedAfter: "01/02/2027"},
		"startedBefore: is earlier":       {StartedAfter: "2027-01-02", StartedBefore: "2027-01-02T00:30:00+01:00"},
		"account: must be":                {Account: "demo/eur"},
		`metadata: the key "" must be 1 `: {Metadata: map[string]string{"": "x"}},
	} {
		_, err := search.Parse(req)
		assert.ErrorContains(t, err, want)
	}
}

func TestAPageThatIsCutShortIsDamaged(t *testing.T) {
	t.Parallel()
	page := search.Pack([]search.Document{{Terms: []string{"word"}}}).Pages[0]
	for size := 1; size < len(page.Data); size++ {
		assert.ErrorIs(t, search.All(1).Add(search.Page{Key: page.Key, Data: page.Data[:size]}, search.Clause{High: "z"}), search.ErrDamaged)
	}
}
