package filerail

import (
	"cmp"
	"context"
	"slices"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// flush has the waiting words taken, as one set.
func (done *outcome) flush(ctx context.Context) error {
	in, words := done.taker, done.words
	if done.words = words[:0]; len(words) == 0 {
		return nil
	}
	if err := in.complete(ctx, words); err != nil {
		return err
	}
	var events []Event
	for _, n := range words {
		if n.doubt == "" {
			events = append(events, n.onPayment())
		}
	}
	var failures []error
	var err error
	if len(events) > 0 {
		failures, err = in.TakeWords(ctx, events)
	}
	for i := 0; err == nil && i < len(words); i++ {
		if n := words[i]; n.doubt != "" {
			err = done.note(in.Partner, n, Event{}, Unplaced(n.doubt))
		} else {
			err = done.note(in.Partner, n, events[0], failures[0])
			events, failures = events[1:], failures[1:]
		}
	}
	return err
}

// complete doubts the words on what was never sent, and gives the amount ordered to a settlement that has none.
func (in *Inbox) complete(ctx context.Context, words []notice) error {
	lacksAmount := func(n notice) bool {
		return n.doubt == "" && n.kind == callback.TransferSettled && n.amount == money.Amount{}
	}
	var named, unpriced []process.Reference
	for _, n := range words {
		if n.doubt == "" {
			named = append(named, n.reference)
		}
	}
	sent, err := sentAmong(ctx, in.DB, in.Partner, named)
	if err != nil {
		return err
	}
	for i, n := range words {
		if !sent[n.reference] {
			words[i].doubt = cmp.Or(n.doubt, string(in.notSent()))
		} else if lacksAmount(n) {
			unpriced = append(unpriced, n.reference)
		}
	}
	records, err := recordsOf(ctx, in.DB, unpriced)
	for i, n := range words {
		if lacksAmount(n) {
			words[i].amount = money.Of(records[n.reference].GetPayment().GetAmount())
		}
	}
	return err
}

// sentAmong fails with store.ErrStopped if it misses one that a restore may have lost.
func sentAmong(ctx context.Context, db *store.DB, partner process.Partner, references []process.Reference) (map[process.Reference]bool, error) {
	sent, err := transfer.AllSentTo(ctx, db, partner, references)
	if err == nil && slices.ContainsFunc(references, func(r process.Reference) bool { return !sent[r] }) {
		err = store.Stopped(ctx, db)
	}
	return sent, err
}

func recordsOf(ctx context.Context, db *store.DB, references []process.Reference) (map[process.Reference]store.Record, error) {
	records, err := db.Records(ctx, slices.Compact(slices.Sorted(slices.Values(references))))
	found := make(map[process.Reference]store.Record, len(records))
	for _, record := range records {
		found[process.ReferenceOf(record.Status)] = record
	}
	return found, err
}
