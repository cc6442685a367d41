package cases

import (
	"context"
	"errors"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

// AdmitDecision implements process.Kind.
func (Kind) AdmitDecision(ctx context.Context, s *pb.Status, d *pb.Decision, world process.World) error {
	if d.GetVerdict() == process.Approve && process.Answers(s, d) {
		// The proposal may be from before its accounts were checked.
		return checkAccounts(ctx, world, "case.proposal", s.GetCase().GetProposal())
	}
	return checkAccounts(ctx, world, "correction", d.GetCorrection())
}

// checkAccounts refuses a correction that the ledger could not book with any balances. It may be nil.
func checkAccounts(ctx context.Context, world process.World, field string, c *pb.Correction) error {
	if c == nil {
		return nil
	}
	var all process.Problems
	for _, end := range []struct{ field, account string }{{field + ".from", c.GetFrom()}, {field + ".to", c.GetTo()}} {
		err := checkAccount(ctx, world, end.field, end.account, money.Of(c.GetAmount()).Currency)
		found, invalid := errors.AsType[process.Problems](err)
		if err != nil && !invalid {
			return err
		}
		all = append(all, found...)
	}
	return all.Err()
}

func checkAccount(ctx context.Context, world process.World, field, account string, currency money.Currency) error {
	key, err := process.ParseAccountKey(account)
	if err != nil {
		return process.Invalid(field, "%s", err)
	}
	if book, err := world.IsBook(ctx, key, currency); err != nil || book {
		return err
	}
	return world.AccountIn(ctx, field, key, currency)
}
