// Package filerail carries payments to a bank as pain.001 files, and reads the files that the bank sends back.
package filerail

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// outbox delivers each payment's file once. The bank's agent takes files away, so the outbox proves
// nothing. The proof is the draft: the database names one for each payment, and one rename both
// delivers it and uses it up.
type outbox struct {
	db    *store.DB
	files config.Files
}

// New makes the rail for a partner's folders.
func New(db *store.DB, c config.Files) (rail.Rail, error) {
	c = c.WithDefaults()
	if err := makeFolders(c.Outbox, c.Drafts); err != nil {
		return nil, err
	}
	if same, err := sameFileSystem(c.Outbox, c.Drafts); err != nil {
		return nil, err
	} else if !same {
		return nil, fmt.Errorf("drafts: %s must be on the file system of %s", c.Drafts, c.Outbox)
	}
	return outbox{db, c}, nil
}

// KeyLife has no end, since the database never forgets a draft.
func (outbox) KeyLife() time.Duration { return math.MaxInt64 }

func (o outbox) Send(ctx context.Context, t rail.Transfer) (rail.Answer, error) {
	d, err := o.storedDraft(ctx, t.Reference)
	if errors.Is(err, store.ErrNotFound) {
		if d, err = o.writeDraft(t); err == nil {
			d, err = o.storeDraft(ctx, t.Reference, d)
		}
	}
	if err != nil {
		return rail.Answer{}, err
	}
	var failure error
	if !d.delivered && !d.recalled {
		failure = os.Rename(o.path(d.name), o.inOutbox(t.Reference))
	}
	// The rename fails alike for a missing outbox, and for a draft that another attempt has delivered.
	answer, err := o.LookUp(ctx, t.Reference)
	if err == nil && answer.State == rail.NotFound {
		err = failure
	}
	return answer, err
}

// LookUp knows only whether the file was delivered. What became of it arrives in the inbox.
func (o outbox) LookUp(ctx context.Context, reference process.Reference) (rail.Answer, error) {
	delivered, err := o.isDelivered(ctx, reference)
	if delivered {
		return rail.Answer{Reference: reference, State: rail.Pending}, err
	}
	return rail.Answer{Reference: reference, State: rail.NotFound}, err
}

var errDraftLost = fmt.Errorf("%w: its draft is gone from the drafts folder, and nothing shows that it reached the outbox", rail.ErrRefused)

func (o outbox) isDelivered(ctx context.Context, reference process.Reference) (bool, error) {
	d, err := o.storedDraft(ctx, reference)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	} else if err != nil || d.recalled {
		return false, err
	} else if d.delivered {
		o.discardDrafts(reference)
		return true, nil
	}
	if waiting, err := o.has(d.name); err != nil || waiting {
		return false, err
	}
	renamed, err := o.has(d.stub)
	if err == nil && renamed {
		if err = errors.Join(syncFolder(o.files.Outbox), syncFolder(o.files.Drafts)); err == nil {
			err = o.db.Exec(ctx, `UPDATE file_drafts SET delivered = NOT recalled WHERE reference = $1`, reference)
		}
	}
	if err != nil {
		return false, err
	}
	// Another attempt may have noted the delivery and removed the stub, or a recall have taken the draft.
	if d, err = o.storedDraft(ctx, reference); err != nil || d.recalled {
		return false, err
	}
	if !d.delivered {
		return false, errDraftLost
	}
	o.discardDrafts(reference)
	return true, nil
}

// Recall moves the file among the drafts, under a name that says how far it had come. One from the outbox is not
// certain to be unsent, since many agents copy a file first and remove it later.
func (o outbox) Recall(ctx context.Context, reference process.Reference) (rail.Answer, error) {
	if err := o.db.Exec(ctx, `INSERT INTO file_drafts (reference, name, recalled) VALUES ($1, $1, TRUE)
		ON CONFLICT (reference) DO UPDATE SET recalled = TRUE`, reference); err != nil {
		return rail.Answer{}, err
	}
	d, err := o.storedDraft(ctx, reference)
	if err != nil {
		return rail.Answer{}, err
	}
	// The draft goes first, so that a straggling send has nothing to put in the outbox afterwards.
	unsent := string(reference) + ".unsent"
	if err := moveIfThere(o.path(d.name), o.path(unsent)); err != nil {
		return rail.Answer{}, err
	}
	if certain, err := o.has(unsent); err != nil || certain {
		return rail.Answer{Reference: reference, State: rail.Withheld}, err
	}
	return rail.Answer{Reference: reference, State: rail.NotFound}, moveIfThere(o.inOutbox(reference), o.path(string(reference)+".recalled"))
}

// moveIfThere fails for a missing folder, which may come back with the file in it.
func moveIfThere(from, to string) error {
	if err := os.Rename(from, to); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return errors.Join(syncFolder(filepath.Dir(from)), syncFolder(filepath.Dir(to)))
}

func (o outbox) inOutbox(reference process.Reference) string {
	return filepath.Join(o.files.Outbox, string(reference)+".xml")
}
