package filerail

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/bankdisk"
)

// cleared returns those of some waiting parcels that may go. It takes the others out of the queue.
func (o *Outbox) cleared(ctx context.Context, parcels []parcel) ([]parcel, error) {
	cleared := make([]parcel, 0, len(parcels))
	for some := range slices.Chunk(parcels, atOnce) {
		earlier, err := o.recollect(ctx, referencesOf(some))
		if err != nil {
			return nil, err
		}
		causes, err := o.hindrances(ctx, o.db, referencesOf(some))
		if err != nil {
			return nil, err
		}
		var stops []stop
		for _, p := range some {
			switch {
			case earlier[p.Reference] == draftDelivered:
			case earlier[p.Reference] == draftLost:
				stops = append(stops, stop{p, parcelDoubted, errDraftLost.Error()})
			case causes[p.Reference] != "":
				stops = append(stops, stop{p, parcelStopped, causes[p.Reference]})
			default:
				cleared = append(cleared, p)
			}
		}
		if err := o.leaveOut(ctx, stops); err != nil {
			return nil, err
		}
	}
	return cleared, nil
}

// stop is why a parcel does not go. The cause may quote the payment, and is not logged.
type stop struct {
	parcel
	becomes parcelState
	cause   string
}

// leaveOut is for parcels that are still where they were read, in no file that can go.
func (o *Outbox) leaveOut(ctx context.Context, stops []stop) error {
	if len(stops) == 0 {
		return nil
	}
	o.log.WarnContext(ctx, "a payment was left out of its file; `sluice doctor` says why", "reference", stops[0].Reference, "others", len(stops)-1)
	set := store.Given(stops, "wanted, was, was_in, becomes, cause", func(s stop) []any { return []any{s.Reference, s.state, s.seal, s.becomes, s.cause} })
	return o.db.Write(ctx, func(tx store.Tx) error {
		return set.Exec(ctx, tx, `UPDATE file_drafts SET state = becomes, fault = cause, `+inNoFile+` FROM given
			WHERE reference = wanted AND state = was AND seal = was_in`)
	})
}

// stopUnwritable withdraws a file for the transfers that its writer refuses, so that the others go without them.
// It returns nil if it finds none.
func (o *Outbox) stopUnwritable(ctx context.Context, s sealedFile, parcels []parcel) error {
	refusals := o.unwritable(parcels)
	if len(refusals) == 0 {
		return nil
	}
	// A worker with another config may have written it.
	if stored, err := o.storeDraft(ctx, s.seal, noDraft); err != nil || stored != noDraft {
		return err
	}
	var stops []stop
	for _, p := range parcels {
		if refusal := refusals[p.Reference]; refusal != nil {
			stops = append(stops, stop{p, parcelStopped, "it cannot be written: " + refusal.Error()})
		}
	}
	return cmp.Or(o.leaveOut(ctx, stops), errOutdated)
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
