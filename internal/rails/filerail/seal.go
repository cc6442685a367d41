package filerail

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// sealedFile is a file whose transfers, dates and numbers are settled.
type sealedFile struct {
	// seal names it for good. The id does not: a transfer that is sealed alone twice gives both files its own.
	seal, id    string
	size, ofDay int
	// From expires on, a date in it is wrong.
	created, expires time.Time
	// draft is empty until one is stored.
	draft draft
}

func (o *Outbox) sealedFile(ctx context.Context, seal string) (sealedFile, error) {
	return store.One(ctx, o.db, func(row store.Row) (s sealedFile, err error) {
		var created, expires int64
		err = row.Scan(&s.seal, &s.id, &s.size, &s.ofDay, &created, &expires, &s.draft)
		s.created, s.expires = time.UnixMicro(created), time.UnixMicro(expires)
		return s, err
	}, `SELECT seal, file, size, of_day, created, expires, draft FROM file_seals WHERE seal = $1`, seal)
}

func (o *Outbox) parcelsOf(ctx context.Context, s sealedFile) ([]parcel, error) {
	return store.All(ctx, o.db, scanParcel, selectParcels+`WHERE seal = $1 AND state = 'sealed' ORDER BY trace`, s.seal)
}

// errNotNow leaves the parcels for later: another worker or a recall came first, or the day's files are rationed.
var errNotNow = errors.New("the file cannot be sealed now")

// seal makes a file of those parcels that may go and that fit. It returns no seal if there is none.
func (o *Outbox) seal(ctx context.Context, parcels []parcel) (seal string, err error) {
	if parcels, err = o.cleared(ctx, parcels); err != nil || len(parcels) == 0 {
		return "", err
	}
	parcels = parcels[:o.format.fitting(parcels)]
	s := sealedFile{seal: rand.Text(), id: string(parcels[0].Reference), size: len(parcels)}
	if len(parcels) > 1 {
		s.id = string(process.NewReference())
	}
	err = o.db.Write(ctx, func(tx store.Tx) error {
		used, err := o.lockCounters(ctx, tx)
		if err != nil {
			return err
		}
		if s.created = o.now(); !o.hasFileFor(parcels[0], used, s.created, len(parcels) >= mostTransfers) {
			return errNotNow
		}
		s.ofDay = used.filesOn(o.atBank(parcels[0], s.created))
		o.arrange(&s, parcels, used)
		return o.storeSeal(ctx, tx, s, parcels)
	})
	if errors.Is(err, errNotNow) {
		return "", nil
	}
	return s.seal, err
}

// arrange dates the parcels, sorts them into blocks, and numbers them.
func (o *Outbox) arrange(s *sealedFile, parcels []parcel, used counters) {
	slotOf := o.slots(s.created)
	for i := range parcels {
		slot := slotOf(parcels[i].Transfer)
		if parcels[i].ExecutionDate = slot.Day; i == 0 || slot.CutOff.Before(s.expires) {
			s.expires = slot.CutOff
		}
	}
	slices.SortStableFunc(parcels, o.format.compare)
	several := o.format.compare(parcels[0], parcels[len(parcels)-1]) != 0
	var blocks int64
	for i := range parcels {
		p := &parcels[i]
		if i == 0 || o.format.compare(parcels[i-1], *p) != 0 {
			blocks++
		}
		if p.Trace, p.blockNumber, p.block = used.trace+int64(i)+1, used.block+blocks, s.id; several {
			p.block = fmt.Sprintf("%s-%d", s.id, blocks)
		}
	}
}

func (o *Outbox) storeSeal(ctx context.Context, tx store.Tx, s sealedFile, parcels []parcel) error {
	// The state is spelt so that no plan reads the whole queue for each parcel.
	free, err := store.Given(parcels, "wanted, its_block, its_number, its_trace, its_day", func(p parcel) []any {
		return []any{p.Reference, p.block, p.blockNumber, p.Trace, p.ExecutionDate}
	}).Changed(ctx, tx, `UPDATE file_drafts SET state = 'sealed', seal = $1, file = $2, block = its_block, block_number = its_number, trace = its_trace, day = its_day
		FROM given WHERE reference = wanted AND state || '' = 'waiting' AND NOT recalled`, s.seal, s.id)
	if err != nil || free < len(parcels) {
		return cmp.Or(err, errNotNow)
	}
	// A large file takes its worker longer.
	retryAt := s.created.Add(headStart * time.Duration(1+s.size/mostTransfers))
	if _, err := tx.ExecContext(ctx, `INSERT INTO file_seals (seal, partner, file, size, of_day, created, expires, retry_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		s.seal, o.bank.Name, s.id, s.size, s.ofDay, s.created.UnixMicro(), s.expires.UnixMicro(), retryAt.UnixMicro()); err != nil {
		return err
	}
	return o.storeCounters(ctx, tx, countersAfter(s, parcels))
}

// content is a sealed file as a writer takes it.
func (o *Outbox) content(s sealedFile, parcels []parcel) rail.File {
	f := rail.File{ID: s.id, Created: o.atBank(parcels[0], s.created), OfDay: s.ofDay}
	for i, p := range parcels {
		if i == 0 || p.block != parcels[i-1].block {
			f.Blocks = append(f.Blocks, rail.Block{ID: p.block, Number: p.blockNumber})
		}
		last := &f.Blocks[len(f.Blocks)-1]
		last.Items = append(last.Items, p.Item)
	}
	return f
}
