// Package filerail carries payments to a bank as pain.001 files, and reads the files that the bank sends back.
package filerail

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/config"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rail"
	"github.com/sluice-gateway/sluice/internal/store"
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
	draft, err := o.storedDraft(ctx, t.Reference)
	if errors.Is(err, store.ErrNotFound) {
		if draft, err = o.writeDraft(t); err == nil {
			draft, err = o.storeDraft(ctx, t.Reference, draft)
		}
	}
	if err == nil {
		err = o.deliver(t.Reference, draft)
	}
	if err != nil {
		return rail.Answer{}, err
	}
	o.discardDrafts(t.Reference)
	return rail.Answer{Reference: t.Reference, Amount: t.Amount, State: rail.Pending}, nil
}

// LookUp knows only whether the file was delivered. What became of it arrives in the inbox.
func (o outbox) LookUp(ctx context.Context, reference process.Reference) (rail.Answer, error) {
	answer := rail.Answer{Reference: reference, State: rail.NotFound}
	draft, err := o.storedDraft(ctx, reference)
	if errors.Is(err, store.ErrNotFound) {
		return answer, nil
	} else if err != nil {
		return rail.Answer{}, err
	}
	gone, err := o.isGone(draft)
	if err != nil {
		return rail.Answer{}, err
	}
	if gone {
		answer.State = rail.Pending
	}
	return answer, nil
}

func (o outbox) storedDraft(ctx context.Context, reference process.Reference) (string, error) {
	return store.One(ctx, o.db, store.Value[string], `SELECT name FROM file_drafts WHERE reference = $1`, reference)
}

func (o outbox) writeDraft(t rail.Transfer) (string, error) {
	content, err := initiation(o.files, t, time.Now())
	if err != nil {
		return "", err
	}
	draft := string(t.Reference) + "-" + rand.Text() + ".tmp"
	return draft, writeNew(o.path(draft), content)
}

// storeDraft returns the draft that was stored first. A failed insert may have committed, so its draft stays.
func (o outbox) storeDraft(ctx context.Context, reference process.Reference, draft string) (string, error) {
	if err := o.db.Exec(ctx, `INSERT INTO file_drafts (reference, name) VALUES ($1, $2) ON CONFLICT DO NOTHING`, reference, draft); err != nil {
		return "", err
	}
	return o.storedDraft(ctx, reference)
}

func (o outbox) deliver(reference process.Reference, draft string) error {
	if err := os.Rename(o.path(draft), filepath.Join(o.files.Outbox, string(reference)+".xml")); err != nil {
		// A missing outbox gives the same error as a missing draft.
		if gone, doubt := o.isGone(draft); !gone {
			return errors.Join(err, doubt)
		}
	}
	return errors.Join(syncFolder(o.files.Outbox), syncFolder(o.files.Drafts))
}

// isGone takes a missing folder for an outage, not for a delivery.
func (o outbox) isGone(draft string) (bool, error) {
	_, err := os.Lstat(o.path(draft))
	if !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	_, err = os.Stat(o.files.Drafts)
	return err == nil, err
}

// draftsLookedAt keeps a backlog, such as a missing outbox leaves, from slowing every send.
const draftsLookedAt = 256

// discardDrafts removes what dead and slower attempts wrote for a delivered payment. Any that stay do no harm.
func (o outbox) discardDrafts(reference process.Reference) {
	folder, err := os.Open(o.files.Drafts)
	if err != nil {
		return
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(draftsLookedAt)
	for _, name := range names {
		if strings.HasPrefix(name, string(reference)+"-") {
			_ = os.Remove(o.path(name))
		}
	}
}

func (o outbox) path(draft string) string { return filepath.Join(o.files.Drafts, draft) }
