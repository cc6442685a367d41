package ledger

import (
	"context"
	"errors"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

const rememberedHolders = 10_000

// The key is Onboard's, and its pattern is spelt as in the index movements_onboarding.
const selectOpener = `SELECT REPLACE(key, '/open', '') FROM movements WHERE key LIKE '%/open' AND request = $1 AND result = $2`

// Holders returns a function that names the holder for whom an onboarding opened an account, or nobody.
// Ask it only of accounts that exist: the answer for those never changes, so it is remembered.
func Holders(db *store.DB) func(context.Context, Key) (string, error) {
	names, _ := lru.New[Key, string](rememberedHolders) // only a size below 1 fails
	return func(ctx context.Context, key Key) (string, error) {
		if name, ok := names.Get(key); ok {
			return name, nil
		}
		var opener store.Record
		reference, err := store.One(ctx, db, store.Value[process.Reference], selectOpener, key.String(), Done)
		if err == nil {
			opener, err = db.RecordByReference(ctx, reference)
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return "", err
		}
		name := opener.GetOnboarding().GetHolder().GetName()
		names.Add(key, name)
		return name, nil
	}
}
