package transfer

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

// permitLife is how long a Permit is trusted before the database is asked again.
const permitLife = time.Second

// Sender gets transfers to the partners that carry them.
type Sender struct {
	DB       *store.DB
	Partners map[process.Partner]rail.Rail
	Banks    scheme.Banks
}

// Rail finds a partner by its name.
func (s Sender) Rail(name process.Partner) (rail.Rail, error) {
	if carrier, ok := s.Partners[name]; ok {
		return carrier, nil
	}
	return nil, fmt.Errorf("this worker's config has no rail named %s", name)
}

// Begin asks for leave to send. From then on, Withdraw comes too late.
func (s Sender) Begin(ctx context.Context, o Order) (permit Permit, err error) {
	if _, err := s.Rail(o.Rail); err != nil {
		return Permit{}, err
	}
	err = s.DB.Write(ctx, func(tx store.Tx) error {
		standing, err := lock(ctx, tx, o.Hold)
		if err == nil {
			permit, err = standing.begin(ctx, tx, o)
		}
		return err
	})
	return permit, err
}

// Send answers rail.NotFound when the rail has no such transfer and sending one is no longer safe,
// and rail.Withheld when the hold ended before the first send, as a freeze makes it.
func (s Sender) Send(ctx context.Context, o Order, permit Permit) (rail.Answer, error) {
	if permit.submission.FirstSent.IsZero() {
		return rail.Answer{State: rail.Withheld}, nil
	}
	// It is dated by the first send, so that every repeat says the same.
	if t := &o.Transfer; t.Scheme != "" {
		t.ExecutionDate = s.Banks.Named(o.Rail).Slot(t.Scheme, t.Amount.Currency, permit.submission.FirstSent).Day
	}
	answer, err := s.sendOnce(ctx, o, permit)
	answer.ExecutionDate = cmp.Or(answer.ExecutionDate, o.Transfer.ExecutionDate)
	return answer, err
}

func (s Sender) sendOnce(ctx context.Context, o Order, permit Permit) (rail.Answer, error) {
	carrier := s.Partners[o.Rail]
	// Even a first send asks. A restore may have lost all trace of an earlier one, whose key the rail has since forgotten.
	answer, err := carrier.LookUp(ctx, o.Transfer.Reference)
	if err != nil || answer.State != rail.NotFound {
		return answer, err
	}
	// The margin lets the last send arrive while the partner still knows the key.
	if !permit.submission.First && time.Since(permit.submission.FirstSent) > carrier.KeyLife()-partner.Timeout {
		return answer, nil
	}
	if time.Since(permit.asOf) > permitLife {
		if permit, err = s.Begin(ctx, o); err != nil {
			return rail.Answer{}, err
		}
	}
	if !permit.maySend {
		return answer, nil
	}
	return carrier.Send(ctx, o.Transfer)
}
