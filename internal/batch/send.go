package batch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// Partners are who a batch deals with outside the database.
type Partners struct {
	Screen func(ctx context.Context, items []*pb.Status) ([]*pb.Findings, error)
	Sender transfer.Sender
	// Visit does a step that calls a rail, or fails because the rail has no room for it.
	Visit func(ctx context.Context, rail process.Partner, step func() (transfer.Results, error)) (transfer.Results, error)
}

const (
	// giveUpAfter is how many sends may fail in a row before the rail is taken to be down.
	giveUpAfter = 64
	// lanes is how many calls are under way, so that one is screened or sent while another is written.
	lanes = 2
)

// Send screens and sends the unsent items that are due, and returns when the next is due, if any. It fails if a
// send has, but only after it has tried the others.
func (b Batch) Send(ctx context.Context, p Partners, now time.Time) (next time.Time, err error) {
	var failed failures
	// A call that is under way is seen through, so only the others hear of a failure.
	calls, going := errgroup.WithContext(ctx)
	calls.SetLimit(lanes)
	err = b.Each(going, unsent, func(items []*pb.Status) error {
		items = slices.DeleteFunc(items, func(s *pb.Status) bool {
			due := s.GetPolicy().GetDue().AsTime()
			if due.After(now) && (next.IsZero() || due.Before(next)) {
				next = due
			}
			return due.After(now)
		})
		return p.eachCall(items, func(items []*pb.Status) error {
			calls.Go(func() error {
				if going.Err() != nil {
					return going.Err()
				}
				return cmp.Or(b.send(ctx, p, items, &failed), failed.tooMany())
			})
			return going.Err()
		})
	})
	err = cmp.Or(calls.Wait(), err)
	return next, cmp.Or(failed.tooMany(), err, failed.last)
}

// failures are those of the sends.
type failures struct {
	mu          sync.Mutex
	last, final error
	inARow      int
}

// tooMany returns an error once the rail is down, or has asked for a pause. The longest pause stands.
func (f *failures) tooMany() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.final
}

func (f *failures) count(items []*pb.Status, results transfer.Results) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, s := range items {
		if err := results[process.ReferenceOf(s)].Err; err == nil || errors.Is(err, rail.ErrRefused) {
			f.inARow = 0
		} else if f.inARow, f.last = f.inARow+1, err; f.final == nil && f.inARow >= giveUpAfter || partner.Pause(err) > partner.Pause(f.final) {
			f.final = err
		}
	}
}

func railOf(item *pb.Status) process.Partner { return process.Partner(item.GetPayment().GetRail()) }

// eachCall splits items by their rail, into as many as that takes at once. Those for the org's own accounts have none.
func (p Partners) eachCall(items []*pb.Status, call func([]*pb.Status) error) error {
	byRail := map[process.Partner][]*pb.Status{}
	for _, s := range items {
		byRail[railOf(s)] = append(byRail[railOf(s)], s)
	}
	for name, items := range byRail {
		// One at a time, they take their accounts' locks in the ledger's order.
		atOnce := 1
		if name != "" {
			carrier, err := p.Sender.Rail(name)
			if err != nil {
				return err
			}
			atOnce = rail.InBulk(carrier).AtOnce()
		}
		for some := range slices.Chunk(items, atOnce) {
			if err := call(some); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b Batch) send(ctx context.Context, p Partners, items []*pb.Status, failed *failures) error {
	if railOf(items[0]) == "" {
		return b.moveWithin(ctx, items[0])
	}
	findings, err := p.Screen(ctx, items)
	// The other lane may have heard from the rail meanwhile.
	if err = cmp.Or(err, failed.tooMany()); err != nil {
		return err
	}
	found := map[string]*pb.Findings{}
	for i, s := range items {
		found[s.GetReference()] = findings[i]
	}
	var permits []transfer.Permit
	results, err := p.Visit(ctx, railOf(items[0]), func() (_ transfer.Results, err error) {
		if permits, err = b.begin(ctx, items, found); err != nil {
			return nil, err
		}
		return p.Sender.Send(ctx, permits), nil
	})
	if err != nil || len(permits) == 0 {
		return err
	}
	failed.count(items, results)
	return b.afterSend(ctx, permits, results, func(c *change) error {
		for _, s := range c.items {
			order := s.GetPayment()
			// Hits that are open came after the first send, whose screening is the one that counts.
			order.ListVersion = found[s.GetReference()].GetListVersion()
			order.Hits = slices.DeleteFunc(found[s.GetReference()].GetHits(), func(hit *pb.Hit) bool { return hit.GetCleared() == nil })
			c.sent(s, results[process.ReferenceOf(s)])
		}
		return nil
	})
}

// afterSend is change, but leaves the account to the bank's other answers if all are pending, since no money moves then.
func (b Batch) afterSend(ctx context.Context, permits []transfer.Permit, results transfer.Results, step func(*change) error) error {
	references, times := slices.Collect(maps.Keys(results)), map[process.Reference]time.Time{}
	for _, p := range permits {
		if times[p.Hold.Reference] = p.FirstSent(); results[p.Hold.Reference].State != rail.Pending {
			return b.change(ctx, references, step)
		}
	}
	return b.DB.Write(ctx, func(tx store.Tx) error {
		return (&change{tx: tx, firstSent: func(r process.Reference) time.Time { return times[r] }}).run(ctx, references, step)
	})
}

// begin passes the point of no return for the items that have no hit, and no decision that stops them.
func (b Batch) begin(ctx context.Context, items []*pb.Status, found map[string]*pb.Findings) (permits []transfer.Permit, err error) {
	err = b.change(ctx, referencesOf(items), func(c *change) (err error) {
		var orders []transfer.Order
		for _, s := range c.items {
			switch fresh := c.firstSent(process.ReferenceOf(s)).IsZero(); {
			case s.GetState() != unsent:
			case fresh && len(pending(s)) > 0:
				c.hear(s)
			case fresh && len(process.Uncleared(found[s.GetReference()].GetHits())) > 0:
				s.GetPayment().Hits, s.GetPayment().ListVersion = found[s.GetReference()].GetHits(), found[s.GetReference()].GetListVersion()
				passed(s, pb.Step_STEP_SCREEN, c.now)
				c.setApart(s)
			default:
				orders = append(orders, transfer.OrderOf(s))
			}
		}
		permits, err = c.standing.Begin(ctx, c.tx, orders...)
		return err
	})
	return permits, err
}

// sent takes the result of a send.
func (c *change) sent(s *pb.Status, result rail.Result) {
	c.noteSent(s)
	s.GetPayment().ExecutionDate = cmp.Or(result.ExecutionDate, s.GetPayment().GetExecutionDate())
	patience := s.GetPolicy().GetSettlementTimeout().AsDuration()
	switch {
	case result.Err == nil && result.State == rail.Pending:
		c.awaitRail(s)
		c.keep(s)
	case result.Err == nil:
		c.conclude(s, result.Answer)
	case errors.Is(result.Err, rail.ErrRefused) || c.now.Sub(c.firstSent(process.ReferenceOf(s))) > patience:
		c.setApart(s)
	default:
		c.keep(s)
	}
}

// moveWithin pays another of the org's accounts.
func (b Batch) moveWithin(ctx context.Context, item *pb.Status) error {
	return b.change(ctx, []process.Reference{process.ReferenceOf(item)}, func(c *change) error {
		for _, s := range c.items {
			if len(pending(s)) > 0 {
				c.hear(s)
			} else {
				c.own = append(c.own, s)
				c.keep(s)
			}
		}
		return nil
	}, process.AccountOf(item, item.GetPayment().GetBeneficiary().GetAccount()))
}

// Chase asks the rail about the items that it has not answered for in time. Those that stay in doubt are set apart.
func (b Batch) Chase(ctx context.Context, p Partners) error {
	return b.Each(ctx, awaited, func(items []*pb.Status) error {
		return p.eachCall(items, func(items []*pb.Status) error {
			results, err := p.Visit(ctx, railOf(items[0]), func() (transfer.Results, error) {
				return p.Sender.LookUp(ctx, convert(items, transfer.OrderOf)), nil
			})
			if err != nil {
				return err
			}
			return b.change(ctx, referencesOf(items), func(c *change) error {
				for _, s := range c.items {
					if result := results[process.ReferenceOf(s)]; result.Err == nil {
						c.conclude(s, result.Answer)
					} else {
						c.conclude(s, rail.Answer{})
					}
				}
				return nil
			})
		})
	})
}
