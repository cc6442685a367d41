// Package filerail carries payments to a bank in files, and reads the files that the bank sends back.
package filerail

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/bankdisk"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// Outbox is the rail of a bank that takes files. It delivers each transfer once, in steps that any
// worker may take or repeat:
//
//  1. Send stores the transfer as a parcel, which waits for its window to close.
//  2. One transaction seals some parcels as a file, and gives them their numbers.
//  3. A draft of the file is written. The first that the database names stands.
//  4. The memory in the drafts folder gives the draft its references, unless another has them.
//  5. One rename both delivers the draft and uses it up.
//
// A file is withdrawn by renaming its draft elsewhere, so it is delivered or withdrawn and never both.
// The bank's agent takes files away, so the outbox itself proves nothing.
type Outbox struct {
	db     *store.DB
	bank   scheme.Bank
	files  config.Files
	format fileFormat
	drafts draftFolder
	log    *slog.Logger

	now        func() time.Time
	hindrances func(context.Context, *store.DB, []process.Reference) (map[process.Reference]string, error)
	// mayBeFull is set when this worker has added to the queue since it last counted it.
	mayBeFull atomic.Bool
}

// New makes the rail for a partner's folders. Transfers that share files go only while it runs.
func New(db *store.DB, bank scheme.Bank, c config.Files, log *slog.Logger) (*Outbox, error) {
	c = c.WithDefaults()
	if err := bankdisk.MakeFolders(c.Outbox, c.Drafts); err != nil {
		return nil, err
	}
	if same, err := sameFileSystem(c.Outbox, c.Drafts); err != nil {
		return nil, err
	} else if !same {
		return nil, fmt.Errorf("drafts: %s must be on the file system of %s", c.Drafts, c.Outbox)
	}
	return &Outbox{
		db: db, bank: bank, files: c, format: fileFormats[c.Format], drafts: draftsOf(c), log: log.With("partner", bank.Name),
		now: time.Now, hindrances: transfer.Hindrances,
	}, nil
}

// KeyLife has no end, since the database never forgets a parcel.
func (*Outbox) KeyLife() time.Duration { return math.MaxInt64 }

// atOnce is how many transfers one statement reads or writes.
const atOnce = 1000

// AtOnce implements rail.Bulk.
func (*Outbox) AtOnce() int { return atOnce }

// Send is SendAll for one.
func (o *Outbox) Send(ctx context.Context, t rail.Transfer) (rail.Answer, error) {
	result := o.SendAll(ctx, []rail.Transfer{t})[0]
	return result.Answer, result.Err
}

// SendAll queues transfers for their files. One that waits for no other is delivered before it returns.
func (o *Outbox) SendAll(ctx context.Context, transfers []rail.Transfer) []rail.Result {
	parcels := o.wrap(transfers)
	failures, err := o.enqueue(ctx, parcels)
	if err != nil {
		return slices.Repeat([]rail.Result{{Err: err}}, len(parcels))
	}
	for _, p := range parcels {
		if failures[p.Reference] == nil && o.goesAlone(p.Transfer) {
			failures[p.Reference] = o.sendAlone(ctx, p.Reference)
		}
	}
	return o.results(ctx, referencesOf(parcels), func(p parcel) (rail.Answer, error) {
		if err := failures[p.Reference]; err != nil {
			return rail.Answer{}, err
		}
		return o.answer(p)
	})
}

func (o *Outbox) sendAlone(ctx context.Context, reference process.Reference) error {
	p, err := o.parcel(ctx, reference)
	if err == nil && p.state == parcelWaiting && !p.recalled {
		if _, err = o.seal(ctx, []parcel{p}); err == nil {
			p, err = o.parcel(ctx, reference)
		}
	}
	if err != nil || p.state != parcelSealed {
		return err
	}
	return o.deliver(ctx, p.seal)
}

// LookUp is LookUpAll for one.
func (o *Outbox) LookUp(ctx context.Context, reference process.Reference) (rail.Answer, error) {
	result := o.LookUpAll(ctx, []process.Reference{reference})[0]
	return result.Answer, result.Err
}

// LookUpAll knows only whether each one's file was delivered, or is to be. What became of it arrives in the inbox.
func (o *Outbox) LookUpAll(ctx context.Context, references []process.Reference) []rail.Result {
	return o.results(ctx, references, func(p parcel) (rail.Answer, error) {
		answer, err := o.answer(p)
		if answer.Queued && o.goesAlone(p.Transfer) {
			// Its send is repeated until the file has gone, and puts each failure on the payment's timeline.
			return rail.Answer{Reference: p.Reference, State: rail.NotFound}, err
		}
		return answer, err
	})
}
