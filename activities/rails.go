package activities

import (
	"context"
	"fmt"
	"time"

	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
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
func (r *Rails) Submit(ctx context.Context, name process.Partner, hold ledger.Hold, t rail.Transfer) (_ rail.Answer, err error) {
	defer heed(&err)
	allowed, err := r.beginAlone(ctx, name, hold)
	if err != nil {
		return rail.Answer{}, err
	}
	return r.send(ctx, name, hold, t, allowed)
}

// permit is what the database said of sending a transfer.
type permit struct {
	store.Submission
	maySend bool
	asOf    time.Time
}

// send is the part of Submit after begin.
func (r *Rails) send(ctx context.Context, name process.Partner, hold ledger.Hold, t rail.Transfer, allowed permit) (_ rail.Answer, err error) {
	defer r.Calls.count(ctx, name, &err)
	carrier := r.Partners[name]
	if allowed.FirstSent.IsZero() {
		return rail.Answer{State: rail.Withheld}, nil
	}
	// Even a first send asks. A restore may have lost all trace of an earlier one, whose key the rail has since forgotten.
	answer, err := carrier.LookUp(ctx, t.Reference)
	if err != nil || answer.State != rail.NotFound {
		return answer, err
	}
	// The margin lets the last send arrive while the partner still knows the key.
	if !allowed.First && time.Since(allowed.FirstSent) > carrier.KeyLife()-partner.Timeout {
		return answer, nil
	}
	if time.Since(allowed.asOf) > time.Second {
		if allowed, err = r.beginAlone(ctx, name, hold); err != nil {
			return rail.Answer{}, err
		}
	}
	if !allowed.maySend {
		return answer, nil
	}
	return carrier.Send(ctx, t)
}

// begin stores the time of the first send, if the money is held. A freeze ends the hold right here,
// so that no straggling attempt can send after it has been lifted.
func (r *Rails) begin(ctx context.Context, tx store.Tx, name process.Partner, hold ledger.Hold) (permit, error) {
	if _, err := r.partner(name); err != nil {
		return permit{}, err
	}
	frozen, err := hold.IsFrozen(ctx, tx)
	if err != nil {
		return permit{}, err
	}
	submitted, err := tx.Submitted(ctx, hold.Reference)
	if err != nil {
		return permit{}, err
	}
	if frozen && !submitted {
		_, err := hold.Release(ctx, tx)
		return permit{}, err
	}
	held, err := hold.IsOpen(ctx, tx)
	if err != nil || !held && !submitted {
		return permit{}, err
	}
	now := time.Now()
	submission, err := tx.BeginSubmission(ctx, hold.Reference, name, now)
	return permit{submission, held && !frozen, now}, err
}

func (r *Rails) beginAlone(ctx context.Context, name process.Partner, hold ledger.Hold) (allowed permit, err error) {
	err = r.DB.Write(ctx, func(tx store.Tx) error {
		allowed, err = r.begin(ctx, tx, name, hold)
		return err
	})
	return allowed, err
}

// LookUp asks the rail what became of a transfer.
func (r *Rails) LookUp(ctx context.Context, name process.Partner, reference process.Reference) (rail.Answer, error) {
	return r.ask(ctx, name, reference, rail.Rail.LookUp)
}

// Recall takes back whatever of a transfer has not left.
func (r *Rails) Recall(ctx context.Context, name process.Partner, reference process.Reference) (rail.Answer, error) {
	return r.ask(ctx, name, reference, rail.Rail.Recall)
}

func (r *Rails) ask(
	ctx context.Context, name process.Partner, reference process.Reference, question func(rail.Rail, context.Context, process.Reference) (rail.Answer, error),
) (_ rail.Answer, err error) {
	defer heed(&err)
	defer r.Calls.count(ctx, name, &err)
	carrier, err := r.partner(name)
	if err != nil {
		return rail.Answer{}, err
	}
	return question(carrier, ctx, reference)
}

func (r *Rails) partner(name process.Partner) (rail.Rail, error) {
	if carrier, ok := r.Partners[name]; ok {
		return carrier, nil
	}
	return nil, fmt.Errorf("this worker's config has no rail named %s", name)
}
