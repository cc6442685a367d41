// Package batch does the steps of a batch, each for many rows at a time.
//
// The rows are read once, and stored. Each then gets a payment's record, an item, which the batch's workflow carries
// in place of one of its own. Every step works in chunks, a transaction each, and is safe to repeat: the records
// say what is left to do. An item that needs a person is set apart, and goes on as any other payment.
//
// The package owns the tables batch_rows, batch_contents and batch_warnings.
package batch

import (
	"context"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// An item is unsent until the rail has answered, and then awaited.
const (
	unsent  = pb.State_STATE_RUNNING
	awaited = pb.State_STATE_WAITING
)

// Batch is one batch in the database.
type Batch struct {
	DB     *store.DB
	Status *pb.Status
}

func (b Batch) reference() process.Reference { return process.ReferenceOf(b.Status) }

func (b Batch) account() ledger.Key {
	return process.AccountOf(b.Status, b.Status.GetBatch().GetAccount())
}

func (b Batch) total() money.Amount { return money.Of(b.Status.GetBatch().GetTotal()) }

// Tally counts the items by their state.
func (b Batch) Tally(ctx context.Context) ([]*pb.ItemTally, error) {
	return store.Tally(ctx, b.DB, b.reference(), b.total().Currency)
}

// Left reports whether the batch still carries an item that is unsent, and one that is awaited.
func (b Batch) Left(ctx context.Context) (toSend, toHear bool, err error) {
	// In this order, an item that is being sent cannot be missed by both.
	if toSend, err = b.DB.Carries(ctx, b.reference(), unsent); err == nil {
		toHear, err = b.DB.Carries(ctx, b.reference(), awaited)
	}
	return toSend, toHear, err
}

// Each visits the items that the batch carries in a state, a chunk at a time and in the rows' order.
func (b Batch) Each(ctx context.Context, state pb.State, visit func([]*pb.Status) error) error {
	for after := int32(0); ; {
		records, err := b.DB.Items(ctx, b.reference(), state, after, b.DB.Chunk())
		if err != nil || len(records) == 0 {
			return err
		}
		after = records[len(records)-1].GetInBatch().GetRow()
		if items := carried(records); len(items) > 0 {
			if err := visit(items); err != nil {
				return err
			}
		}
	}
}

func carried(records []store.Record) (items []*pb.Status) {
	for _, r := range records {
		if process.Carrier(r.Status) != "" {
			items = append(items, r.Status)
		}
	}
	return items
}

func convert[From, To any](all []From, one func(From) To) []To {
	converted := make([]To, len(all))
	for i := range all {
		converted[i] = one(all[i])
	}
	return converted
}

func referencesOf(items []*pb.Status) []process.Reference { return convert(items, process.ReferenceOf) }

func holdsOf(items []*pb.Status) ledger.Holds { return convert(items, ledger.HoldOf) }
