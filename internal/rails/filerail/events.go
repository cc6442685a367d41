package filerail

import (
	"cmp"
	"context"
	"errors"
	"slices"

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
	// Rail is set for a return: another partner of the same account may have sent its payment.
	Rail process.Partner
}

// Unplaced is the error for a notice that trying again cannot place. Its words may name people and accounts.
type Unplaced string

func (u Unplaced) Error() string { return string(u) }

// outcome is what came of a file's notices.
type outcome struct {
	// causes say why some could not be placed.
	causes []string
	moving []movement
}

// handOver gives Take every notice that can be placed.
func (in *Inbox) handOver(ctx context.Context, all []notice) (done outcome, err error) {
	if all, err = in.singleOut(ctx, all); err != nil {
		return done, err
	}
	keeper, err := in.keeper(ctx)
	if err != nil {
		return done, err
	}
	debits := in.sharedDebits(all)
	for _, n := range all {
		switch {
		case n.debit != nil:
			err = debits.give(ctx, *n.debit, &done)
		case n.credit.entry != nil:
			err = keeper.give(ctx, n, &done)
		default:
			err = in.give(ctx, n, &done)
		}
		if err != nil {
			return done, err
		}
	}
	if slices.ContainsFunc(all, func(n notice) bool { return n.kind == callback.TransferDeclined || n.debit != nil }) {
		err = in.closeSums(ctx, &done)
	}
	return done, err
}

func (in *Inbox) give(ctx context.Context, n notice, done *outcome) error {
	if n.kind == "" && n.doubt == "" {
		return nil
	}
	event, err := in.event(ctx, n)
	if err == nil && (event.Type != "" || len(event.Replaces) > 0) {
		err = in.Take(ctx, event)
	}
	if cause, ok := errors.AsType[Unplaced](err); ok {
		done.causes = append(done.causes, n.place+": "+string(cause))
		return nil
	}
	if m, moves := movementOf(event); moves {
		m.partner = in.Partner
		done.moving = append(done.moving, m)
	}
	return err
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

func (in *Inbox) event(ctx context.Context, n notice) (_ Event, err error) {
	if n.doubt != "" {
		return Event{}, Unplaced(n.doubt)
	}
	if n.credit.entry != nil {
		return in.arrival(ctx, n)
	}
	if n.answer != nil {
		if n, err = in.traced(ctx, n); err != nil {
			return Event{}, err
		}
	}
	record, err := in.payment(ctx, n.reference)
	if err != nil {
		return Event{}, err
	}
	e := Event{Type: n.kind, Data: callback.Data{Reference: n.reference, Code: n.code, Change: n.change}}
	switch n.kind {
	case callback.TransferSettled:
		e.Amount = cmp.Or(n.amount, money.Of(record.GetPayment().GetAmount()))
		e.ID = "settled " + e.Amount.String()
	case callback.TransferDeclined:
		e.ID, e.Reason = "declined", process.Tidy(n.reason, process.MaxMemo)
	case callback.TransferReturned:
		e.ID, e.Amount, e.Reason = achReturnID(n.amount), n.amount, process.Tidy(n.reason, process.MaxMemo)
	case callback.TransferNoted:
		e.Reason = process.Tidy(n.reason, process.MaxMemo)
		e.ID = "noted " + digest(e.Reason)
		if c := n.change; c != (callback.Change{}) {
			e.ID = "changed " + digest(n.code, c.RoutingNumber, c.AccountNumber, c.AccountType)
		}
	}
	return e, nil
}

func (in *Inbox) notSent() Unplaced {
	return Unplaced("no payment with this reference was sent to " + in.Partner)
}

// payment reads one that was sent to this bank.
func (in *Inbox) payment(ctx context.Context, reference process.Reference) (store.Record, error) {
	record, err := transfer.SentTo(ctx, in.DB, in.Partner, reference)
	if errors.Is(err, store.ErrNotFound) {
		return record, in.notSent()
	}
	return record, err
}
