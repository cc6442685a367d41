package screening_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/screening"
)

const yenteClean = `{"responses": {"party": {"status": 200, "results": []}}}`

func serveYente(t *testing.T, match, catalog http.HandlerFunc) *screening.Yente {
	t.Helper()
	mux := http.NewServeMux()
	mux.Handle("POST /match/sanctions", match)
	mux.Handle("GET /catalog", catalog)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return screening.NewYente(server.URL, "key", "sanctions")
}

func yenteSays(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func TestYenteHitsAreTheCandidatesThatThePartnerDoesNotRuleOut(t *testing.T) {
	t.Parallel()
	result, err := serveYente(t, func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		assert.Equal(t, "ApiKey key", r.Header.Get("Authorization"))
		assert.JSONEq(t, `{"queries": {"party": {"schema": "LegalEntity", "properties": {"name": ["Ada"]}}}}`, string(body))
		yenteSays(`{"responses": {"party": {"results": [
			{"id": "a", "caption": "ADA", "score": 0.9, "match": true}, {"id": "b", "score": 0.6, "match": false}, {"id": "c", "score": 0.5}
		]}}}`)(w, r)
	}, http.NotFound).Screen(t.Context(), "Ada")
	require.NoError(t, err)
	const why = "the screening partner reports a match"
	assert.Equal(t, []screening.Hit{{ID: "a", Name: "ADA", Score: 0.9, Why: why}, {ID: "c", Score: 0.5, Why: why}}, result.Hits)
}

func TestYenteNeverCountsAFailedCallAsClean(t *testing.T) {
	t.Parallel()
	for name, match := range map[string]http.HandlerFunc{
		"an unknown dataset":   http.NotFound,
		"a dropped connection": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"a web page":           yenteSays(`<html>`),
		"an empty object":      yenteSays(`{}`),
		"another query":        yenteSays(`{"responses": {"other": {"results": []}}}`),
		"null results":         yenteSays(`{"responses": {"party": {"status": 200, "results": null}}}`),
		"a failed query":       yenteSays(`{"responses": {"party": {"status": 500, "results": []}}}`),
	} {
		_, err := serveYente(t, match, http.NotFound).Screen(t.Context(), "Ada")
		require.Error(t, err, name)
	}
}

func TestYenteNamesTheListVersionWithoutAskingEachTime(t *testing.T) {
	t.Parallel()
	for catalog, want := range map[string]string{
		`{"datasets": [{"name": "sanctions", "version": "2", "index_version": "1"}]}`:             "sanctions 1",
		`{"datasets": [{"name": "sanctions", "version": "2"}, {"name": "peps", "version": "9"}]}`: "sanctions 2",
		`broken`: "sanctions, version not reported",
	} {
		var asked atomic.Int32
		yente := serveYente(t, yenteSays(yenteClean), func(w http.ResponseWriter, r *http.Request) {
			asked.Add(1)
			yenteSays(catalog)(w, r)
		})
		for range 2 {
			result, err := yente.Screen(t.Context(), "Ada")
			require.NoError(t, err)
			assert.Equal(t, screening.Result{ListVersion: want}, result)
		}
		assert.EqualValues(t, 1, asked.Load())
	}
}
