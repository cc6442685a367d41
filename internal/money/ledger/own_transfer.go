package ledger

import (
	"cmp"
	"context"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// MoveTo pays another account of the same org, in one movement: from the hold if the money was reserved, and else
// from what is available. It answers Posted, Frozen if either account is, or InsufficientFunds. A refusal gives
// back what was held. It shares its key with Post and Release.
func (h Hold) MoveTo(ctx context.Context, tx store.Tx, to Key) (Receipt, error) {
	accounts, err := LockAll(ctx, tx, h.Account, to)
	if err = cmp.Or(err, positive(h.Amount)); err != nil {
		return Receipt{}, err
	}
	held, err := h.IsOpen(ctx, tx)
	if err != nil {
		return Receipt{}, err
	}
	from := h.leg(-h.Amount.Minor, 0)
	if held {
		from = h.leg(0, -h.Amount.Minor)
	}
	switch {
	case accounts[h.Account].Frozen || accounts[to].Frozen:
		return move(ctx, tx, h.movement("end", pb.EntryKind_ENTRY_KIND_RELEASE, Frozen, from, h.leg(h.Amount.Minor, 0)))
	case !held && accounts[h.Account].Available.Minor < h.Amount.Minor:
		return move(ctx, tx, h.movement("end", pb.EntryKind_ENTRY_KIND_TRANSFER, InsufficientFunds))
	default:
		return move(ctx, tx, h.movement("end", pb.EntryKind_ENTRY_KIND_TRANSFER, Posted, from, leg{account: to, currency: h.Amount.Currency, available: h.Amount.Minor}))
	}
}
