package testbed

import (
	"io"
	"net/http"

	"github.com/stretchr/testify/require"
)

// PlainCall makes a JSON call that must succeed. It does not hold the answer against the OpenAPI document,
// which would be timed in a benchmark, and does not describe an older release.
func (w *World) PlainCall(by *User, method, path string, body io.Reader) []byte {
	w.T.Helper()
	req, err := http.NewRequestWithContext(w.T.Context(), method, w.HTTPURL+path, body)
	require.NoError(w.T, err)
	req.Header.Set("Authorization", "Bearer "+by.Token)
	res, err := http.DefaultClient.Do(req)
	require.NoError(w.T, err)
	defer res.Body.Close()
	answer, err := io.ReadAll(res.Body)
	require.NoError(w.T, err)
	require.Equal(w.T, http.StatusOK, res.StatusCode, "%s: %.2000s", path, answer)
	return answer
}
