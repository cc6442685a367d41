package testbed

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sluice-gateway/sluice/internal/platform/signing"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/screening"
)

// HangingRail answers look-ups, and no send until it is mended. It then settles each at once, and knows no idempotency key.
type HangingRail struct {
	// Hanging counts the sends that wait for an answer.
	Hanging atomic.Int64
	mended  atomic.Bool
	// dropped ends the sends that hang, with no answer.
	dropped chan struct{}

	mu    sync.Mutex
	paid  map[process.Reference]int
	moved map[process.Reference]rail.Answer
}

// NewHangingRail makes one, and the flag for a stack in which it carries SEPA. A rail that works carries SEPA Instant.
// The orgs demo and other each have an account eur.
func NewHangingRail(t testing.TB) (hanging *HangingRail, config string) {
	t.Helper()
	hanging, working := &HangingRail{}, &HangingRail{}
	working.mended.Store(true)
	return hanging, WithConfig(t, fmt.Sprintf(`
approval: {thresholds: {EUR: 10000}}
accounts: [{org: demo, id: eur, currency: EUR, opening: 1000000}, {org: other, id: eur, currency: EUR, opening: 1000000}]
screening: {url: %[2]q}
partners:
  hanging: {url: %[1]q, secrets: [%[3]s], currencies: [EUR], schemes: [SEPA], keyLife: 30m}
  working: {url: %[2]q, secrets: [%[3]s], currencies: [EUR], schemes: [SEPA_INSTANT], keyLife: 30m}`,
		hanging.serve(t), working.serve(t), signing.NewSecret()))
}

// Mend has new sends answered. Those that hang go on hanging.
func (h *HangingRail) Mend() { h.mended.Store(true) }

// Drop breaks the connections of the sends that hang.
func (h *HangingRail) Drop() { close(h.dropped) }

// Paid says how often each transfer was paid.
func (h *HangingRail) Paid() map[process.Reference]int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return maps.Clone(h.paid)
}

func (h *HangingRail) serve(t testing.TB) (url string) {
	t.Helper()
	h.dropped, h.paid, h.moved = make(chan struct{}), map[process.Reference]int{}, map[process.Reference]rail.Answer{}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /transfers", h.send)
	mux.HandleFunc("GET /transfers/{reference}", h.lookUp)
	mux.HandleFunc("POST /match/", func(w http.ResponseWriter, r *http.Request) {
		var asked screening.MatchRequest
		_ = json.NewDecoder(r.Body).Decode(&asked)
		clean := map[string]json.RawMessage{}
		for key := range asked.Queries {
			clean[key] = json.RawMessage(`{"results": []}`)
		}
		_ = json.NewEncoder(w).Encode(map[string]map[string]json.RawMessage{"responses": clean})
	})
	web := httptest.NewServer(mux)
	t.Cleanup(web.Close)
	return web.URL
}

func (h *HangingRail) send(w http.ResponseWriter, r *http.Request) {
	var t rail.Transfer
	if err := json.NewDecoder(r.Body).Decode(&t); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if !h.mended.Load() {
		h.Hanging.Add(1)
		defer h.Hanging.Add(-1)
		select {
		case <-h.dropped:
		case <-r.Context().Done():
		}
		panic(http.ErrAbortHandler)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.paid[t.Reference]++
	h.moved[t.Reference] = rail.Answer{Reference: t.Reference, Amount: t.Amount, State: rail.Settled}
	_ = json.NewEncoder(w).Encode(h.moved[t.Reference])
}

func (h *HangingRail) lookUp(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if answer, ok := h.moved[process.Reference(r.PathValue("reference"))]; ok {
		_ = json.NewEncoder(w).Encode(answer)
	} else {
		http.NotFound(w, r)
	}
}
