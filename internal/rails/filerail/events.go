package filerail

import (
	"cmp"
	"context"
	"errors"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// Event is what a callback would have said. Its ID comes from its content. One with no Type only replaces others.
type Event struct {
	ID   string
	Type callback.Type
	callback.Data
}

// Unplaced is the error for a notice that trying again cannot place. Its words may name people and accounts.
type Unplaced string

func (u Unplaced) Error() string { return string(u) }

// handOver gives Take every notice that can be placed, and says why the others cannot.
func (in *Inbox) handOver(ctx context.Context, all []notice) (causes []string, err error) {
	if all, err = in.singleOut(ctx, all); err != nil {
		return nil, err
	}
	for _, n := range all {
		if n.kind == "" && n.doubt == "" {
			continue
		}
		event, err := in.event(ctx, n)
		if err == nil && (event.Type != "" || len(event.Replaces) > 0) {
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

// singleOut puts the notices for single payments in the place of each status report's own.
func (in *Inbox) singleOut(ctx context.Context, all []notice) (single []notice, err error) {
	for len(all) > 0 {
		end := 1
		for end < len(all) && all[end].report == all[0].report {
			end++
		}
		run := all[:end:end]
		if all = all[end:]; run[0].report != 0 {
			if run, err = in.perPayment(ctx, run); err != nil {
				return nil, err
			}
		}
		single = append(single, run...)
	}
	return single, nil
}

func (in *Inbox) event(ctx context.Context, n notice) (Event, error) {
	if n.doubt != "" {
		return Event{}, Unplaced(n.doubt)
	}
	if n.credit.entry != nil {
		return in.arrival(ctx, n)
	}
	record, err := transfer.SentTo(ctx, in.DB, in.Partner, n.reference)
	if errors.Is(err, store.ErrNotFound) {
		return Event{}, Unplaced("no payment with this reference was sent to " + in.Partner)
	} else if err != nil {
		return Event{}, err
	}
	e := Event{Type: n.kind, Data: callback.Data{Reference: n.reference, Code: n.code, Change: n.change}}
	switch n.kind {
	case callback.TransferSettled:
		e.Amount = cmp.Or(n.amount, money.Of(record.GetPayment().GetAmount()))
		e.ID = "settled " + e.Amount.String()
	case callback.TransferDeclined:
		e.ID, e.Reason = "declined", process.Tidy(n.reason, process.MaxMemo)
	case callback.TransferNoted:
		e.Reason = process.Tidy(n.reason, process.MaxMemo)
		e.ID = "noted " + digest(e.Reason)
		if c := n.change; c != (callback.Change{}) {
			e.ID = "changed " + digest(n.code, c.RoutingNumber, c.AccountNumber, c.AccountType)
		}
	}
	return e, nil
}
