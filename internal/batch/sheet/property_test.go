package sheet_test

import (
	encoding "encoding/csv"
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// TestMain fixes the seed, so that every run is the same. -rapid.seed=0 picks a random one.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

func TestAnySpellingGivesTheSamePayments(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(rt *rapid.T) {
		marks := rapid.SampledFrom([][2]string{{"", "."}, {",", "."}, {"'", "."}, {"", ","}, {".", ","}, {"\u00a0", ","}}).Draw(rt, "marks")
		layout := rapid.SampledFrom([]string{"%s", "€%s", "%s €", "EUR %s"}).Draw(rt, "layout")
		spell := func(minor int) string {
			whole := fmt.Sprint(minor / 100)
			for i := len(whole) - 3; i > 0; i -= 3 {
				whole = whole[:i] + marks[0] + whole[i:]
			}
			return fmt.Sprintf(layout, fmt.Sprintf("%s%s%02d", whole, marks[1], minor%100))
		}
		order := rapid.Permutation([]int{0, 1, 2}).Draw(rt, "order")
		var lines [][]string
		add := func(cells ...string) {
			lines = append(lines, []string{cells[order[0]], cells[order[1]], cells[order[2]]})
		}
		if rapid.Bool().Draw(rt, "title") {
			lines = append(lines, []string{"Payroll; January, 2027"}, nil)
		}
		add("Employee", "IBAN", "Net pay")
		var want []string
		sum, subtotal := 0, 0
		for _, minor := range rapid.SliceOfN(rapid.IntRange(1, 1e10), 1, 12).Draw(rt, "amounts") {
			name := rapid.SampledFrom([]string{"Ann", "Lee, \"Al\"", "Total Energies", "Zoë;\nMüller"}).Draw(rt, "name")
			add(name, iban, spell(minor))
			want = append(want, fmt.Sprintf("%d %s @ %d.%02d", len(lines), strings.ReplaceAll(name, "\n", " "), minor/100, minor%100))
			sum, subtotal = sum+minor, subtotal+minor
			switch rapid.IntRange(0, 5).Draw(rt, "then") {
			case 1:
				lines = append(lines, nil)
			case 2:
				add("Employee", "IBAN", "Net pay")
			case 3:
				add("Subtotal", "", spell(subtotal))
				subtotal = 0
			}
		}
		separator, crlf := rapid.SampledFrom([]rune(",;\t|")).Draw(rt, "separator"), rapid.Bool().Draw(rt, "crlf")
		withTotal := func(total int) string {
			add("Grand total", "", spell(total))
			var file strings.Builder
			w := encoding.NewWriter(&file)
			w.Comma, w.UseCRLF = separator, crlf
			require.NoError(rt, w.WriteAll(lines))
			lines = lines[:len(lines)-1]
			return file.String()
		}
		require.Equal(rt, strings.Join(want, "|"), read(t, withTotal(sum)))
		_, err := rowsOf(t.Context(), withTotal(sum+1))
		require.ErrorContains(rt, err, "the rows add up to")
	})
}
