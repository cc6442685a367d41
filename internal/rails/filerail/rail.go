// Package filerail carries payments to a bank in files, and reads the files that the bank sends back.
package filerail

import (
	"context"
	"fmt"
	"log/slog"
	"math"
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

	now       func() time.Time
	hindrance func(context.Context, *store.DB, process.Reference) (string, error)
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
		now: time.Now, hindrance: transfer.Hindrance,
	}, nil
}

// KeyLife has no end, since the database never forgets a parcel.
func (*Outbox) KeyLife() time.Duration { return math.MaxInt64 }

// Send queues a transfer for its file. One that waits for no other is delivered before Send returns.
func (o *Outbox) Send(ctx context.Context, t rail.Transfer) (rail.Answer, error) {
	t = o.routed(t)
	if err := o.enqueue(ctx, t); err != nil {
		return rail.Answer{}, err
	}
	if o.goesAlone(t) {
		if err := o.sendAlone(ctx, t.Reference); err != nil {
			return rail.Answer{}, err
		}
	}
	p, err := o.trace(ctx, t.Reference)
	if err != nil {
		return rail.Answer{}, err
	}
	return o.answer(p)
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

// LookUp knows only whether the file was delivered, or is to be. What became of it arrives in the inbox.
func (o *Outbox) LookUp(ctx context.Context, reference process.Reference) (rail.Answer, error) {
	p, err := o.trace(ctx, reference)
	if err != nil {
		return rail.Answer{}, err
	}
	answer, err := o.answer(p)
	if answer.Queued && o.goesAlone(p.Transfer) {
		// Its send is repeated until the file has gone, and puts each failure on the payment's timeline.
		return rail.Answer{Reference: reference, State: rail.NotFound}, err
	}
	return answer, err
}

var errDraftLost = fmt.Errorf("%w: its draft is gone from the drafts folder, and nothing shows that it reached the outbox", rail.ErrRefused)

func (o *Outbox) answer(p parcel) (rail.Answer, error) {
	pending := rail.Answer{Reference: p.Reference, State: rail.Pending, ExecutionDate: p.ExecutionDate}
	notFound := rail.Answer{Reference: p.Reference, State: rail.NotFound}
	switch {
	case p.state == parcelDelivered && p.recalled:
		if takenBack, err := o.drafts.has(o.takenBack(p)); err != nil || takenBack {
			return notFound, err
		}
		return pending, nil
	case p.state == parcelDelivered:
		return pending, nil
	case p.recalled:
		return notFound, nil
	case p.state == parcelDoubted:
		return rail.Answer{}, errDraftLost
	case p.state == parcelWaiting || p.state == parcelSealed:
		pending.Queued = true
		return pending, nil
	default:
		return notFound, nil
	}
}

// trace reads a parcel as it really stands. The drafts folder is ahead of the database after a crash or a restore.
func (o *Outbox) trace(ctx context.Context, reference process.Reference) (parcel, error) {
	p, err := o.parcel(ctx, reference)
	if err != nil {
		return p, err
	}
	var f fate
	switch p.state {
	case parcelDelivered:
		return p, nil
	case parcelOfRelease:
		// The release kept no stubs, and took a draft that was gone for delivered.
		if f, err = o.drafts.fate(p.releasedDraft); f == draftLost || f == draftDelivered {
			p.state = parcelDelivered
		}
		return p, err
	case parcelSealed:
		f, err = o.conclude(ctx, p.seal)
	default:
		f, err = o.recollect(ctx, reference)
	}
	if err == nil && f != draftNone && f != draftLying {
		p, err = o.parcel(ctx, reference)
	}
	if f == draftLost {
		p.state = parcelDoubted
	}
	return p, err
}
