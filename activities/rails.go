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
	Calls    *Calls
}

// Submit gets a transfer to the rail at most once, however often it runs. It answers rail.NotFound
// when the rail has no such transfer and sending one is no longer safe, and rail.Withheld when
// the account was frozen before the first send.
func (r *Rails) Submit(ctx context.Context, name process.Partner, hold ledger.Hold, t rail.Transfer) (rail.Answer, error) {
	submission, _, err := r.beginAlone(ctx, name, hold)
	if err != nil {
		return rail.Answer{}, err
	}
	return r.send(ctx, name, hold, t, submission)
}

// send is the part of Submit after begin.
func (r *Rails) send(ctx context.Context, name process.Partner, hold ledger.Hold, t rail.Transfer, submission store.Submission) (_ rail.Answer, err error) {
	defer r.Calls.count(ctx, name, &err)
	carrier := r.Partners[name]
	if submission.FirstSent.IsZero() {
		return rail.Answer{State: rail.Withheld}, nil
	}
	// The margin lets the last send arrive while the partner still knows the key.
	window := carrier.KeyLife() - partner.Timeout
	// A database that was restored from a backup may not know of an earlier send. Only for a payment
	// this old could the partner have forgotten it too.
	if !submission.First || t.Reference < process.FirstReferenceAt(time.Now().Add(-window)) {
		answer, err := carrier.LookUp(ctx, t.Reference)
		if err != nil || answer.State != rail.NotFound {
			return answer, err
		}
		// The look-up may have taken a while.
		_, maySend, err := r.beginAlone(ctx, name, hold)
		if err != nil {
			return rail.Answer{}, err
		}
		if !maySend || time.Since(submission.FirstSent) > window {
			return answer, nil
		}
	}
	return carrier.Send(ctx, t)
}

// begin stores the time of the first send, if the money is held. A freeze ends the hold right here,
// so that no straggling attempt can send after it has been lifted.
func (r *Rails) begin(ctx context.Context, tx store.Tx, name process.Partner, hold ledger.Hold) (submission store.Submission, maySend bool, err error) {
	if _, err := r.partner(name); err != nil {
		return submission, false, err
	}
	frozen, err := hold.IsFrozen(ctx, tx)
	if err != nil {
		return submission, false, err
	}
	submitted, err := tx.Submitted(ctx, hold.Reference)
	if err != nil {
		return submission, false, err
	}
	if frozen && !submitted {
		_, err := hold.Release(ctx, tx)
		return submission, false, err
	}
	held, err := hold.IsOpen(ctx, tx)
	if err != nil || !held && !submitted {
		return submission, false, err
	}
	submission, err = tx.BeginSubmission(ctx, hold.Reference, name, time.Now())
	return submission, held && !frozen, err
}

func (r *Rails) beginAlone(ctx context.Context, name process.Partner, hold ledger.Hold) (submission store.Submission, maySend bool, err error) {
	err = r.DB.Write(ctx, func(tx store.Tx) error {
		submission, maySend, err = r.begin(ctx, tx, name, hold)
		return err
	})
	return submission, maySend, err
}

// LookUp asks the rail what became of a transfer.
func (r *Rails) LookUp(ctx context.Context, name process.Partner, reference process.Reference) (_ rail.Answer, err error) {
	defer r.Calls.count(ctx, name, &err)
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
