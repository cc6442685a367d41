package filerail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/credits"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// arrival is the event for a credit. It has no type if the money is booked by another report.
func (in *Inbox) arrival(ctx context.Context, n notice) (Event, error) {
	e, err := in.judged(ctx, n)
	if err != nil || e.ID != achReturnID(n.amount) {
		return e, err
	}
	if like, err := credits.Resembled(ctx, in.DB, e.Reference); err != nil || like != "" {
		return Event{}, err // A person has been asked about this return, and may have booked it.
	}
	return e, nil
}

func (in *Inbox) judged(ctx context.Context, n notice) (Event, error) {
	entry := n.credit.entry
	sender, _, err := in.returnedBy(ctx, n)
	if err != nil {
		return Event{}, err
	}
	if ach := in.achSharer(); ach != nil && cmp.Or(sender, ach) == ach && len(entry.line.Parts) == 0 {
		if e, isReturn, err := ach.achCredit(ctx, n); err != nil || isReturn {
			return e, err
		}
	}
	if entry.verdicts == nil {
		if err := in.enter(ctx, entry); err != nil {
			return Event{}, err
		}
	}
	verdict, returns := entry.verdicts[n.credit.part], entry.Parts[n.credit.part].Returns
	e := Event{ID: string(verdict.Credit), Data: callback.Data{
		ID: string(verdict.Credit), Reference: cmp.Or(returns, process.Reference(n.credit.knownAs)), Amount: n.amount,
		SenderReference: n.credit.senderReference, Resembles: string(verdict.Resembles),
	}}
	if told := n.credit.told; told != nil {
		e.Sender, e.Remittance = callback.Party(told.Sender), told.Remittance
		for _, party := range told.Others {
			e.Others = append(e.Others, callback.Party(party))
		}
	}
	for _, id := range verdict.Replaces {
		e.Replaces = append(e.Replaces, string(id))
	}
	switch {
	case verdict.Book && sender != nil:
		e.Type, e.Code, e.Rail = callback.TransferReturned, n.code, sender.Partner
		if sender.Files.Format == config.NACHA {
			e.ID, e.Data.ID, e.Resembles = achReturnID(n.amount), "", ""
		}
	case verdict.Book:
		e.Type = callback.TransferReceived
	}
	to := entry.notices[n.credit.part].credit.to
	e.Org, e.Account = to.Org, to.ID
	return e, in.checkNamesAreKnown(ctx, e)
}

// checkNamesAreKnown keeps a later report of a pay-in from passing as a mere repeat, if it is the first to say for
// whom the money was sent or received.
func (in *Inbox) checkNamesAreKnown(ctx context.Context, e Event) error {
	for _, party := range e.Others {
		if !strings.HasPrefix(party.Role, "ultimate") || !process.IsName(party.Name) || len(e.Replaces) > 0 {
			continue
		}
		booked, err := credits.Process(ctx, in.DB, in.Partner, credits.ID(e.ID), "")
		if errors.Is(err, store.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		name := process.Tidy(party.Name, process.MaxMemo)
		known := func(p *pb.PayInParty) bool { return credits.MarkOf(p.GetName()) == credits.MarkOf(name) }
		// The release kept no details, so its files may well be repeats.
		if details := booked.GetPayIn().GetDetails(); details != nil && !slices.ContainsFunc(details.GetParties(), known) {
			return Unplaced(fmt.Sprintf("is money of the pay-in %s/%s, and was not booked again; it also names %q, who was not screened with it: "+
				"screen that name, and open a case if it has a hit", booked.GetOrg(), booked.GetId(), name))
		}
	}
	return nil
}

// enter has the register judge an entry's credits.
func (in *Inbox) enter(ctx context.Context, entry *creditEntry) (err error) {
	for i, n := range entry.notices {
		to, err := in.addressee(ctx, n.credit.text)
		if err != nil {
			return err
		}
		if entry.notices[i].credit.to = to; to.Org != "" {
			entry.Parts[i].To = credits.Mark(digest(to.String()))
		}
		if _, entry.Parts[i].Returns, err = in.returnedBy(ctx, n); err != nil {
			return err
		}
	}
	if entry.Unregistered, err = in.bookedByRelease(ctx, entry); err != nil {
		return err
	}
	if entry.notification.report == nil {
		entry.notification.report = credits.NewReport(in.DB, in.Partner)
		for _, e := range entry.notification.entries {
			entry.notification.report.Expect(e.Parts)
		}
	}
	entry.verdicts, err = entry.notification.report.Enter(ctx, entry.Entry)
	return err
}

// returnedBy is the payment whose money a credit brings back, and its sender. A return of something that Sluice did not send is a pay-in.
func (in *Inbox) returnedBy(ctx context.Context, n notice) (*Inbox, process.Reference, error) {
	if n.kind != callback.TransferReturned {
		return nil, "", nil
	}
	for _, sender := range in.sharers() {
		if _, err := transfer.SentTo(ctx, in.DB, sender.Partner, n.reference); !errors.Is(err, store.ErrNotFound) {
			return sender, n.reference, err
		}
		if payment, err := sender.paymentIn(ctx, n); err != nil || payment != "" {
			return sender, payment, err
		}
	}
	return nil, "", nil
}
