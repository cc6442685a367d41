package activities

import (
	"context"
	"fmt"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
	"github.com/sluice-gateway/sluice/internal/screening/identity"
)

// Identity talks to the partners that verify applicants.
type Identity struct {
	DB       *store.DB
	Partners map[process.Partner]identity.HTTP
	Calls    *Calls
}

// Verify asks for a verification. The submission is stored first, so that the callback finds it.
func (i *Identity) Verify(ctx context.Context, name process.Partner, r identity.Request) (err error) {
	defer heed(&err)
	return i.Calls.call(ctx, verifying, name, func() error { return i.verify(ctx, name, r) })
}

func (i *Identity) verify(ctx context.Context, name process.Partner, r identity.Request) error {
	verifier, ok := i.Partners[name]
	if !ok {
		return fmt.Errorf("this worker's config has no partner named %s", name)
	}
	if err := i.DB.Write(ctx, func(tx store.Tx) error {
		_, err := transfer.BeginSubmission(ctx, tx, r.Reference, name, time.Now())
		return err
	}); err != nil {
		return err
	}
	return verifier.Ask(ctx, r)
}
