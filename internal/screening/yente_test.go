package screening_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/screening"
)

const yenteClean = `{"responses": {"party": {"status": 200, "results": []}}}`

var ada = []process.Screenable{{Sort: process.Name, Text: "Ada"}}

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
	}, http.NotFound).Screen(t.Context(), ada)
	require.NoError(t, err)
	const why = "the screening partner reports a match"
	for i := range result.Hits {
		result.Hits[i].EntryVersion = ""
	}
	assert.Equal(t, []screening.Hit{{ID: "a", List: "sanctions", Name: "ADA", Score: 0.9, Why: why}, {ID: "c", List: "sanctions", Score: 0.5, Why: why}}, result.Hits)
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
		_, err := serveYente(t, match, http.NotFound).Screen(t.Context(), ada)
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
			result, err := yente.Screen(t.Context(), ada)
			require.NoError(t, err)
			assert.Equal(t, screening.Result{ListVersion: want}, result)
		}
		assert.EqualValues(t, 1, asked.Load())
	}
}

func TestYenteGetsEveryTextCleanedInOneCall(t *testing.T) {
	t.Parallel()
	result, err := serveYente(t, func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		assert.JSONEq(t, `{"queries": {
			"party": {"schema": "Person", "properties": {"name": ["Tobias Okonkwo"], "country": ["de"], "birthDate": ["1990"]}},
			"party-name": {"schema": "LegalEntity", "properties": {"name": ["Tobias Okonkwo"]}},
			"party-2": {"schema": "LegalEntity", "properties": {"name": ["Acme Ltd c/o Korvax SA", "Acme Ltd", "Korvax SA"]}},
			"party-3": {"schema": "LegalEntity", "properties": {"name": ["Invoice 17 for korvax shipping, thanks Ada Lind", "korvax shipping", "thanks Ada Lind", "Ada Lind"]}}
		}}`, string(body))
		yenteSays(`{"responses": {"party": {"results": []}, "party-2": {"results": []}, "party-3": {"results": [{"id": "k", "score": 0.9}]},
			"party-name": {"results": [{"id": "o", "score": 1, "datasets": ["un_sc"], "properties": {"birthDate": ["1962-11-23"]}}]}}}`)(w, r)
	}, http.NotFound).Screen(t.Context(), []process.Screenable{
		{Sort: process.Name, Text: "Ｔo\u200bbias O\u00adkonkwo", Country: "DE", BirthDate: "1990"},
		{Sort: process.Name, Text: "Acme Ltd c/o K o r v a x  S A"},
		{Sort: process.Prose, Text: "Invoice 17 for korvax shipping, thanks Ada Lind"},
	})
	require.NoError(t, err)
	require.Len(t, result.Hits, 2)
	assert.Equal(t, screening.Hit{
		ID: "o", List: "un_sc", Score: 0.85, BirthDates: []string{"1962-11-23"}, EntryVersion: result.Hits[0].EntryVersion,
		Why: "the screening partner reports a match; lowered, since the birth date 1990 differs from the list's",
	}, result.Hits[0])
	assert.Equal(t, 2, result.Hits[1].Text)
}

func TestYenteMustAnswerEveryTextAndIsNotAskedAboutNone(t *testing.T) {
	t.Parallel()
	_, err := serveYente(t, yenteSays(yenteClean), http.NotFound).Screen(t.Context(), append(ada, ada...))
	require.ErrorContains(t, err, `"party-2"`)
	result, err := serveYente(t, http.NotFound, yenteSays(`{"datasets": [{"name": "sanctions", "version": "2"}]}`)).Screen(t.Context(), nil)
	require.NoError(t, err)
	assert.Equal(t, "sanctions 2", result.ListVersion)
}
