package filerail

import (
	"context"
	"fmt"
	"slices"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

func (o *Outbox) results(ctx context.Context, references []process.Reference, answer func(parcel) (rail.Answer, error)) []rail.Result {
	parcels, err := o.trace(ctx, references)
	results := slices.Repeat([]rail.Result{{Err: err}}, len(references))
	for i := 0; err == nil && i < len(parcels); i++ {
		results[i].Answer, results[i].Err = answer(parcels[i])
	}
	return results
}

var errDraftLost = fmt.Errorf("%w: its draft is gone from the drafts folder, and nothing shows that it reached the outbox", rail.ErrRefused)

func (o *Outbox) answer(p parcel) (rail.Answer, error) {
	pending := rail.Answer{Reference: p.Reference, State: rail.Pending, ExecutionDate: p.ExecutionDate}
	notFound := rail.Answer{Reference: p.Reference, State: rail.NotFound}
	switch {
	case p.state == parcelDelivered && p.recalled:
		if takenBack, err := o.drafts.has(o.takenBack(p)); err != nil || takenBack {
			return notFound, err
		}
		return pending, nil
	case p.state == parcelDelivered:
		return pending, nil
	case p.recalled:
		return notFound, nil
	case p.state == parcelDoubted:
		return rail.Answer{}, errDraftLost
	case p.state == parcelWaiting || p.state == parcelSealed:
		pending.Queued = true
		return pending, nil
	default:
		return notFound, nil
	}
}

// trace reads parcels as they really stand. The drafts folder is ahead of the database after a crash or a restore.
func (o *Outbox) trace(ctx context.Context, references []process.Reference) ([]parcel, error) {
	parcels, err := o.parcels(ctx, references)
	if err != nil {
		return nil, err
	}
	fates, err := o.catchUp(ctx, parcels)
	if err == nil && slices.ContainsFunc(references, func(r process.Reference) bool { return fates[r] != draftNone && fates[r] != draftLying }) {
		before := parcels
		parcels, err = o.parcels(ctx, references)
		for i := 0; err == nil && i < len(parcels); i++ {
			// What has moved by itself meanwhile was not held against the drafts folder.
			if f := fates[references[i]]; f == draftNone || f == draftLying {
				parcels[i] = before[i]
			}
		}
	}
	for i := 0; err == nil && i < len(parcels); i++ {
		switch p := &parcels[i]; {
		case p.state == parcelOfRelease:
			// The release kept no stubs, and took a draft that was gone for delivered.
			var f fate
			if f, err = o.drafts.fate(p.releasedDraft); f == draftLost || f == draftDelivered {
				p.state = parcelDelivered
			}
		case fates[p.Reference] == draftLost:
			p.state = parcelDoubted
		}
	}
	return parcels, err
}

// catchUp has the database follow the drafts of some parcels, and returns the fates of those that have one.
func (o *Outbox) catchUp(ctx context.Context, parcels []parcel) (map[process.Reference]fate, error) {
	var loose []process.Reference
	sealed := map[string][]process.Reference{}
	for _, p := range parcels {
		if p.state == parcelSealed {
			sealed[p.seal] = append(sealed[p.seal], p.Reference)
		} else if p.state != parcelDelivered && p.state != parcelOfRelease {
			loose = append(loose, p.Reference)
		}
	}
	fates, err := o.recollect(ctx, loose)
	if err != nil {
		return nil, err
	}
	for seal, references := range sealed {
		result, err := o.conclude(ctx, seal)
		if err != nil {
			return nil, err
		}
		for _, reference := range references {
			fates[reference] = result
		}
	}
	return fates, nil
}
