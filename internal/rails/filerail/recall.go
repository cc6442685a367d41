package filerail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// Recall withholds a transfer that has not reached the outbox. The others of its file wait again, and go without it.
func (o *Outbox) Recall(ctx context.Context, reference process.Reference) (rail.Answer, error) {
	// From here on it is not sealed again.
	if err := o.db.Exec(ctx, `INSERT INTO file_drafts (reference, name, state, partner, recalled) VALUES ($1, $1, 'doubted', $2, TRUE)
		ON CONFLICT (reference) DO UPDATE SET recalled = TRUE`, reference, o.bank.Name); err != nil {
		return rail.Answer{}, err
	}
	p, err := o.parcel(ctx, reference)
	if err == nil && p.state == parcelSealed {
		if err = o.withdraw(ctx, p.seal); err == nil {
			_, err = o.conclude(ctx, p.seal)
		}
	} else if err == nil && p.state == parcelOfRelease {
		_, err = o.drafts.withdraw(p.releasedDraft)
	}
	if err != nil {
		return rail.Answer{}, err
	}
	traced, err := o.trace(ctx, []process.Reference{reference})
	if err != nil {
		return rail.Answer{}, err
	}
	switch p = traced[0]; p.state {
	case parcelWaiting, parcelStopped, parcelOfRelease:
		return rail.Answer{Reference: reference, State: rail.Withheld}, nil
	default:
		return rail.Answer{Reference: reference, State: rail.NotFound}, o.takeBack(ctx, p)
	}
}

// takeBack moves a file out of the outbox. That does not make it certain to be unsent, since many agents copy a
// file first and remove it later. So its other payments could not be sent again, and it stays for as long as one of them should go.
func (o *Outbox) takeBack(ctx context.Context, p parcel) error {
	file := o.inOutbox(p.fileID())
	others, err := store.One(ctx, o.db, store.Value[int], `SELECT COUNT(*) FROM file_drafts WHERE file = $1 AND file > '' AND NOT recalled`, p.fileID())
	if err != nil {
		return err
	} else if others == 0 {
		return moveIfThere(file, o.takenBack(p))
	}
	if _, err = os.Lstat(file); errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(o.files.Outbox)
		return err
	}
	return cmp.Or(err, fmt.Errorf("%w: it lies in the outbox in %s, with payments that are not recalled (%d)", rail.ErrRefused, filepath.Base(file), others))
}

func (o *Outbox) takenBack(p parcel) string {
	return filepath.Join(o.files.Drafts, p.fileID()+".recalled")
}

// fileID is the reference where the database knows of no file, as for the release's.
func (p parcel) fileID() string { return cmp.Or(p.file, string(p.Reference)) }

// Recalled reports whether some, and whether all, of the payments in a file were recalled.
func Recalled(ctx context.Context, db store.Querier, fileName string) (some, all bool, err error) {
	// A file from before they were shared has its payment's reference as its id.
	recalls, err := store.All(ctx, db, store.Value[bool], `SELECT DISTINCT recalled FROM file_drafts WHERE file = $1 AND file > '' OR reference = $1`,
		strings.TrimSuffix(fileName, filepath.Ext(fileName)))
	some = slices.Contains(recalls, true)
	return some, some && len(recalls) == 1, err
}
