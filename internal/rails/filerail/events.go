package filerail

import (
	"context"
	"errors"
	"slices"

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
	// words are yet to be taken, by the inbox of their partner.
	words []notice
	taker *Inbox
}

// note keeps what came of one notice, and returns an error that may pass.
func (done *outcome) note(partner process.Partner, n notice, e Event, err error) error {
	if cause, ok := errors.AsType[Unplaced](err); ok {
		done.causes = append(done.causes, n.place+": "+string(cause))
		return nil
	}
	if m, moves := movementOf(e); moves {
		m.partner = partner
		done.moving = append(done.moving, m)
	}
	return err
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
	for i, n := range all {
		if i%atOnce == 0 {
			err = debits.lookAhead(ctx, all[i:min(i+atOnce, len(all))])
		}
		switch {
		case err != nil:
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
	err = done.flush(ctx)
	if err == nil && slices.ContainsFunc(all, func(n notice) bool { return n.kind == callback.TransferDeclined || n.debit != nil }) {
		err = in.closeSums(ctx, &done)
	}
	return done, err
}

// give keeps the order of notices. Words wait until there is a set of them, or something else comes.
func (in *Inbox) give(ctx context.Context, n notice, done *outcome) error {
	if n.kind == "" && n.doubt == "" {
		return nil
	}
	isWord := n.doubt != "" || n.credit.entry == nil && n.answer == nil
	if !isWord || done.taker != in || len(done.words) == atOnce {
		if err := done.flush(ctx); err != nil {
			return err
		}
	}
	if isWord {
		done.taker, done.words = in, append(done.words, n)
		return nil
	}
	event, err := in.event(ctx, n)
	if err == nil && (event.Type != "" || len(event.Replaces) > 0) {
		err = in.Take(ctx, event)
	}
	return done.note(in.Partner, n, event, err)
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

// event is for a credit, or an answer by ACH.
func (in *Inbox) event(ctx context.Context, n notice) (Event, error) {
	if n.credit.entry != nil {
		return in.arrival(ctx, n)
	}
	n, err := in.traced(ctx, n)
	return n.onPayment(), err
}

// onPayment is the event for a notice that names its payment.
func (n notice) onPayment() Event {
	e := Event{Type: n.kind, Data: callback.Data{Reference: n.reference, Code: n.code, Change: n.change}}
	switch n.kind {
	case callback.TransferSettled:
		e.ID, e.Amount = "settled "+n.amount.String(), n.amount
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
	return e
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
