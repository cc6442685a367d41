package rail_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

var transfer = rail.Transfer{
	Reference: "SL1", Amount: money.Amount{Minor: 12550, Currency: "EUR"}, Memo: "Invoice 1042",
	Beneficiary: rail.Beneficiary{Name: "Ada", IBAN: "DE89370400440532013000"},
}

const amount = `"amount": {"value": "125.50", "currency": "EUR"}`

func serve(t *testing.T, handler http.HandlerFunc) rail.HTTP {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return rail.NewHTTP(server.URL+"/", "key", time.Hour)
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestSendUsesTheReferenceAsItsIdempotencyKey(t *testing.T) {
	t.Parallel()
	answer, err := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		assert.Equal(t, "POST /transfers", r.Method+" "+r.URL.Path)
		assert.Equal(t, "SL1", r.Header.Get("Idempotency-Key"))
		assert.Equal(t, "Bearer key", r.Header.Get("Authorization"))
		assert.JSONEq(t, `{"reference": "SL1", `+amount+`, "memo": "Invoice 1042",
			"beneficiary": {"name": "Ada", "iban": "DE89370400440532013000"}}`, string(body))
		answering(http.StatusAccepted, `{"reference": "SL1", "state": "pending", "extra": 1}`)(w, r)
	}).Send(t.Context(), transfer)
	require.NoError(t, err)
	assert.Equal(t, rail.Answer{Reference: "SL1", State: rail.Pending}, answer)
}

func TestOnlySettledAndReturnedMeanThatMoneyLeft(t *testing.T) {
	t.Parallel()
	for state, left := range map[rail.State]bool{rail.Pending: false, rail.Declined: false, rail.Settled: true, rail.Returned: true} {
		answer, err := serve(t, answering(http.StatusOK, `{"reference": "SL1", `+amount+`, "state": "`+string(state)+`"}`)).LookUp(t.Context(), "SL1")
		require.NoError(t, err)
		assert.Equal(t, rail.Answer{Reference: "SL1", Amount: transfer.Amount, State: state}, answer)
		assert.Equal(t, left, answer.Left(), state)
	}
}

func TestA404IsAnAnswerOnlyToALookUp(t *testing.T) {
	t.Parallel()
	carrier := serve(t, http.NotFound)
	answer, err := carrier.LookUp(t.Context(), "SL1")
	require.NoError(t, err)
	assert.Equal(t, rail.NotFound, answer.State)
	_, err = carrier.Send(t.Context(), transfer)
	require.Error(t, err)
}

func TestAnUnclearAnswerIsAnErrorAndNeverADecline(t *testing.T) {
	t.Parallel()
	for name, handler := range map[string]http.HandlerFunc{
		"a failure":             answering(http.StatusInternalServerError, `Ada`),
		"a decline in an error": answering(http.StatusUnprocessableEntity, `{"reference": "SL1", "state": "declined"}`),
		"no body":               answering(http.StatusOK, ``),
		"another transfer":      answering(http.StatusOK, `{"reference": "SL2", "state": "declined"}`),
		"an unknown state":      answering(http.StatusOK, `{"reference": "SL1", "state": "failed"}`),
		"not found in a body":   answering(http.StatusOK, `{"reference": "SL1", "state": "not found"}`),
		"settled, no amount":    answering(http.StatusOK, `{"reference": "SL1", "state": "settled"}`),
		"a redirect": func(w http.ResponseWriter, r *http.Request) {
			assert.NotEqual(t, "/elsewhere", r.URL.Path)
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
		},
	} {
		carrier := serve(t, handler)
		_, err := carrier.Send(t.Context(), transfer)
		require.Error(t, err, name)
		assert.NotContains(t, err.Error(), "Ada", name)
		_, err = carrier.LookUp(t.Context(), "SL1")
		require.Error(t, err, name)
	}
}

func TestADroppedConnectionIsNotResentBehindOurBack(t *testing.T) {
	t.Parallel()
	var sends atomic.Int32
	carrier := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			sends.Add(1)
			panic(http.ErrAbortHandler)
		}
		http.NotFound(w, r)
	})
	// net/http retries only on a connection that it has used before.
	_, err := carrier.LookUp(t.Context(), "SL1")
	require.NoError(t, err)
	_, err = carrier.Send(t.Context(), transfer)
	require.Error(t, err)
	assert.EqualValues(t, 1, sends.Load())
}
