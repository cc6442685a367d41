package filerail

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/credits"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// releasedID is how a credit was known up to schema 6, before there was a register. Stored processes have these ids.
type releasedID struct {
	id string
	// payment is the one that it would have been a return of.
	payment process.Reference
	// notification tells the notification from others.
	notification string
}

func (n *notifications) releasedID(s statement.Statement, line statement.Line, part statement.Part, inBatch map[string]int) releasedID {
	r := releasedID{payment: referenceIn(part.Reference, line.Batch), notification: digest(s.ID, s.Created.UTC().String())}
	if isStatement(s) {
		// Many banks give all their statements one id.
		r.notification = digest(r.notification, fmt.Sprint(s.Opening))
	}
	if banks := cmp.Or(part.BankReference, line.BankReference); banks != "" {
		inBatch[banks]++
		r.id = digest(line.Day(), banks, fmt.Sprint(inBatch[banks]))
		return r
	}
	content := digest(line.Day(), part.Amount.String(), part.Reference, part.Counterparty, part.Text)
	n.alike[content]++
	r.id = digest(content, fmt.Sprint(n.alike[content]))
	return r
}

// bookedByRelease finds the processes that have the released ids of an entry, or of its parts.
func (in *Inbox) bookedByRelease(ctx context.Context, entry *creditEntry) (found []credits.Telling, err error) {
	for i, n := range entry.notices {
		part, released := entry.Parts[i], n.credit.released
		part.Medium = "" // The release read only notifications.
		t, err := in.booked(ctx, released, part)
		if errors.Is(err, store.ErrNotFound) && i == 0 && part.Entry != "" {
			released.id = digest(part.Day, part.Entry, "1")
			t, err = in.booked(ctx, released, part)
		}
		if errors.Is(err, store.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		// One with no reference of the bank's is a repeat only in the notification that first had it.
		first, err := store.One(ctx, in.DB, store.Value[string], `SELECT notification FROM file_credits WHERE partner = $1 AND id = $2`, in.Partner, released.id)
		if err == nil {
			t.Key = part.In(first, n.credit.nth).Key
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
		found = append(found, t)
	}
	return found, nil
}

// booked tells of the money that has a released id, as far as its process and a part with that id show.
func (in *Inbox) booked(ctx context.Context, r releasedID, t credits.Telling) (credits.Telling, error) {
	record, err := credits.Process(ctx, in.DB, in.Partner, credits.ID(r.id), r.payment)
	if err != nil {
		return t, err
	}
	if amount := credits.Sum(money.Of(cmp.Or(record.GetPayIn().GetAmount(), record.GetReturn().GetAmount()))); amount != t.Amount {
		t = credits.Telling{Day: t.Day, Amount: amount, Total: amount, Entry: cmp.Or(t.Entry, t.Shared, t.Own)}
	}
	if t.Returns = process.Reference(record.GetReturn().GetPaymentReference()); t.Returns == "" {
		t.Sender = credits.MarkOf(record.GetPayIn().GetSender().GetName())
	}
	t.Key, t.Verdict = r.id, credits.Verdict{Credit: credits.ID(r.id)}
	return t, nil
}
