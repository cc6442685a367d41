package filerail

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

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
		Sender: callback.Sender{Name: n.credit.sender}, Resembles: string(verdict.Resembles),
	}}
	for _, id := range verdict.Replaces {
		e.Replaces = append(e.Replaces, string(id))
	}
	switch {
	case verdict.Book && returns != "":
		e.Type = callback.TransferReturned
	case verdict.Book:
		e.Type = callback.TransferReceived
	}
	to, err := in.addressee(ctx, n.credit.text)
	e.Org, e.Account = to.Org, to.ID
	return e, err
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
