package batch

import (
	"cmp"
	"context"
	"errors"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// refusal is the ledger's no to a chunk.
type refusal ledger.Result

func (r refusal) Error() string { return string(r) }

func resultOf(err error) (ledger.Result, error) {
	if no, ok := errors.AsType[refusal](err); ok {
		return ledger.Result(no), nil
	}
	return ledger.Reserved, err
}

func reserve(ctx context.Context, tx store.Tx, items []*pb.Status) error {
	receipts, err := holdsOf(items).ReserveIfFunded(ctx, tx)
	for i, receipt := range receipts {
		// One that was released has ended, and a straggler that gets here changes nothing.
		if receipt.Result != ledger.Reserved && receipt.Result != ledger.Released {
			return refusal(receipt.Result)
		}
		process.AddEntries(items[i], ledger.Protos(receipt.Entries))
		passed(items[i], pb.Step_STEP_RESERVE, receipt.At)
	}
	return err
}

// Reserve holds the money of the items that were opened without. It stops at a refusal.
func (b Batch) Reserve(ctx context.Context) (ledger.Result, error) {
	first := true
	return resultOf(b.Each(ctx, unsent, func(items []*pb.Status) error {
		return b.change(ctx, referencesOf(items), func(c *change) error {
			lacking := slices.DeleteFunc(c.items, func(s *pb.Status) bool { return len(s.GetEntries()) > 0 })
			if first && len(lacking) == len(items) {
				if err := b.affords(ctx, c.tx); err != nil {
					return err
				}
			}
			first = false
			c.keep(lacking...)
			return reserve(ctx, c.tx, lacking)
		})
	}))
}

// affords refuses unless the locked account has enough for all that is unsent.
func (b Batch) affords(ctx context.Context, tx store.Tx) error {
	account, errAccount := ledger.Get(ctx, tx, b.account())
	states, err := store.Tally(ctx, tx, b.reference(), b.total().Currency)
	if err = cmp.Or(errAccount, err); err != nil {
		return err
	}
	for _, t := range states {
		if no := account.Refusal(money.Of(t.GetTotal()).Minor); t.GetState() == unsent && no != "" {
			return refusal(no)
		}
	}
	return nil
}

// Abandon ends the items that cannot have been sent, and gives their money back.
func (b Batch) Abandon(ctx context.Context, ending process.Ending) error {
	if err := b.eachUnopened(ctx, func(tx store.Tx, items []*pb.Status) error {
		_, err := tx.ClaimAll(ctx, items)
		return err
	}); err != nil {
		return err
	}
	return b.Each(ctx, unsent, func(items []*pb.Status) error {
		return b.change(ctx, referencesOf(items), func(c *change) error {
			for _, s := range c.items {
				if c.firstSent(process.ReferenceOf(s)).IsZero() {
					c.release(s, ending)
				}
			}
			return nil
		})
	})
}
