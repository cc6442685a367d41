package testbed

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// JSON calls the JSON API, and returns the status code and the body.
func (u *User) JSON(method, path, body string) (int, string) {
	u.World.T.Helper()
	code, _, answer := Fetch(u.World.T, method, u.World.HTTPURL+path, http.Header{"Authorization": {"Bearer " + u.Token}}, body)
	return code, answer
}

// Fetch makes a request, and holds an answer of the API against the OpenAPI document.
func Fetch(t testing.TB, method, url string, header http.Header, body string) (int, http.Header, string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	req.Header = header
	res, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer res.Body.Close()
	answer, err := io.ReadAll(res.Body)
	require.NoError(t, err)
	assertDocumented(t, res, string(answer))
	return res.StatusCode, res.Header, string(answer)
}
