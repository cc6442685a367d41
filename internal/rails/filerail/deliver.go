package filerail

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// deliver takes a sealed file into the outbox from wherever it stands, or withdraws it if it must not go as it is.
func (o *Outbox) deliver(ctx context.Context, seal string) error {
	failure := o.handOver(ctx, seal)
	// A step fails alike for a missing outbox, and for a draft that another attempt has used up.
	result, err := o.conclude(ctx, seal)
	switch {
	case err != nil:
		failure = err
	case result == draftLost:
		failure = errDraftLost
	case result == draftDelivered || result == draftWithdrawn:
		return nil
	}
	return errors.Join(failure, o.noteFailure(ctx, seal, failure))
}

func (o *Outbox) handOver(ctx context.Context, seal string) error {
	s, err := o.sealedFile(ctx, seal)
	if err != nil {
		return err
	}
	if result, err := o.drafts.fate(s.draft); err != nil || result != draftNone && result != draftLying {
		return err
	}
	parcels, err := o.parcelsOf(ctx, s)
	if err != nil {
		return err
	}
	err = o.stillGood(ctx, s, parcels)
	if err == nil && s.draft == "" {
		s.draft, err = o.writeDraft(ctx, s, parcels)
	}
	if err == nil {
		err = o.remember(s, parcels)
	}
	if errors.Is(err, errOutdated) || errors.Is(err, errClaimed) {
		return o.withdraw(ctx, seal)
	} else if err != nil {
		return err
	}
	return os.Rename(o.drafts.body(s.draft), o.inOutbox(s.id))
}

var errOutdated = errors.New("the file must be sealed again")

// sealLife is how long the checks before a seal are trusted.
const sealLife = time.Second

func (o *Outbox) stillGood(ctx context.Context, s sealedFile, parcels []parcel) error {
	now := o.now()
	if len(parcels) != s.size || !now.Before(s.expires) || slices.ContainsFunc(parcels, func(p parcel) bool { return p.recalled }) {
		return errOutdated
	}
	if now.Sub(s.created) < sealLife {
		return nil
	}
	for some := range slices.Chunk(referencesOf(parcels), atOnce) {
		if causes, err := o.hindrances(ctx, o.db, some); err != nil || len(causes) > 0 {
			return cmp.Or(err, errOutdated)
		}
	}
	return nil
}

// writeDraft returns the draft that was stored first. A failed update may have committed, so its draft stays.
func (o *Outbox) writeDraft(ctx context.Context, s sealedFile, parcels []parcel) (draft, error) {
	var body bytes.Buffer
	if err := o.format.write(&body, o.files, o.content(s, parcels)); err != nil {
		return "", cmp.Or(o.stopUnwritable(ctx, s, parcels), err)
	}
	own, err := o.drafts.write(s.seal, body.Bytes(), manifestOf(s, parcels))
	if err != nil {
		return "", err
	}
	stored, err := o.storeDraft(ctx, s.seal, own)
	if err == nil && stored != own || errors.Is(err, store.ErrNotFound) {
		o.drafts.remove(own)
	}
	return stored, err
}

func (o *Outbox) storeDraft(ctx context.Context, seal string, d draft) (stored draft, err error) {
	err = o.db.Write(ctx, func(tx store.Tx) error {
		stored, err = store.One(ctx, tx, store.Value[draft],
			`UPDATE file_seals SET draft = CASE WHEN draft = '' THEN $2 ELSE draft END WHERE seal = $1 RETURNING draft`, seal, d)
		return err
	})
	return stored, err
}

func (o *Outbox) remember(s sealedFile, parcels []parcel) error {
	if err := o.drafts.claim(s.draft, parcels); err != nil {
		return err
	}
	return o.rememberCounters(countersAfter(s, parcels))
}

// withdraw keeps a sealed file from going, unless it has gone. conclude tells which.
func (o *Outbox) withdraw(ctx context.Context, seal string) error {
	d, err := o.storeDraft(ctx, seal, noDraft)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err == nil {
		_, err = o.drafts.withdraw(d)
	}
	return err
}

// conclude has the database follow the fate of a file's draft. A lost one may come back, so its file stays sealed.
func (o *Outbox) conclude(ctx context.Context, seal string) (fate, error) {
	s, err := o.sealedFile(ctx, seal)
	if errors.Is(err, store.ErrNotFound) {
		// Another has concluded it, and only its parcels say how. This tells callers to read them again.
		return draftWithdrawn, nil
	} else if err != nil {
		return draftNone, err
	}
	result, err := o.drafts.fate(s.draft)
	change, final := conclusions[result]
	if err != nil || !final {
		return result, err
	}
	if err := o.db.Write(ctx, func(tx store.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM file_seals WHERE seal = $1`, seal); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `UPDATE file_drafts SET fault = '', `+change+` WHERE seal = $1 AND state = 'sealed'`, seal)
		return err
	}); err != nil {
		return draftNone, err
	}
	o.drafts.tidy(seal)
	return result, nil
}

var conclusions = map[fate]string{
	draftDelivered: `state = 'delivered', transfer = ''`,
	draftWithdrawn: `state = 'waiting', ` + inNoFile,
}

const inNoFile = `seal = '', file = '', block = '', block_number = 0, trace = 0`
