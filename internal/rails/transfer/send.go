package transfer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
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

// Begin asks for leave to send, in a transaction of its own.
func (s Sender) Begin(ctx context.Context, orders ...Order) (permits []Permit, err error) {
	if _, err := s.Rail(orders[0].Rail); err != nil {
		return nil, err
	}
	err = s.DB.Write(ctx, func(tx store.Tx) error {
		standing, err := Lock(ctx, tx, orders[0].Hold.Account, referencesOf(orders)...)
		if err == nil {
			permits, err = standing.Begin(ctx, tx, orders...)
		}
		return err
	})
	return permits, err
}

func referencesOf(orders []Order) (references []process.Reference) {
	for _, o := range orders {
		references = append(references, o.Hold.Reference)
	}
	return references
}

// Results are a rail's answers, by reference.
type Results map[process.Reference]rail.Result

func (r Results) put(orders []Order, results []rail.Result) {
	for i, o := range orders {
		r[o.Hold.Reference] = results[i]
	}
}

func (r Results) fail(orders []Order, err error) {
	r.put(orders, slices.Repeat([]rail.Result{{Err: err}}, len(orders)))
}

// Send takes permits for one rail. It answers rail.NotFound when the rail has no such transfer and sending one
// is no longer safe, and rail.Withheld when the hold ended before the first send, as a freeze makes it.
func (s Sender) Send(ctx context.Context, permits []Permit) Results {
	results, dates := Results{}, s.dates()
	var begun []Permit
	for _, p := range permits {
		if p.FirstSent().IsZero() {
			results[p.Hold.Reference] = rail.Result{Answer: rail.Answer{State: rail.Withheld}}
			continue
		}
		p.Transfer.ExecutionDate = dates(p)
		begun = append(begun, p)
	}
	if len(begun) > 0 {
		s.sendOnce(ctx, begun, results)
	}
	for _, p := range begun {
		result := results[p.Hold.Reference]
		result.ExecutionDate = cmp.Or(result.ExecutionDate, p.Transfer.ExecutionDate)
		results[p.Hold.Reference] = result
	}
	return results
}

// dates go by the first send, so that every repeat says the same. Most of a set share theirs.
func (s Sender) dates() func(Permit) string {
	var last Permit
	return func(p Permit) string {
		if t := p.Transfer; t.Scheme != last.Transfer.Scheme || !p.FirstSent().Equal(last.FirstSent()) {
			if last = p; t.Scheme != "" {
				last.Transfer.ExecutionDate = s.Banks.Named(p.Rail).Slot(t.Scheme, t.Amount.Currency, p.FirstSent()).Day
			}
		}
		return last.Transfer.ExecutionDate
	}
}

// LookUp asks one rail what became of some transfers.
func (s Sender) LookUp(ctx context.Context, orders []Order) Results {
	results := Results{}
	if carrier, err := s.Rail(orders[0].Rail); err != nil {
		results.fail(orders, err)
	} else {
		results.put(orders, rail.InBulk(carrier).LookUpAll(ctx, referencesOf(orders)))
	}
	return results
}

func (s Sender) sendOnce(ctx context.Context, permits []Permit, results Results) {
	// Even a first send asks. A restore may have lost all trace of an earlier one, whose key the rail has since forgotten.
	maps.Copy(results, s.LookUp(ctx, ordersOf(permits)))
	carrier := s.Partners[permits[0].Rail]
	missing := slices.DeleteFunc(slices.Clone(permits), func(p Permit) bool {
		found := results[p.Hold.Reference]
		// The margin lets the last send arrive while the partner still knows the key.
		return found.Err != nil || found.State != rail.NotFound || !p.submission.First && time.Since(p.FirstSent()) > carrier.KeyLife()-partner.Timeout
	})
	if len(missing) > 0 && time.Since(missing[0].asOf) > permitLife {
		renewed, err := s.Begin(ctx, ordersOf(missing)...)
		if err != nil {
			results.fail(ordersOf(missing), err)
			return
		}
		missing = renewed
	}
	going := ordersOf(slices.DeleteFunc(missing, func(p Permit) bool { return !p.maySend }))
	var transfers []rail.Transfer
	for _, o := range going {
		transfers = append(transfers, o.Transfer)
	}
	if len(going) > 0 {
		results.put(going, rail.InBulk(carrier).SendAll(ctx, transfers))
	}
}

func ordersOf(permits []Permit) (orders []Order) {
	for _, p := range permits {
		orders = append(orders, p.Order)
	}
	return orders
}
