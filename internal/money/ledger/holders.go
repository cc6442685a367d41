package ledger

import (
	"context"
	"errors"

	lru "github.com/hashicorp/golang-lru/v2"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
)

const rememberedHolders = 10_000

// The key is Onboard's, and its pattern is spelt as in the index movements_onboarding.
const selectOnboarding = `SELECT p.status FROM movements m JOIN processes p ON p.reference = REPLACE(m.key, '/open', '')
	WHERE m.key LIKE '%/open' AND m.request = $1 AND m.result = $2`

// Holders returns a function that names the holder for whom an onboarding opened an account, or nobody.
// Ask it only of accounts that exist: the answer for those never changes, so it is remembered.
func Holders(q store.Querier) func(context.Context, Key) (string, error) {
	names, _ := lru.New[Key, string](rememberedHolders) // only a size below 1 fails
	return func(ctx context.Context, key Key) (string, error) {
		if name, ok := names.Get(key); ok {
			return name, nil
		}
		opener, err := store.One(ctx, q, store.Proto[pb.Status], selectOnboarding, key.String(), Done)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return "", err
		}
		name := opener.GetOnboarding().GetHolder().GetName()
		names.Add(key, name)
		return name, nil
	}
}
