package activities_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/activities"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/screening"
)

// rationed finds a hit for every name, until its calls run out.
type rationed struct{ calls int }

func (r *rationed) Screen(context.Context, []process.Screenable) (screening.Result, error) {
	if r.calls--; r.calls < 0 {
		return screening.Result{}, errors.New("429 Too Many Requests")
	}
	return listed, nil
}

func TestScreeningManyNamesKeepsWhatWasDoneBeforeAFailure(t *testing.T) {
	t.Parallel()
	s, names := activities.Screening{DB: storetest.Open(t), Screener: &rationed{calls: 1}}, []process.Party{}
	require.NoError(t, json.Unmarshal([]byte(`["Ada", "Bob", {"Texts": [{"Text": "Cy"}]}]`), &names), "the release gave bare names")
	done, err := s.ScreenNames(t.Context(), "acme", names, "")
	require.NoError(t, err)
	assert.Equal(t, 1, done.Count)
	require.Len(t, done.Findings.GetHits(), 1)
	assert.Equal(t, "Ada", done.Findings.GetHits()[0].GetScreened())

	_, err = s.ScreenNames(t.Context(), "acme", names[1:], "")
	require.ErrorContains(t, err, "429")
}
