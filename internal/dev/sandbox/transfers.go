package sandbox

import (
	"errors"
	"net/http"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

const selectTransfers = `SELECT reference, minor, currency, state FROM transfers `

func scanTransfer(row store.Row) (a rail.Answer, err error) {
	err = row.Scan(&a.Reference, &a.Amount.Minor, &a.Amount.Currency, &a.State)
	return a, err
}

func (s *Sandbox) send(r *http.Request) (rail.Answer, error) {
	ctx, key := s.life, r.Header.Get("Idempotency-Key")
	t, err := decode[rail.Transfer](r)
	if err != nil {
		return rail.Answer{}, err
	}
	if t.Reference == "" || t.Amount.Minor <= 0 {
		return rail.Answer{}, badRequest{errors.New("a transfer needs a reference and an amount")}
	}

	var known rail.Answer
	var owed []letter
	err = s.write(func(tx store.Tx) (err error) {
		known, err = store.One(ctx, tx, scanTransfer, selectTransfers+`WHERE reference = $1 AND key = $2 AND key != '' AND accepted_at > $3`,
			t.Reference, key, time.Now().Add(-KeyLife).Unix())
		if !errors.Is(err, store.ErrNotFound) {
			return err
		}
		answer, events := fate(t)
		if _, err := tx.ExecContext(ctx, `INSERT INTO transfers VALUES ($1, $2, $3, $4, $5, $6)`,
			t.Reference, key, answer.Amount.Minor, answer.Amount.Currency, answer.State, time.Now().Unix()); err != nil {
			return err
		}
		copies := 1
		if duplicate.in(t) {
			copies = 2
		}
		owed, err = owe(ctx, tx, copies, callback.Data{Reference: t.Reference, Amount: answer.Amount, Code: codeIn(t)}, events...)
		return err
	})
	if err != nil || known.Reference != "" {
		return known, err
	}

	delivered := s.deliver(owed)
	if early.in(t) {
		select {
		case <-delivered:
		case <-time.After(2 * time.Second):
		}
	}
	if timeout.in(t) {
		panic(http.ErrAbortHandler) // drops the connection
	}
	return rail.Answer{Reference: t.Reference, Amount: t.Amount, State: rail.Pending}, nil
}

func (s *Sandbox) lookUp(r *http.Request) (rail.Answer, error) {
	return store.One(r.Context(), s.db, scanTransfer, selectTransfers+`WHERE reference = $1`, r.PathValue("reference"))
}

// Books is the answer of GET /transfers.
type Books struct {
	Transfers []rail.Answer `json:"transfers"`
}

func (s *Sandbox) list(r *http.Request) (Books, error) {
	transfers, err := store.All(r.Context(), s.db, scanTransfer, selectTransfers+`ORDER BY rowid`)
	return Books{Transfers: append([]rail.Answer{}, transfers...)}, err
}
