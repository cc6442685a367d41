// Package sandbox is a pretend partner: a rail, a screening service and an identity check on a real
// HTTP server, with books of its own and signed callbacks. It can also play banks that take files.
// The worker reaches it through the same adapters as any other.
package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/gather"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	// Name is the sandbox's name as a partner.
	Name process.Partner = "sandbox"
	// KeyLife is how long it remembers an idempotency key. After that, the same order pays again.
	KeyLife = 30 * time.Minute
)

const schema = `
CREATE TABLE IF NOT EXISTS transfers (
    reference TEXT NOT NULL, key TEXT NOT NULL, minor INTEGER NOT NULL, currency TEXT NOT NULL,
    state TEXT NOT NULL, accepted_at INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS transfers_by_reference ON transfers (reference);
CREATE TABLE IF NOT EXISTS incoming (
    id TEXT PRIMARY KEY, reference TEXT NOT NULL, minor INTEGER NOT NULL, currency TEXT NOT NULL, received_at INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS verifications (reference TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS alerts (key TEXT UNIQUE, text TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS outbox (id TEXT NOT NULL, body BLOB NOT NULL);`

// Sandbox is the partner. It serves HTTP.
type Sandbox struct {
	http.Handler
	db                  *store.DB
	commits             gather.Rounds[func(store.Tx) error, struct{}]
	callbackURL, secret string
	banks               []Bank

	// life ends at Close, and the deliveries with it.
	life       context.Context
	stop       context.CancelFunc
	deliveries sync.WaitGroup
}

// Open opens the sandbox's books, and goes on with any callbacks that it still owes.
func Open(ctx context.Context, file, callbackURL, secret string) (*Sandbox, error) {
	db, err := store.OpenSQLite(file)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	s := &Sandbox{Handler: mux, db: db, callbackURL: callbackURL, secret: secret}
	s.life, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.commits.Work = s.commit
	mux.Handle("POST /transfers", endpoint(s.send))
	mux.Handle("GET /transfers", endpoint(s.list))
	mux.Handle("GET /transfers/{reference}", endpoint(s.lookUp))
	mux.Handle("POST /transfers/{reference}/return", endpoint(s.giveBack))
	mux.Handle("POST /incoming", endpoint(s.receive))
	mux.Handle("POST /banks/{bank}/transfers/{reference}/return", endpoint(s.atBank(desk.giveBack)))
	mux.Handle("POST /banks/{bank}/incoming", endpoint(s.atBank(desk.receive)))
	mux.Handle("POST /verifications", endpoint(s.verify))
	mux.HandleFunc("GET /statement", s.statement)
	mux.Handle("POST /alerts", endpoint(s.takeAlert))
	mux.Handle("GET /alerts", endpoint(s.alerts))
	mux.Handle("POST /match/{dataset}", endpoint(match))
	mux.Handle("GET /catalog", endpoint(catalog))

	if err = db.Exec(ctx, schema+bankSchema); err == nil {
		err = s.resume(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close stops the callbacks. Those not yet delivered are kept.
func (s *Sandbox) Close() error {
	s.stop()
	s.deliveries.Wait()
	return s.db.Close()
}

// write shares its commit with those that come at the same time.
func (s *Sandbox) write(change func(store.Tx) error) error {
	_, err := s.commits.Ask(s.life, change)
	return err
}

func (s *Sandbox) commit(ctx context.Context, changes []func(store.Tx) error) ([]struct{}, error) {
	return make([]struct{}, len(changes)), s.db.Write(ctx, func(tx store.Tx) error {
		for _, change := range changes {
			if err := change(tx); err != nil {
				return err
			}
		}
		return nil
	})
}

// badRequest is the caller's mistake.
type badRequest struct{ error }

func decode[T any](r *http.Request) (body T, err error) {
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return body, badRequest{err}
	}
	return body, nil
}

// endpoint serves a function's result as JSON.
func endpoint[T any](handle func(*http.Request) (T, error)) http.Handler {
	return http.MaxBytesHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		result, err := handle(r)
		switch _, bad := errors.AsType[badRequest](err); {
		case bad:
			http.Error(w, err.Error(), http.StatusBadRequest)
		case errors.Is(err, ErrCannotReturn):
			http.Error(w, err.Error(), http.StatusConflict)
		case errors.Is(err, store.ErrNotFound):
			http.Error(w, err.Error(), http.StatusNotFound)
		case err != nil:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		default:
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(result)
		}
	}), 1<<20)
}
