package batch

import (
	"cmp"
	"context"
	"errors"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/batches"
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

// Open gives a record to each row that lacks one, and reserves its money too if asked. It stops at a refusal.
func (b Batch) Open(ctx context.Context, reserve bool) (ledger.Result, error) {
	after, err := b.DB.LastItem(ctx, b.reference())
	for err == nil {
		var rows []row
		if rows, err = b.rows(ctx, "TRUE", after, chunk); len(rows) == 0 {
			break
		}
		after = rows[len(rows)-1].GetInBatch().GetRow()
		items := convert(rows, func(r row) *pb.Status { return batches.Open(b.Status, r.Status) })
		err = b.DB.Write(ctx, func(tx store.Tx) error {
			if reserve {
				if err := b.reserveFirst(ctx, tx, items); err != nil {
					return err
				}
			}
			_, err := tx.ClaimAll(ctx, items)
			return err
		})
	}
	return resultOf(err)
}

// reserveFirst looks at the whole total before the first chunk, so that a batch which is short holds nothing at all.
func (b Batch) reserveFirst(ctx context.Context, tx store.Tx, items []*pb.Status) error {
	account, err := ledger.Lock(ctx, tx, b.account())
	if err != nil {
		return err
	}
	opened, err := store.Tally(ctx, tx, b.reference(), b.total().Currency)
	if no := account.Refusal(b.total().Minor); err != nil || len(opened) == 0 && no != "" {
		return cmp.Or[error](err, refusal(no))
	}
	return reserve(ctx, tx, items)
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
	if _, err := b.Open(ctx, false); err != nil {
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
