package filerail

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

const (
	// headStart is how long the workers leave a step to the one that has begun it.
	headStart = 2 * time.Second
)

func (o *Outbox) goesAlone(t rail.Transfer) bool {
	return o.files.Window == 0 && t.Batch == "" || t.Scheme == scheme.SEPAInstant
}

// batchWindow gives a batch's transfers time to meet, even where the partner has no window.
func (o *Outbox) batchWindow() time.Duration { return max(o.files.Window, o.format.lull) }

// wrap dates transfers, and gives a scheme to any that the release started.
func (o *Outbox) wrap(transfers []rail.Transfer) []parcel {
	now := o.now()
	parcels, slotOf := make([]parcel, len(transfers)), o.slots(now)
	for i, t := range transfers {
		if t.Scheme == "" {
			var err error
			if _, t.Scheme, err = (scheme.Banks{o.bank}).Choose(scheme.All, t.Amount, t.Beneficiary.Account()); err != nil {
				t.Scheme = scheme.International
			}
		}
		slot, wait := slotOf(t), o.files.Window
		if t.Batch != "" {
			wait = o.batchWindow()
		}
		if wait = min(wait, slot.CutOff.Sub(now)-scheme.CarryingTime); o.goesAlone(t) {
			wait = headStart
		}
		t.ExecutionDate = slot.Day
		parcels[i].Transfer, parcels[i].due = t, now.Add(wait)
	}
	return parcels
}

// enqueue makes transfers wait for a file, unless they do so already, or have come further. It says why any cannot.
func (o *Outbox) enqueue(ctx context.Context, parcels []parcel) (map[process.Reference]error, error) {
	stored, err := o.parcels(ctx, referencesOf(parcels))
	if err != nil {
		return nil, err
	}
	failures, byState := map[process.Reference]error{}, map[parcelState][]parcel{}
	for i, p := range stored {
		joins := !p.recalled && (p.state == parcelUnknown || p.state == parcelStopped)
		if !p.recalled && p.state == parcelOfRelease {
			// Its draft has an old date.
			f, err := o.drafts.withdraw(p.releasedDraft)
			failures[p.Reference], joins = err, err == nil && f == draftWithdrawn
		}
		if joins {
			byState[p.state] = append(byState[p.state], parcels[i])
		}
	}
	for was, joining := range byState {
		for reference, refusal := range o.unwritable(o.onTrial(joining)) {
			failures[reference] = fmt.Errorf("%w: %w", rail.ErrRefused, refusal)
		}
		if err := o.storeWaiting(ctx, slices.DeleteFunc(joining, func(p parcel) bool { return failures[p.Reference] != nil }), was); err != nil {
			return nil, err
		}
	}
	return failures, nil
}

// storeWaiting leaves alone any parcel that is no longer as it was.
func (o *Outbox) storeWaiting(ctx context.Context, parcels []parcel, was parcelState) error {
	// Two workers with the same transfers lock them in one order.
	slices.SortFunc(parcels, func(a, b parcel) int { return cmp.Compare(a.Reference, b.Reference) })
	parcels = slices.CompactFunc(parcels, func(a, b parcel) bool { return a.Reference == b.Reference })
	var unwritable error
	set := store.Given(parcels, "reference, transfer, due, day, in_batch", func(p parcel) []any {
		order, err := json.Marshal(p.Transfer)
		unwritable = cmp.Or(unwritable, err)
		return []any{p.Reference, string(order), p.due.UnixMicro(), p.ExecutionDate, p.Batch != "" && !o.goesAlone(p.Transfer)}
	})
	if unwritable != nil || len(parcels) == 0 {
		return unwritable
	}
	defer o.mayBeFull.Store(true)
	return o.db.Write(ctx, func(tx store.Tx) error {
		return set.Exec(ctx, tx, `INSERT INTO file_drafts (reference, name, state, partner, transfer, due, day, in_batch)
			SELECT reference, reference, 'waiting', $1, transfer, due, day, in_batch FROM given WHERE TRUE
			ON CONFLICT (reference) DO UPDATE SET state = 'waiting', partner = $1, transfer = excluded.transfer, due = excluded.due,
				day = excluded.day, in_batch = excluded.in_batch, fault = '' WHERE file_drafts.state = $2`, o.bank.Name, was)
	})
}
