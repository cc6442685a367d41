package filerail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/credits"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// arrival is the event for a credit. It has no type if the money is booked by another report.
func (in *Inbox) arrival(ctx context.Context, n notice) (Event, error) {
	entry := n.credit.entry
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
	case verdict.Book && returns != "":
		e.Type, e.Code = callback.TransferReturned, n.code
	case verdict.Book:
		e.Type = callback.TransferReceived
	}
	if err := in.checkNamesAreKnown(ctx, e); err != nil {
		return Event{}, err
	}
	to, err := in.addressee(ctx, n.credit.text)
	e.Org, e.Account = to.Org, to.ID
	return e, err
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
		if n.kind == callback.TransferReturned {
			// A return of something that Sluice did not send is a pay-in.
			if _, err := transfer.SentTo(ctx, in.DB, in.Partner, n.reference); err == nil {
				entry.Parts[i].Returns = n.reference
			} else if !errors.Is(err, store.ErrNotFound) {
				return err
			}
		}
	}
	if entry.Unregistered, err = in.bookedByRelease(ctx, entry); err != nil {
		return err
	}
	if entry.notification.report == nil {
		entry.notification.report = credits.NewReport(in.DB, in.Partner)
	}
	entry.verdicts, err = entry.notification.report.Enter(ctx, entry.Entry)
	return err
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
