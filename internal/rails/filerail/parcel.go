package filerail

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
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

const (
	parcelColumns = `transfer, reference, day, trace, state, recalled, due, seal, file, block, block_number, name`
	selectParcels = `SELECT ` + parcelColumns + ` FROM file_drafts `
	// queued are a partner's parcels that wait for a file.
	queued = `partner = $1 AND state = 'waiting' AND NOT recalled`
)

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

// parcels reads one for each reference, in their order.
func (o *Outbox) parcels(ctx context.Context, references []process.Reference) ([]parcel, error) {
	stored, err := store.AllOf(ctx, o.db, store.Keys("wanted", references), scanParcel,
		`SELECT `+parcelColumns+` FROM given CROSS JOIN file_drafts WHERE reference = wanted`)
	places := make(map[process.Reference]int, len(stored))
	for i, p := range stored {
		places[p.Reference] = i
	}
	parcels := make([]parcel, len(references))
	for i, reference := range references {
		if at, known := places[reference]; known {
			parcels[i] = stored[at]
		} else {
			parcels[i].Reference, parcels[i].state = reference, parcelUnknown
		}
	}
	return parcels, err
}

func (o *Outbox) parcel(ctx context.Context, reference process.Reference) (parcel, error) {
	parcels, err := o.parcels(ctx, []process.Reference{reference})
	return parcels[0], err
}

func referencesOf(parcels []parcel) []process.Reference {
	references := make([]process.Reference, len(parcels))
	for i := range parcels {
		references[i] = parcels[i].Reference
	}
	return references
}

func (o *Outbox) slot(t rail.Transfer, at time.Time) scheme.Slot {
	return o.bank.Slot(t.Scheme, t.Amount.Currency, at)
}

// slots gives the slots of one moment, and reckons each only once.
func (o *Outbox) slots(at time.Time) func(rail.Transfer) scheme.Slot {
	type route struct {
		scheme   scheme.Name
		currency money.Currency
	}
	known := map[route]scheme.Slot{}
	return func(t rail.Transfer) scheme.Slot {
		r := route{t.Scheme, t.Amount.Currency}
		if _, reckoned := known[r]; !reckoned {
			known[r] = o.slot(t, at)
		}
		return known[r]
	}
}

// waiting lists the parcels that are in no file, the most urgent first.
func (o *Outbox) waiting(ctx context.Context, limit int) ([]parcel, error) {
	return store.All(ctx, o.db, scanParcel, selectParcels+`WHERE `+queued+` ORDER BY due LIMIT $2`, o.bank.Name, limit)
}
