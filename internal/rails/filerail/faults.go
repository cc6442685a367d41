package filerail

import (
	"context"
	"errors"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/bankdisk"
)

// cleared returns those of some waiting parcels that may go. It takes the others out of the queue.
func (o *Outbox) cleared(ctx context.Context, parcels []parcel) (cleared []parcel, err error) {
	for _, p := range parcels {
		earlier, err := o.recollect(ctx, p.Reference)
		if err != nil {
			return nil, err
		}
		cause, err := o.hindrance(ctx, o.db, p.Reference)
		switch {
		case err != nil || earlier == draftDelivered:
		case earlier == draftLost:
			err = o.stop(ctx, p, parcelDoubted, errDraftLost.Error())
		case cause != "":
			err = o.stop(ctx, p, parcelStopped, cause)
		default:
			cleared = append(cleared, p)
		}
		if err != nil {
			return nil, err
		}
	}
	return cleared, nil
}

// stop is for a parcel that is still where it was read, in no file that can go. The cause may quote the payment, and is not logged.
func (o *Outbox) stop(ctx context.Context, p parcel, state parcelState, cause string) error {
	o.log.WarnContext(ctx, "a payment was left out of its file; `sluice doctor` says why", "reference", p.Reference)
	return o.db.Exec(ctx, `UPDATE file_drafts SET state = $2, fault = $3, `+inNoFile+` WHERE reference = $1 AND state = $4 AND seal = $5`,
		p.Reference, state, cause, p.state, p.seal)
}

// stopUnwritable withdraws a file for the transfers that its writer refuses, so that the others go without them.
// It returns nil if it finds none.
func (o *Outbox) stopUnwritable(ctx context.Context, s sealedFile, parcels []parcel) (outdated error) {
	for _, p := range parcels {
		refusal := o.canWrite(p.Item, p.blockNumber)
		if refusal == nil {
			continue
		}
		// A worker with another config may have written it.
		if stored, err := o.storeDraft(ctx, s.seal, noDraft); err != nil || stored != noDraft {
			return err
		}
		if err := o.stop(ctx, p, parcelStopped, "it cannot be written: "+refusal.Error()); err != nil {
			return err
		}
		outdated = errOutdated
	}
	return outdated
}

// retryPause is the time between two tries at a file. A lost draft seldom comes back.
func retryPause(failure error) time.Duration {
	if errors.Is(failure, errDraftLost) {
		return time.Minute
	}
	return 2 * time.Second
}

// noteFailure logs why a file has not gone, once for each cause.
func (o *Outbox) noteFailure(ctx context.Context, seal string, failure error) error {
	if failure == nil || errors.Is(failure, store.ErrStopped) {
		return nil
	}
	return o.db.Write(ctx, func(tx store.Tx) error {
		file, err := store.One(ctx, tx, store.Value[string], `UPDATE file_seals SET retry_at = $2 WHERE seal = $1 RETURNING file`,
			seal, o.now().Add(retryPause(failure)).UnixMicro())
		if err != nil {
			return err
		}
		cause := bankdisk.WithoutPath(failure).Error()
		news, err := tx.Changed(ctx, `UPDATE file_drafts SET fault = $2 WHERE seal = $1 AND state = 'sealed' AND fault <> $2`, seal, cause)
		if news {
			o.log.ErrorContext(ctx, "a file for the bank cannot be delivered", "file", file, "error", failure)
		}
		return err
	})
}

// Fault is why a payment has not reached its outbox.
type Fault struct {
	Reference process.Reference
	Partner   process.Partner
	// File is empty if it is in none.
	File, Cause string
}

// Faults lists the payments that cannot be delivered, and have not been recalled. A database that is not yet upgraded has none.
func Faults(ctx context.Context, db store.Querier) ([]Fault, error) {
	if kept, err := store.One(ctx, db, store.Value[bool], `SELECT MAX(version_id) >= 15 FROM goose_db_version`); !kept {
		return nil, err
	}
	return store.All(ctx, db, func(row store.Row) (f Fault, err error) {
		err = row.Scan(&f.Reference, &f.Partner, &f.File, &f.Cause)
		return f, err
	}, `SELECT reference, partner, file, fault FROM file_drafts WHERE fault <> '' AND NOT recalled`)
}
