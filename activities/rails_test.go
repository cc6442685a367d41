package activities_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/activities"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

const (
	keyLife = 30 * time.Minute
	// broken makes the bank answer 500.
	broken rail.State = "broken"

	send, lookUp = http.MethodPost, http.MethodGet
)

// submit runs Submit once against a bank that has these answers, and returns the calls that the bank got.
func (p payment) submit(t *testing.T, toLookUp, toSend rail.State) (state rail.State, calls []string, err error) {
	t.Helper()
	var mu sync.Mutex
	bank := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		calls = append(calls, r.Method)
		answer := toLookUp
		if r.Method == send {
			answer = toSend
			_, err := transfer.SentTo(r.Context(), p.db, "bank", p.hold.Reference)
			assert.NoError(t, err, "the submission is committed before anything is sent")
		}
		switch answer {
		case broken:
			w.WriteHeader(http.StatusInternalServerError)
		case rail.NotFound:
			w.WriteHeader(http.StatusNotFound)
		default:
			assert.NoError(t, json.NewEncoder(w).Encode(rail.Answer{Reference: p.hold.Reference, Amount: p.hold.Amount, State: answer}))
		}
	}))
	rails := activities.Rails{DB: p.db, Partners: map[process.Partner]rail.Rail{"bank": rail.NewHTTP(bank.URL, "", keyLife)}}
	answer, err := rails.Submit(t.Context(), "bank", p.hold, rail.Transfer{Reference: p.hold.Reference, Amount: p.hold.Amount})
	bank.Close()
	return answer.State, calls, err
}

func (p payment) begin(t *testing.T, at time.Time) (s transfer.Submission) {
	t.Helper()
	require.NoError(t, p.db.Write(t.Context(), func(tx store.Tx) (err error) {
		s, err = transfer.BeginSubmission(t.Context(), tx, p.hold.Reference, "bank", at)
		return err
	}))
	return s
}

func TestAnUnclearFirstSendIsLookedUpAndNotRepeated(t *testing.T) {
	t.Parallel()
	p, start := reserved(t), time.Now().Truncate(time.Microsecond)
	_, calls, err := p.submit(t, rail.NotFound, broken)
	require.Error(t, err)
	assert.Equal(t, []string{lookUp, send}, calls)
	end := time.Now()

	state, calls, err := p.submit(t, rail.Settled, rail.Pending)
	require.NoError(t, err)
	assert.Equal(t, rail.Settled, state)
	assert.Equal(t, []string{lookUp}, calls)
	assert.WithinRange(t, p.begin(t, end.Add(time.Hour)).FirstSent, start, end, "a retry never moves the time of the first send")
}

func TestOnlyATransferThatIsNotFoundWithinTheKeysLifeIsResent(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		age         time.Duration
		found, want rail.State
		calls       []string
	}{
		"not found":                     {keyLife - 2*time.Minute, rail.NotFound, rail.Pending, []string{lookUp, send}},
		"not found, too late to arrive": {keyLife - partner.Timeout/2, rail.NotFound, rail.NotFound, []string{lookUp}},
		"not found, the key forgotten":  {2 * keyLife, rail.NotFound, rail.NotFound, []string{lookUp}},
		"settled, the key forgotten":    {2 * keyLife, rail.Settled, rail.Settled, []string{lookUp}},
		"pending":                       {0, rail.Pending, rail.Pending, []string{lookUp}},
		"declined":                      {0, rail.Declined, rail.Declined, []string{lookUp}},
		"the look-up fails":             {0, broken, "", []string{lookUp}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := reserved(t)
			p.begin(t, time.Now().Add(-c.age))
			state, calls, err := p.submit(t, c.found, rail.Pending)
			assert.Equal(t, c.found == broken, err != nil, "error: %v", err)
			assert.Equal(t, c.want, state)
			assert.Equal(t, c.calls, calls)
		})
	}
}

func TestNothingIsSentWithoutAnOpenHold(t *testing.T) {
	t.Parallel()
	released, posted := reserved(t), reserved(t)
	_, err := released.end(t, cancelling, running())
	require.NoError(t, err)
	posted.begin(t, time.Now())
	_, err = posted.end(t, completing, running())
	require.NoError(t, err)

	for name, p := range map[string]payment{"never reserved": newPayment(t), "released": released, "posted": posted} {
		state, calls, err := p.submit(t, rail.NotFound, rail.Pending)
		require.NoError(t, err, name)
		assert.Equal(t, name != "posted", state == rail.Withheld, "only what was never sent is withheld: %s", name)
		assert.NotContains(t, calls, send, name)
	}
}

func TestNothingIsSentAfterRecover(t *testing.T) {
	t.Parallel()
	begun := reserved(t)
	begun.begin(t, time.Now())
	for name, p := range map[string]payment{"a first send": reserved(t), "a resend": begun} {
		_, err := p.db.Recover(t.Context(), running(), transfer.Submitted)
		require.NoError(t, err)
		_, calls, err := p.submit(t, rail.NotFound, rail.Pending)
		require.ErrorIs(t, err, store.ErrTerminated, name)
		assert.Empty(t, calls, name)
	}
}

func TestAnUnknownRailDoesNotBeginASubmission(t *testing.T) {
	t.Parallel()
	p := reserved(t)
	_, err := (&activities.Rails{DB: p.db}).Submit(t.Context(), "bank", p.hold, rail.Transfer{Reference: p.hold.Reference})
	require.ErrorContains(t, err, "no rail named bank")
	assert.True(t, p.begin(t, time.Now()).First)
}

func TestAFrozenAccountsPaymentIsNotSentAgain(t *testing.T) {
	t.Parallel()
	p := reserved(t)
	p.begin(t, time.Now())
	require.NoError(t, (&activities.Ledger{DB: p.db}).Freeze(t.Context(), "case", p.hold.Account))
	state, calls, err := p.submit(t, rail.NotFound, rail.Pending)
	require.NoError(t, err)
	assert.Equal(t, rail.NotFound, state, "the first send may yet arrive, so the money stays held")
	assert.NotContains(t, calls, send)
}

func TestAFirstSendFindsATransferThatARestoreHasLost(t *testing.T) {
	t.Parallel()
	state, calls, err := reserved(t).submit(t, rail.Settled, rail.Pending)
	require.NoError(t, err)
	assert.Equal(t, rail.Settled, state)
	assert.Equal(t, []string{lookUp}, calls)
}
