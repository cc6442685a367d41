package filerail

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/callback"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/store"
)

// Event is what a callback would have said. Its ID comes from its content.
type Event struct {
	ID   string
	Type callback.Type
	callback.Data
}

// Unplaced is the error for news that trying again cannot place. Its words may name people and accounts.
type Unplaced string

func (u Unplaced) Error() string { return string(u) }

// tell hands over every piece of news that can be placed, and says why the others cannot.
func (in *Inbox) tell(ctx context.Context, all []news) (causes []string, err error) {
	for _, n := range all {
		if n.kind == "" && n.doubt == "" {
			continue
		}
		event, err := in.event(ctx, n)
		if err == nil {
			err = in.Take(ctx, event)
		}
		if cause, ok := errors.AsType[Unplaced](err); ok {
			causes = append(causes, n.place+": "+string(cause))
		} else if err != nil {
			return nil, err
		}
	}
	return causes, nil
}

func (in *Inbox) event(ctx context.Context, n news) (Event, error) {
	if n.doubt != "" {
		return Event{}, Unplaced(n.doubt)
	}
	if err := in.ruleOutTwin(ctx, n.credit); err != nil {
		return Event{}, err
	}
	if n.kind == callback.TransferReceived {
		return in.payIn(ctx, n)
	}
	record, err := in.DB.SentTo(ctx, in.Partner, n.reference)
	switch unknown := errors.Is(err, store.ErrNotFound); {
	case unknown && n.kind == callback.TransferReturned:
		return in.payIn(ctx, n)
	case unknown:
		return Event{}, Unplaced("no payment with this reference was sent to " + in.Partner)
	case err != nil:
		return Event{}, err
	}
	e := Event{Type: n.kind, Data: callback.Data{Reference: n.reference}}
	switch n.kind {
	case callback.TransferSettled:
		e.Amount = cmp.Or(n.amount, money.Of(record.GetPayment().GetAmount()))
		e.ID = "settled " + e.Amount.String()
	case callback.TransferDeclined:
		e.ID, e.Reason = "declined", process.Tidy(n.reason, process.MaxMemo)
	case callback.TransferNoted:
		e.Reason = process.Tidy(n.reason, process.MaxMemo)
		e.ID = "noted " + digest(e.Reason)
	default:
		e.ID, e.Amount = n.credit.id, n.amount
	}
	return e, nil
}

// ruleOutTwin stops a credit that may be an earlier one told again, or a second just like it.
func (in *Inbox) ruleOutTwin(ctx context.Context, c credit) error {
	if c.notification == "" {
		return nil
	}
	const claim = `INSERT INTO file_credits (partner, id, notification) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`
	if err := in.DB.Exec(ctx, claim, in.Partner, c.id, c.notification); err != nil {
		return err
	}
	first, err := store.One(ctx, in.DB, store.Value[string], `SELECT notification FROM file_credits WHERE partner = $1 AND id = $2`, in.Partner, c.id)
	if err == nil && first != c.notification {
		return Unplaced("has no reference of the bank's, and is just like a credit in an earlier notification; it was not credited again")
	}
	return err
}

func (in *Inbox) payIn(ctx context.Context, n news) (Event, error) {
	to, err := in.addressee(ctx, n.credit.text)
	return Event{ID: n.credit.id, Type: callback.TransferReceived, Data: callback.Data{
		ID: n.credit.id, Reference: process.Reference(n.credit.knownAs), Amount: n.amount, Org: to.Org, Account: to.ID,
		Sender: callback.Sender{Name: n.credit.sender},
	}}, err
}

var address = regexp.MustCompile(`[\pL\pN_.-]+(/[\pL\pN_.-]+)+`)

// addressee is the one customer's account that a text names, or nobody's. "Invoice 12/2026" names none.
func (in *Inbox) addressee(ctx context.Context, text string) (process.AccountKey, error) {
	var named []process.AccountKey
	for _, word := range address.FindAllString(text, -1) {
		// It may end a sentence, and some banks write everything in capitals.
		bare := strings.TrimRight(word, ".")
		for _, spelling := range slices.Compact([]string{word, bare, strings.ToLower(bare)}) {
			key, err := process.ParseAccountKey(spelling)
			if err != nil || key.Org == process.Platform {
				continue
			}
			currency, err := in.AccountCurrency(ctx, key)
			if err != nil {
				return process.AccountKey{}, err
			}
			if currency != "" {
				named = append(named, key)
				break
			}
		}
	}
	if named = slices.Compact(named); len(named) != 1 {
		return process.AccountKey{}, nil
	}
	return named[0], nil
}
