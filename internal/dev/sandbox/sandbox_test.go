package sandbox_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

var secret = signing.NewSecret()

func open(t *testing.T, file, callbackURL string) *sandbox.Sandbox {
	t.Helper()
	s, err := sandbox.Open(t.Context(), file, callbackURL, secret)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// send orders the one transfer of these tests, and returns how often the sandbox has now paid it.
func send(t *testing.T, s *sandbox.Sandbox, key, memo string) int {
	t.Helper()
	body, err := json.Marshal(rail.Transfer{Reference: "SL1", Amount: money.Amount{Minor: 100, Currency: "EUR"}, Memo: memo})
	require.NoError(t, err)
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/transfers", bytes.NewReader(body))
	request.Header.Set("Idempotency-Key", key)
	sent, listed := httptest.NewRecorder(), httptest.NewRecorder()
	s.ServeHTTP(sent, request)
	require.Equal(t, http.StatusOK, sent.Code)

	s.ServeHTTP(listed, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/transfers", nil))
	var books sandbox.Books
	require.NoError(t, json.Unmarshal(listed.Body.Bytes(), &books))
	return len(books.Transfers)
}

func TestAKeyOutlivesARestartButNotItsLife(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const silent = "sandbox:silent"
		file := filepath.Join(t.TempDir(), "sandbox.db")
		s := open(t, file, "")
		assert.Equal(t, 1, send(t, s, "k", silent))
		require.NoError(t, s.Close())

		s = open(t, file, "")
		time.Sleep(sandbox.KeyLife - time.Second) // on the fake clock
		assert.Equal(t, 1, send(t, s, "k", silent))
		time.Sleep(time.Second)
		assert.Equal(t, 2, send(t, s, "k", silent), "a forgotten key pays again")
		assert.Equal(t, 3, send(t, s, "", silent))
		assert.Equal(t, 4, send(t, s, "", silent), "no key is no protection")
	})
}

type delivery struct{ id, body string }

// receiver answers signed callbacks with the statuses in turn, and with the last from then on.
func receiver(t *testing.T, statuses ...int) (url string, next func() delivery) {
	t.Helper()
	deliveries := make(chan delivery, 100)
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // Close cut the call short.
		}
		assert.NoError(t, signing.Verify([]string{secret}, r.Header, body))
		w.WriteHeader(statuses[min(int(calls.Add(1)), len(statuses))-1])
		deliveries <- delivery{r.Header.Get(signing.HeaderID), string(body)}
	}))
	t.Cleanup(server.Close)
	return server.URL, func() (d delivery) {
		select {
		case d = <-deliveries:
		case <-time.After(30 * time.Second):
			require.FailNow(t, "no callback came")
		}
		return d
	}
}

func TestACallbackIsRetriedUnchangedBeforeTheNextIsSent(t *testing.T) {
	t.Parallel()
	url, next := receiver(t, http.StatusServiceUnavailable, http.StatusNotFound, http.StatusOK)
	send(t, open(t, filepath.Join(t.TempDir(), "sandbox.db"), url), "k", "sandbox:return")
	first := next()
	assert.Contains(t, first.body, callback.TransferSettled)
	assert.Equal(t, first, next())
	assert.Equal(t, first, next())
	assert.Contains(t, next().body, callback.TransferReturned)
}

func TestAnOwedCallbackIsResumedAfterARestartUntilItIsTaken(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "sandbox.db")
	down, refused := receiver(t, http.StatusServiceUnavailable)
	s := open(t, file, down)
	send(t, s, "k", "")
	owed := refused()
	require.NoError(t, s.Close())

	up, taken := receiver(t, http.StatusOK)
	open(t, file, up)
	assert.Equal(t, owed, taken())

	db, err := store.OpenSQLite(file)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	assert.Eventually(t, func() bool {
		left, err := store.One(t.Context(), db, store.Value[int], `SELECT COUNT(*) FROM outbox`)
		return err == nil && left == 0
	}, 30*time.Second, 5*time.Millisecond)
}
