package reconcile_test

import (
	"archive/zip"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/nacha"
)

func zipped(t *testing.T, files map[string]string) string {
	t.Helper()
	var out strings.Builder
	w := zip.NewWriter(&out)
	for name, content := range files {
		f, err := w.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(f, content)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return out.String()
}

func TestAZipOfMixedStatementsIsReconciled(t *testing.T) {
	t.Parallel()
	b := newFixture(t).withFileBank()
	b.paid(1, 100, "FIRST", "SECOND")
	tally := b.reconcile(zipped(t, map[string]string{
		"march/1.sta": mt940(ourIBAN, 1, 1, 200, 100, "FIRST"), "march/1.pdf": "%PDF",
		"march/2.bai": "01,A,B,260303,0300,1,,,2/\n02,B,A,1,260302,,EUR,2/\n03," + ourIBAN + ",,010,10000,,,015,0,,/\n" +
			"16,495,10000,Z,B1,SECOND,/\n49,20000,3/\n98,20000,1,5/\n99,20000,1,7/\n",
	}))
	assert.Equal(t, []int64{2, 0}, []int64{tally.GetMatched(), tally.GetBankOnly()})
}

func TestUnpackingShowsLife(t *testing.T) {
	t.Parallel()
	b, beats := newFixture(t), 0
	b.Alive = func() { beats++ }
	loaded := b.load(zipped(t, map[string]string{"quiet.csv": csvOf(debit(1, 1, "", "")) + strings.Repeat("\n", 2<<20) + "x,y,z"}))
	assert.Contains(t, loaded.Problem, "quiet.csv")
	assert.Greater(t, beats, 100, "no line was given, and the zip itself takes a few reads")
}

func TestAnACHEntrysIdentificationFindsItsPayment(t *testing.T) {
	t.Parallel()
	b := newFixture(t)
	b.sent("bank")
	reference := process.Reference(b.sent("bank"))
	b.sent("bank")
	for _, known := range []string{string(reference), nacha.Identification(reference)} {
		found, err := b.DB.List(t.Context(), store.Filter{Reference: process.Reference(known)}, 10)
		require.NoError(t, err)
		require.Len(t, found, 1)
		assert.EqualValues(t, reference, found[0].GetReference())
	}
}
