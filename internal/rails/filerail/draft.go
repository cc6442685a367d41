package filerail

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// draft is the one file that may reach the outbox for a payment.
type draft struct {
	// stub is an empty file beside it. It tells a draft that was renamed from one that went with its folder's content.
	name, stub          string
	delivered, recalled bool
}

func (o outbox) storedDraft(ctx context.Context, reference process.Reference) (draft, error) {
	return store.One(ctx, o.db, func(row store.Row) (d draft, err error) {
		err = row.Scan(&d.name, &d.stub, &d.delivered, &d.recalled)
		return d, err
	}, `SELECT name, stub, delivered, recalled FROM file_drafts WHERE reference = $1`, reference)
}

func (o outbox) writeDraft(t rail.Transfer) (draft, error) {
	content, err := initiation(o.files, t, time.Now())
	if err != nil {
		return draft{}, err
	}
	stem := string(t.Reference) + "-" + rand.Text()
	d := draft{name: stem + ".tmp", stub: stem + ".stub.tmp"}
	return d, errors.Join(writeNew(o.path(d.stub), nil), writeNew(o.path(d.name), content))
}

// storeDraft returns the draft that was stored first. A failed insert may have committed, so its draft stays.
func (o outbox) storeDraft(ctx context.Context, reference process.Reference, d draft) (draft, error) {
	if err := o.db.Exec(ctx, `INSERT INTO file_drafts (reference, name, stub) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		reference, d.name, d.stub); err != nil {
		return draft{}, err
	}
	return o.storedDraft(ctx, reference)
}

// has reports whether a file is among the drafts. A missing folder is an outage, and says nothing.
func (o outbox) has(name string) (bool, error) {
	_, err := os.Lstat(o.path(name))
	if !errors.Is(err, fs.ErrNotExist) {
		return err == nil, err
	}
	_, err = os.Stat(o.files.Drafts)
	return false, err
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
