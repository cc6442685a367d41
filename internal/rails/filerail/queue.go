package filerail

import (
	"context"
	"errors"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

// longestGathering is how long past its window a file stays open for a batch whose transfers keep coming.
const longestGathering = 5 * time.Minute

// queue is the reasons that the waiting parcels give for a file.
type queue struct{ full, singleDue, batchDue bool }

// survey reads no more than the ends of the queue, unless that has grown.
func (o *Outbox) survey(ctx context.Context, first parcel, now time.Time) (q queue, err error) {
	if o.mayBeFull.Swap(false) {
		if q.full, err = store.One(ctx, o.db, store.Value[bool], `SELECT EXISTS (SELECT 1 FROM file_drafts WHERE `+queued+` ORDER BY due LIMIT 1 OFFSET $2)`,
			o.bank.Name, o.format.most-1); err != nil {
			return q, err
		}
	}
	switch {
	case first.due.After(now):
		return q, nil
	case first.Batch == "" || o.goesAlone(first.Transfer):
		q.singleDue = true
		return q, nil
	}
	if q.singleDue, err = store.One(ctx, o.db, store.Value[bool], `SELECT EXISTS (SELECT 1 FROM file_drafts WHERE `+queued+` AND NOT in_batch AND due <= $2)`,
		o.bank.Name, now.UnixMicro()); err != nil {
		return q, err
	}
	lastDue, err := store.One(ctx, o.db, store.Value[int64], `SELECT due FROM file_drafts WHERE `+queued+` AND in_batch ORDER BY due DESC LIMIT 1`, o.bank.Name)
	if errors.Is(err, store.ErrNotFound) {
		return q, nil
	}
	quiet := now.Sub(time.UnixMicro(lastDue).Add(-o.batchWindow()))
	lastCall := o.slot(first.Transfer, first.due).CutOff.Add(-scheme.CarryingTime)
	q.batchDue = quiet >= o.format.lull || now.Sub(first.due) >= longestGathering || !now.Before(lastCall)
	return q, err
}
