package activities

import (
	"context"
	"fmt"
	"time"

	"github.com/sluice-gateway/sluice/internal/ledger"
	"github.com/sluice-gateway/sluice/internal/partner"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rail"
	"github.com/sluice-gateway/sluice/internal/store"
)

// Rails talks to the partners that carry payments.
type Rails struct {
	DB       *store.DB
	Partners map[process.Partner]rail.Rail
}

// Submit gets a transfer to the rail at most once, however often it runs. It answers rail.NotFound
// when the rail has no such transfer and sending one is no longer safe.
func (r *Rails) Submit(ctx context.Context, name process.Partner, hold ledger.Hold, t rail.Transfer) (rail.Answer, error) {
	carrier, err := r.partner(name)
	if err != nil {
		return rail.Answer{}, err
	}
	var submission store.Submission
	var held bool
	if err := r.DB.Write(ctx, func(tx store.Tx) (err error) {
		// A workflow that was reset in Temporal can come here after its hold has ended.
		if held, err = hold.IsOpen(ctx, tx); err != nil || !held {
			return err
		}
		submission, err = tx.BeginSubmission(ctx, t.Reference, name, time.Now())
		return err
	}); err != nil {
		return rail.Answer{}, err
	}

	// The margin lets the last send arrive while the partner still knows the key.
	lastSend := submission.FirstSent.Add(carrier.KeyLife() - partner.Timeout)
	if !submission.First {
		answer, err := carrier.LookUp(ctx, t.Reference)
		if err != nil || answer.State != rail.NotFound || !held || time.Now().After(lastSend) {
			return answer, err
		}
	}
	return carrier.Send(ctx, t)
}

// LookUp asks the rail what became of a transfer.
func (r *Rails) LookUp(ctx context.Context, name process.Partner, reference process.Reference) (rail.Answer, error) {
	carrier, err := r.partner(name)
	if err != nil {
		return rail.Answer{}, err
	}
	return carrier.LookUp(ctx, reference)
}

func (r *Rails) partner(name process.Partner) (rail.Rail, error) {
	if carrier, ok := r.Partners[name]; ok {
		return carrier, nil
	}
	return nil, fmt.Errorf("this worker's config has no rail named %s", name)
}
