package ledger

import (
	"context"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/store"
)

// Correction moves money between any two accounts. A case makes at most one.
type Correction struct {
	Reference process.Reference
	From, To  Key
	Amount    money.Amount
}

// Make answers Done, NoSuchAccount, OtherCurrency or InsufficientFunds. A freeze does not stop it.
func (c Correction) Make(ctx context.Context, tx store.Tx, try string) (Receipt, error) {
	m := movement{
		key: string(c.Reference) + "/correct", reference: c.Reference,
		kind: pb.EntryKind_ENTRY_KIND_CORRECTION, result: Done, legs: transfer(c.From, c.To, c.Amount),
	}
	return attempt(ctx, tx, m, try, func(*movement) (Result, error) {
		for _, key := range slices.SortedFunc(slices.Values([]Key{c.From, c.To}), lockOrder) {
			if isBook(key, c.Amount.Currency) {
				continue
			}
			account, refusal, err := usable(ctx, tx, key, c.Amount.Currency)
			if err != nil || refusal != "" && refusal != Frozen {
				return refusal, err
			}
			if key == c.From && account.Available.Minor < c.Amount.Minor {
				return InsufficientFunds, nil
			}
		}
		return "", positive(c.Amount)
	})
}
