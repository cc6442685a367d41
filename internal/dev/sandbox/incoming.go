package sandbox

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/http"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

var (
	errNoAmount   = badRequest{errors.New("the amount must be greater than zero")}
	errOtherMoney = badRequest{errors.New("the id belongs to other money")}
)

// receive pretends that money has arrived. The body is the data of the transfer.received that follows.
func (s *Sandbox) receive(r *http.Request) (callback.Data, error) {
	data, err := decode[callback.Data](r)
	if err != nil {
		return data, err
	}
	return s.take(r, callback.TransferReceived, data)
}

// giveBack pretends that a transfer has come back: all of it, unless the body has an amount.
func (s *Sandbox) giveBack(r *http.Request) (callback.Data, error) {
	data, err := decode[callback.Data](r)
	if err != nil {
		return data, err
	}
	transfer, err := s.lookUp(r)
	if err != nil {
		return data, err
	}
	data.Reference, data.Amount = transfer.Reference, cmp.Or(data.Amount, transfer.Amount)
	return s.take(r, callback.TransferReturned, data)
}

func (s *Sandbox) take(r *http.Request, event callback.Type, data callback.Data) (callback.Data, error) {
	if data.Amount.Minor <= 0 {
		return data, errNoAmount
	}
	data.ID = cmp.Or(data.ID, rand.Text()[:12])
	return data, s.announce(r.Context(), data, []callback.Type{event}, func(tx store.Tx) (bool, error) {
		row := []any{data.ID, data.Reference, data.Amount.Minor, data.Amount.Currency}
		other, err := store.One(r.Context(), tx, store.Value[bool],
			`SELECT EXISTS (SELECT 1 FROM incoming WHERE id = $1 AND (reference, minor, currency) != ($2, $3, $4))`, row...)
		if other {
			err = errOtherMoney
		}
		if err != nil {
			return false, err
		}
		return tx.Changed(r.Context(), `INSERT INTO incoming VALUES ($1, $2, $3, $4, unixepoch()) ON CONFLICT DO NOTHING`, row...)
	})
}
