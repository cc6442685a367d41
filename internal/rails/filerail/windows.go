package filerail

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// lookEvery is how late a window may close.
const lookEvery = 200 * time.Millisecond

// Run closes the partner's windows and delivers its files, until ctx ends. Any number may run at once.
func (o *Outbox) Run(ctx context.Context) {
	ctx = o.db.InBulk(ctx, "")
	var logged string
	for ticks := time.Tick(lookEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if err := o.round(ctx); err == nil || ctx.Err() != nil {
			logged = ""
		} else if err.Error() != logged {
			logged = err.Error()
			o.log.ErrorContext(ctx, "no file for the bank can be made now", "error", err)
		}
	}
}

// retriesAtOnce keeps a backlog of files that fail from holding up the windows.
const retriesAtOnce = 20

// round does all that is due. A file that fails has noted why, and holds up no other.
func (o *Outbox) round(ctx context.Context) error {
	seals, err := store.All(ctx, o.db, store.Value[string],
		`SELECT seal FROM file_seals WHERE partner = $1 AND retry_at <= $2 ORDER BY retry_at LIMIT $3`, o.bank.Name, o.now().UnixMicro(), retriesAtOnce)
	if err != nil {
		return err
	}
	for _, seal := range seals {
		if err := o.deliver(ctx, seal); errors.Is(err, store.ErrStopped) {
			return err
		}
	}
	files, err := o.dueFiles(ctx)
	if err != nil {
		return err
	}
	for _, parcels := range files {
		seal, err := o.seal(ctx, parcels)
		if err != nil {
			return errors.Join(err, o.noteWaiting(ctx, parcels[0], err))
		} else if seal != "" {
			_ = o.deliver(ctx, seal)
		}
	}
	return nil
}

// dueFiles groups the waiting parcels whose time has come. When one is due, all that can share its file go along.
func (o *Outbox) dueFiles(ctx context.Context) (files [][]parcel, err error) {
	now := o.now()
	first, err := o.waiting(ctx, 1)
	if err != nil || len(first) == 0 {
		return nil, err
	}
	q, err := o.survey(ctx, first[0], now)
	if err != nil || q == (queue{}) {
		return nil, err
	}
	used, err := store.One(ctx, o.db, scanCounters, `SELECT trace, block, sealed_at, files FROM file_counters WHERE partner = $1`, o.bank.Name)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	} else if !o.hasFileFor(first[0], used, now, q.full) {
		return nil, nil
	}
	if q.full {
		// Another full file may wait behind this one.
		o.mayBeFull.Store(true)
	}
	all, err := o.waiting(ctx, o.format.most)
	closes := q.full || q.batchDue
	shared := slices.DeleteFunc(all, func(p parcel) bool {
		// Where files are rationed, those that were refused one of their own share the next.
		alone, due := o.goesAlone(p.Transfer) && o.format.filesPerDay == 0, !p.due.After(now)
		if alone && due {
			files = append(files, []parcel{p})
		}
		closes = closes || !alone && due && p.Batch == ""
		return alone
	})
	if closes && len(shared) > 0 {
		files = append(files, shared)
	}
	return files, err
}

// noteWaiting shows the doctor why the first in the queue cannot be sealed.
func (o *Outbox) noteWaiting(ctx context.Context, p parcel, failure error) error {
	if errors.Is(failure, store.ErrStopped) {
		return nil
	}
	return o.db.Exec(ctx, `UPDATE file_drafts SET fault = $2 WHERE reference = $1 AND state = 'waiting' AND fault <> $2`, p.Reference, failure.Error())
}
