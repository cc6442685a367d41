package filerail

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

// parcelState is how far a transfer has come. The queries spell some of these out, as their indexes do.
type parcelState string

const (
	// parcelUnknown has no row.
	parcelUnknown parcelState = "unknown"
	// parcelOfRelease has a draft of its own, from before files were shared.
	parcelOfRelease parcelState = ""
	// parcelWaiting is in no file.
	parcelWaiting parcelState = "waiting"
	// parcelSealed is in a file, and waits again if that is withdrawn.
	parcelSealed parcelState = "sealed"
	// parcelDelivered has reached the outbox.
	parcelDelivered parcelState = "delivered"
	// parcelStopped was kept from going. It waits again if it is sent again.
	parcelStopped parcelState = "stopped"
	// parcelDoubted may have been delivered by a file of which the database knows nothing. It never goes.
	parcelDoubted parcelState = "doubted"
)

// parcel is a transfer on its way into the outbox. Once it is delivered, only its reference and date are kept.
type parcel struct {
	rail.Item
	state    parcelState
	recalled bool
	// due is when its file closes at the latest.
	due               time.Time
	seal, file, block string
	blockNumber       int64
	releasedDraft     draft
}

const selectParcels = `SELECT transfer, reference, day, trace, state, recalled, due, seal, file, block, block_number, name FROM file_drafts `

func scanParcel(row store.Row) (p parcel, err error) {
	var order, day, name string
	var due int64
	err = row.Scan(&order, &p.Reference, &day, &p.Trace, &p.state, &p.recalled, &due, &p.seal, &p.file, &p.block, &p.blockNumber, &name)
	if err == nil && order != "" {
		err = json.Unmarshal([]byte(order), &p.Transfer)
	}
	p.ExecutionDate, p.due, p.releasedDraft = day, time.UnixMicro(due), draft(strings.TrimSuffix(name, ".tmp"))
	return p, err
}

func (o *Outbox) parcel(ctx context.Context, reference process.Reference) (parcel, error) {
	p, err := store.One(ctx, o.db, scanParcel, selectParcels+`WHERE reference = $1`, reference)
	if errors.Is(err, store.ErrNotFound) {
		p.Reference, p.state, err = reference, parcelUnknown, nil
	}
	return p, err
}

// routed dates a transfer, and gives a scheme to one that the release started.
func (o *Outbox) routed(t rail.Transfer) rail.Transfer {
	if t.Scheme == "" {
		var err error
		if _, t.Scheme, err = (scheme.Banks{o.bank}).Choose(scheme.All, t.Amount, t.Beneficiary.Account()); err != nil {
			t.Scheme = scheme.International
		}
	}
	t.ExecutionDate = o.slot(t, o.now()).Day
	return t
}

func (o *Outbox) slot(t rail.Transfer, at time.Time) scheme.Slot {
	return o.bank.Slot(t.Scheme, t.Amount.Currency, at)
}

func (o *Outbox) goesAlone(t rail.Transfer) bool {
	return o.files.Window == 0 || t.Scheme == scheme.SEPAInstant
}

const (
	// carryingTime is how long before a cut-off a file closes, so that it reaches the bank by then.
	carryingTime = 5 * time.Minute
	// headStart is how long the workers leave a step to the one that has begun it.
	headStart = 2 * time.Second
)

func (o *Outbox) dueOf(t rail.Transfer) time.Time {
	now := o.now()
	if o.goesAlone(t) {
		return now.Add(headStart)
	}
	return now.Add(min(o.files.Window, o.slot(t, now).CutOff.Sub(now)-carryingTime))
}

// enqueue makes a transfer wait for a file, unless it does so already, or has come further.
func (o *Outbox) enqueue(ctx context.Context, t rail.Transfer) error {
	p, err := o.parcel(ctx, t.Reference)
	if err != nil || p.recalled {
		return err
	}
	switch p.state {
	case parcelUnknown, parcelStopped:
	case parcelOfRelease:
		// Its draft has an old date.
		if f, err := o.drafts.withdraw(p.releasedDraft); err != nil || f != draftWithdrawn {
			return err
		}
	default:
		return nil
	}
	if err := o.canWrite(rail.Item{Transfer: t, Trace: 1}, 1); err != nil {
		return fmt.Errorf("%w: %w", rail.ErrRefused, err)
	}
	order, err := json.Marshal(t)
	if err != nil {
		return err
	}
	return o.db.Exec(ctx, `INSERT INTO file_drafts (reference, name, state, partner, transfer, due, day) VALUES ($1, $1, 'waiting', $2, $3, $4, $5)
		ON CONFLICT (reference) DO UPDATE SET state = 'waiting', partner = $2, transfer = $3, due = $4, day = $5, fault = '' WHERE file_drafts.state = $6`,
		t.Reference, o.bank.Name, string(order), o.dueOf(t).UnixMicro(), t.ExecutionDate, p.state)
}

// waiting lists the parcels that are in no file, the most urgent first.
func (o *Outbox) waiting(ctx context.Context, limit int) ([]parcel, error) {
	return store.All(ctx, o.db, scanParcel, selectParcels+`WHERE partner = $1 AND state = 'waiting' AND NOT recalled ORDER BY due LIMIT $2`, o.bank.Name, limit)
}
