package filerail

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/rails/bankdisk"
)

// draft names one writing of a sealed file. Beside it lies a stub, which lists its transfers, and which
// tells a draft that was renamed from one that went with its folder's content.
type draft string

// noDraft is stored in the place of a draft, to withdraw a file that has none yet.
const noDraft draft = "none"

// fate is what became of a draft.
type fate int

const (
	draftNone fate = iota
	draftLying
	draftDelivered
	draftWithdrawn
	draftLost
)

// draftFolder alone knows each draft's fate. The database follows it.
type draftFolder struct{ path, outbox string }

func draftsOf(c config.Files) draftFolder { return draftFolder{c.WithDefaults().Drafts, c.Outbox} }

func (f draftFolder) body(d draft) string   { return filepath.Join(f.path, string(d)+".tmp") }
func (f draftFolder) stub(d draft) string   { return filepath.Join(f.path, string(d)+".stub.tmp") }
func (f draftFolder) sent(d draft) string   { return f.remembered(string(d), ".sent") }
func (f draftFolder) unsent(d draft) string { return f.remembered(string(d), ".unsent") }

func (f draftFolder) write(seal string, body []byte, m manifest) (draft, error) {
	d := draft(seal + "-" + rand.Text())
	stub, err := m.encode(d)
	if err == nil {
		err = writeNew(f.body(d), body)
	}
	if err == nil {
		err = writeNew(f.stub(d), stub)
	}
	if err != nil {
		f.remove(d)
	}
	return d, err
}

// remove is for a draft that the database never named.
func (f draftFolder) remove(d draft) {
	_ = os.Remove(f.stub(d))
	_ = os.Remove(f.body(d))
}

// fate looks in the order in which the files move, so that it misses none that moves meanwhile.
// What it reports outlasts a power cut.
func (f draftFolder) fate(d draft) (fate, error) {
	switch d {
	case "":
		return draftNone, nil
	case noDraft:
		return draftWithdrawn, nil
	}
	if lying, err := f.has(f.body(d)); err != nil || lying {
		return draftLying, err
	}
	if withdrawn, err := f.has(f.unsent(d)); err != nil {
		return draftNone, err
	} else if withdrawn {
		return draftWithdrawn, errors.Join(bankdisk.SyncFolder(f.path), bankdisk.SyncFolder(filepath.Dir(f.unsent(d))))
	}
	if renamed, err := f.has(f.stub(d)); err != nil {
		return draftNone, err
	} else if renamed {
		if err := errors.Join(bankdisk.SyncFolder(f.outbox), bankdisk.SyncFolder(f.path)); err != nil {
			return draftNone, err
		}
		if err := f.moveToMemory(f.stub(d), f.sent(d)); err != nil {
			return draftNone, err
		}
	}
	if sent, err := f.has(f.sent(d)); err != nil || sent {
		return draftDelivered, err
	}
	return draftLost, nil
}

// withdraw keeps a draft from ever being delivered, unless it has been.
func (f draftFolder) withdraw(d draft) (fate, error) {
	if err := f.moveToMemory(f.body(d), f.unsent(d)); err != nil {
		return draftNone, err
	}
	result, err := f.fate(d)
	if err == nil && result == draftWithdrawn {
		// The name is all that must be remembered.
		_ = os.Truncate(f.unsent(d), 0)
		_ = os.Remove(f.stub(d))
	}
	return result, err
}

// has reports whether a file is among the drafts. A missing folder is an outage, and says nothing.
func (f draftFolder) has(path string) (bool, error) {
	_, err := os.Lstat(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return err == nil, err
	}
	_, err = os.Stat(f.path)
	return false, err
}

// draftsLookedAt keeps a backlog, such as a missing outbox leaves, from slowing every send.
const draftsLookedAt = 256

// tidy withdraws what dead and slower attempts wrote for a file that is done with. Any that stay do no harm.
func (f draftFolder) tidy(seal string) {
	folder, err := os.Open(f.path)
	if err != nil {
		return
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(draftsLookedAt)
	for _, name := range names {
		if d, _, _ := strings.Cut(name, "."); strings.HasPrefix(d, seal+"-") {
			_, _ = f.withdraw(draft(d))
		}
	}
}
