package testbed

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnAnswerThatBreaksTheDocumentIsCaught(t *testing.T) {
	t.Parallel()
	const path, good = "/v1/orgs/demo/endpoints/e/deliveries", `{"nextPageToken": "", "deliveries": [{"eventId": "e", "eventNumber": "1",
		"state": "DELIVERY_STATE_PENDING", "attempts": 0, "lastResult": "", "nextAttemptAt": "2027-01-02T03:04:05Z"}]}`
	check := func(path string, code int, body string) error {
		return breach(http.MethodGet, path, code, "application/json", body)
	}
	require.NoError(t, check(path, http.StatusOK, good))
	for right, wrong := range map[string]string{
		`"2027-01-02T03:04:05Z"`: `null`, `T03:04:05Z`: ``, `"attempts": 0,`: ``, `"1"`: `1`, `PENDING`: `LOST`, `"eventId"`: `"more": 1, "eventId"`,
	} {
		require.Error(t, check(path, http.StatusOK, strings.Replace(good, right, wrong, 1)), "with %s for %s", wrong, right)
	}
	require.Error(t, check(path+".pdf", http.StatusOK, good))
	require.Error(t, check(path, http.StatusNotFound, `{"error": "not found"}`))
	assert.Error(t, breach(http.MethodGet, path, http.StatusOK, "text/plain", good))
}
