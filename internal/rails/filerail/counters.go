package filerail

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/rails/bankdisk"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

// counters are the last numbers that a partner's files have used. Every seal raises trace.
type counters struct {
	trace, block int64
	// sealedAt is the time of the last seal in microseconds, and files is how many there were on its day.
	sealedAt int64
	files    int
}

func countersAfter(s sealedFile, parcels []parcel) counters {
	last := parcels[len(parcels)-1]
	return counters{last.Trace, last.blockNumber, s.created.UnixMicro(), s.ofDay + 1}
}

func scanCounters(row store.Row) (c counters, err error) {
	err = row.Scan(&c.trace, &c.block, &c.sealedAt, &c.files)
	return c, err
}

// lockCounters makes the partner's seals take turns. The memory's counters are ahead after a restore.
func (o *Outbox) lockCounters(ctx context.Context, tx store.Tx) (counters, error) {
	stored, err := store.One(ctx, tx, scanCounters, `INSERT INTO file_counters (partner) VALUES ($1)
		ON CONFLICT (partner) DO UPDATE SET partner = $1 RETURNING trace, block, sealed_at, files`, o.bank.Name)
	if err != nil {
		return counters{}, err
	}
	remembered, err := o.rememberedCounters()
	if remembered.trace > stored.trace {
		return remembered, err
	}
	return stored, err
}

func (o *Outbox) storeCounters(ctx context.Context, tx store.Tx, c counters) error {
	_, err := tx.ExecContext(ctx, `UPDATE file_counters SET trace = $2, block = $3, sealed_at = $4, files = $5 WHERE partner = $1`,
		o.bank.Name, c.trace, c.block, c.sealedAt, c.files)
	return err
}

// The memory keeps counters as the names of empty files, so that a slow worker cannot set them back.
const countersName = "%018d_%d_%d_%d"

func (o *Outbox) countersFolder() string { return o.drafts.inMemory("counters-" + string(o.bank.Name)) }

func (o *Outbox) rememberedCounters() (last counters, err error) {
	names, err := os.ReadDir(o.countersFolder())
	if errors.Is(err, fs.ErrNotExist) {
		return last, nil
	}
	for _, name := range names {
		var c counters
		if _, stray := fmt.Sscanf(name.Name(), "%d_%d_%d_%d", &c.trace, &c.block, &c.sealedAt, &c.files); stray == nil && c.trace > last.trace {
			last = c
		}
	}
	return last, err
}

func (o *Outbox) rememberCounters(c counters) error {
	folder, own := o.countersFolder(), fmt.Sprintf(countersName, c.trace, c.block, c.sealedAt, c.files)
	if err := o.drafts.makeFolder(folder); err != nil {
		return err
	}
	if err := errors.Join(os.WriteFile(filepath.Join(folder, own), nil, bankdisk.FileMode), bankdisk.SyncFolder(folder)); err != nil {
		return err
	}
	names, err := os.ReadDir(folder)
	for _, name := range names {
		if name.Name() < own {
			_ = os.Remove(filepath.Join(folder, name.Name()))
		}
	}
	return err
}

func (o *Outbox) atBank(p parcel, at time.Time) time.Time {
	return at.In(o.slot(p.Transfer, at).CutOff.Location())
}

func midnight(at time.Time, daysLater int) time.Time {
	return time.Date(at.Year(), at.Month(), at.Day()+daysLater, 0, 0, 0, 0, at.Location())
}

// filesOn counts the files of a day at the bank.
func (c counters) filesOn(day time.Time) int {
	if time.UnixMicro(c.sealedAt).Before(midnight(day, 0)) {
		return 0
	}
	return c.files
}

// rationedFiles is how many of a day's last files are spread over the rest of it, where their number is limited.
const rationedFiles = 6

// hasFileFor reports whether a file may be sealed now. The day's very last is kept for the cut-off,
// so that rationing moves no payment to a later day. A full file has nothing to wait for, and may take any other.
func (o *Outbox) hasFileFor(p parcel, used counters, now time.Time, full bool) bool {
	now = o.atBank(p, now)
	left, last := o.format.filesPerDay-used.filesOn(now), time.UnixMicro(used.sealedAt)
	if o.format.filesPerDay == 0 || left > rationedFiles || full && left > 1 {
		return true
	} else if left <= 0 {
		return false
	}
	lastCall := o.slot(p.Transfer, now).CutOff.Add(-scheme.CarryingTime)
	return last.Before(lastCall) && !now.Before(lastCall) || now.Sub(last) >= midnight(now, 1).Sub(last)/time.Duration(left)
}
