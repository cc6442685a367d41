package console

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// serveWith gives a page a request that has this session's cookie.
func serveWith(t *testing.T, s session, path string, serve page) *httptest.ResponseRecorder {
	t.Helper()
	c, err := New(t.Context(), Options{URL: "https://pay.example.com", CookieKey: strings.Repeat("k", minKeyBytes), Log: slog.Default()})
	require.NoError(t, err)
	signedIn, answer := httptest.NewRecorder(), httptest.NewRecorder()
	require.NoError(t, c.cookies.put(signedIn, sessionCookie, s, nameLife))
	r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil)
	for _, line := range signedIn.Header().Values("Set-Cookie") {
		cookie, err := http.ParseSetCookie(line)
		require.NoError(t, err)
		assert.Less(t, len(line), 4096)
		r.AddCookie(cookie)
	}
	c.handler(serve).ServeHTTP(answer, r)
	return answer
}

func TestASessionEndsThoughItsTokensWouldLast(t *testing.T) {
	t.Parallel()
	soon := time.Now().Add(30 * time.Second)
	s := session{tokens: tokens{Token: strings.Repeat("a", 6000), Refresh: strings.Repeat("r", 2000), Expires: soon}, Ends: soon}
	anyPage := signedIn(func(*visit) error { return nil })
	assert.True(t, s.due(pageTime))
	assert.Equal(t, http.StatusOK, serveWith(t, s, "/", anyPage).Code)

	s.Ends = time.Now()
	assert.False(t, s.due(pageTime))
	assert.Equal(t, "/sign-in?next=%2F", serveWith(t, s, "/", anyPage).Header().Get("Location"))
}

func TestADownloadHasLongerThanAPage(t *testing.T) {
	t.Parallel()
	for path, long := range map[string]bool{"/statement.csv": true, "/statement.xml": true, "/statement": false} {
		var deadline time.Time
		serveWith(t, session{}, path, func(v *visit) error { deadline, _ = v.ctx.Deadline(); return nil })
		assert.Equal(t, long, time.Until(deadline) > pageTime, path)
	}
}
