package transfer

import (
	"cmp"
	"context"

	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Hindrances says what would keep Begin from letting each of some payments be sent now, and leaves out those that may be.
// It is for a rail in which transfers wait. It fails with store.ErrStopped while nothing at all may be sent.
func Hindrances(ctx context.Context, db *store.DB, references []process.Reference) (map[process.Reference]string, error) {
	entries, errEntries := db.Entries(ctx, references)
	held, errHeld := ledger.StillHeld(ctx, db, references)
	if err := cmp.Or(store.Stopped(ctx, db), errEntries, errHeld); err != nil {
		return nil, err
	}
	hindrances, accounts := map[process.Reference]string{}, map[ledger.Key]ledger.Account{}
	for _, reference := range references {
		hindrances[reference] = "it has no record"
	}
	for _, e := range entries {
		reference, key := process.ReferenceOf(e.Status), process.AccountOf(e.Status, e.GetPayment().GetAccount())
		if _, known := accounts[key]; !known && e.Damage == nil && held[reference] {
			var err error
			if accounts[key], err = ledger.Get(ctx, db, key); err != nil {
				return nil, err
			}
		}
		switch {
		case e.Damage != nil:
			hindrances[reference] = "its record is damaged: " + e.Damage.Cause
		case e.GetRecoveries() > 0:
			hindrances[reference] = "its workflow was terminated"
		case !held[reference]:
			hindrances[reference] = "its money is no longer held"
		case accounts[key].Frozen:
			hindrances[reference] = "its account was frozen"
		default:
			delete(hindrances, reference)
		}
	}
	return hindrances, nil
}
