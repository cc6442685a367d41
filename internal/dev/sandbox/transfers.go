package sandbox

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// behaviour is a word in a memo that makes the sandbox act up.
type behaviour string

const (
	decline     behaviour = "sandbox:decline"
	silent      behaviour = "sandbox:silent"
	duplicate   behaviour = "sandbox:duplicate"
	timeout     behaviour = "sandbox:timeout"
	early       behaviour = "sandbox:early"
	wrongAmount behaviour = "sandbox:wrong-amount"
	comesBack   behaviour = "sandbox:return"
)

func (b behaviour) in(t rail.Transfer) bool {
	return strings.Contains(strings.ToLower(t.Memo), string(b))
}

// fate is what the sandbox will do with a transfer, and the events that tell of it.
func fate(t rail.Transfer) (rail.Answer, []callback.Type) {
	answer := rail.Answer{Reference: t.Reference, Amount: t.Amount, State: rail.Settled}
	events := []callback.Type{callback.TransferSettled}
	switch {
	case decline.in(t):
		answer.State, events = rail.Declined, []callback.Type{callback.TransferDeclined}
	case silent.in(t):
		answer.State, events = rail.Pending, nil
	case comesBack.in(t):
		answer.State, events = rail.Returned, append(events, callback.TransferReturned)
	}
	if wrongAmount.in(t) {
		answer.Amount.Minor++
	}
	return answer, events
}

const selectTransfers = `SELECT reference, minor, currency, state FROM transfers `

func scanTransfer(row store.Row) (a rail.Answer, err error) {
	err = row.Scan(&a.Reference, &a.Amount.Minor, &a.Amount.Currency, &a.State)
	return a, err
}

func (s *Sandbox) send(r *http.Request) (rail.Answer, error) {
	ctx, key := r.Context(), r.Header.Get("Idempotency-Key")
	t, err := decode[rail.Transfer](r)
	if err != nil {
		return rail.Answer{}, err
	}
	if t.Reference == "" || t.Amount.Minor <= 0 {
		return rail.Answer{}, badRequest{errors.New("a transfer needs a reference and an amount")}
	}

	var known rail.Answer
	var owed []letter
	err = s.db.Write(ctx, func(tx store.Tx) error {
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
		owed, err = owe(ctx, tx, copies, callback.Data{Reference: t.Reference, Amount: answer.Amount}, events...)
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
