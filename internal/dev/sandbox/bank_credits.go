package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

// Receipt is a file bank's answer when it is asked to receive or return money.
type Receipt struct {
	// Entry is what its statement will call the credit.
	Entry string `json:"entry"`
	// Returns is how many returns of the transfer came before this one.
	Returns int `json:"returns"`
}

// ErrCannotReturn is answered with 409.
var ErrCannotReturn = errors.New("a bank sends back no more than it paid, in the same currency, and an ACH entry only whole")

// atBank serves a request for a credit, and makes it safe to repeat with the same id.
func (s *Sandbox) atBank(credit func(desk, context.Context, callback.Data) (Receipt, error)) func(*http.Request) (Receipt, error) {
	return func(r *http.Request) (receipt Receipt, err error) {
		data, err := decode[callback.Data](r)
		i := slices.IndexFunc(s.banks, func(b Bank) bool { return string(b.Name) == r.PathValue("bank") })
		switch {
		case err != nil:
			return receipt, err
		case i < 0:
			return receipt, store.ErrNotFound
		case data.Amount.Minor <= 0:
			return receipt, errNoAmount
		}
		data.ID, data.Reference = cmp.Or(data.ID, rand.Text()), process.Reference(r.PathValue("reference"))
		money := fmt.Sprint(r.URL.Path, data.Amount)
		err = s.at(r.Context(), s.banks[i], func(d desk, ctx context.Context) error {
			receipt, err = store.One(ctx, d.tx, fromJSON[Receipt], `SELECT receipt FROM bank_credits WHERE id = $1 AND money = $2`, data.ID, money)
			if !errors.Is(err, store.ErrNotFound) {
				return err
			}
			if receipt, err = credit(d, ctx, data); err != nil {
				return err
			}
			fresh, err := d.tx.Changed(ctx, `INSERT INTO bank_credits VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, data.ID, money, asJSON(receipt))
			if err == nil && !fresh {
				return errOtherMoney
			}
			return err
		})
		return receipt, err
	}
}

// receive books a pay-in. A bank knows nothing of Sluice's accounts, so the sender names one in the text.
func (d desk) receive(ctx context.Context, data callback.Data) (receipt Receipt, err error) {
	if !d.KeepsAccount || data.Amount.Currency != d.Currency {
		return receipt, badRequest{fmt.Errorf("%s receives no %s", d.Name, data.Amount.Currency)}
	}
	data.Remittance = strings.TrimSpace(fmt.Sprintf("%s/%s %s", data.Org, data.Account, data.Remittance))
	receipt.Entry, err = d.book(ctx, entry{Sort: received, Parts: []callback.Data{data}})
	return receipt, err
}

// giveBack returns a transfer. An ACH entry has room for only a part of its reference.
func (d desk) giveBack(ctx context.Context, data callback.Data) (receipt Receipt, err error) {
	o, err := store.One(ctx, d.tx, fromJSON[order], `SELECT transfer FROM bank_transfers WHERE partner = $1 AND instr($2, reference) > 0`, d.Name, data.Reference)
	if err != nil {
		return receipt, err
	}
	byACH := d.Files.Format == config.NACHA
	receipt.Returns, err = store.One(ctx, d.tx, store.Value[int], `UPDATE bank_transfers SET unreturned = unreturned - $3, returns = returns + 1, comes_back = FALSE
		WHERE partner = $1 AND reference = $2 AND unreturned >= $3 RETURNING returns - 1`, d.Name, o.Reference, data.Amount.Minor)
	switch {
	case errors.Is(err, store.ErrNotFound), data.Amount.Currency != o.Amount.Currency, byACH && data.Amount != o.Amount:
		err = ErrCannotReturn
	case err != nil:
	case byACH:
		receipt.Entry, err = d.returnACH(ctx, o, data.Code)
	default:
		back := callback.Data{Reference: o.Reference, Amount: data.Amount, Code: cmp.Or(data.Code, accountClosed)}
		receipt.Entry, err = d.book(ctx, entry{Sort: returned, Parts: []callback.Data{back}})
	}
	return receipt, err
}

// sendBackDue returns the transfers whose memos ask for it.
func (d desk) sendBackDue(ctx context.Context) error {
	due, err := store.All(ctx, d.tx, fromJSON[order], `SELECT transfer FROM bank_transfers WHERE partner = $1 AND comes_back`, d.Name)
	for _, o := range due {
		if err == nil {
			_, err = d.giveBack(ctx, callback.Data{Reference: o.Reference, Amount: o.Amount, Code: codeIn(o.Transfer)})
		}
	}
	return err
}
