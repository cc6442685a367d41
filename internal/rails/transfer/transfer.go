// Package transfer sends a payment's transfer to its rail at most once, or abandons it, and never both.
//
//  1. Begin stores a submission, if the money is held, and commits before anything is sent.
//  2. Send asks the rail first. It sends only what the rail lacks, and sends again only while the rail remembers the key.
//  3. Withdraw gives the money back, unless there is a submission. After that, Begin finds nothing held.
//
// Begin and Withdraw take turns by the account's lock. Begin then takes the record's, which orders it against
// decisions and against the recovery of a terminated workflow. The fast path may run several times at
// once, so it first settles a GoAhead that binds all its attempts.
//
// Each step takes a set of transfers from one account. A single payment is a set of one.
//
// The package owns the tables submissions and passages.
package transfer

import (
	"context"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// Order is a transfer, the money that is held for it, and the partner that carries it.
type Order struct {
	Rail     process.Partner
	Hold     ledger.Hold
	Transfer rail.Transfer
}

// OrderOf is the order of a payment.
func OrderOf(s *pb.Status) Order {
	return Order{Rail: process.Partner(s.GetPayment().GetRail()), Hold: ledger.HoldOf(s), Transfer: rail.TransferOf(s)}
}

// Standing is what decides between sending and abandoning, for some holds of one account. It stays true until its transaction ends.
type Standing struct {
	frozen    bool
	firstSent map[process.Reference]time.Time
}

// Lock takes the account's lock, which every transaction takes before a record's.
func Lock(ctx context.Context, tx store.Tx, key ledger.Key, references ...process.Reference) (s Standing, err error) {
	account, err := ledger.Lock(ctx, tx, key)
	if s.frozen = account.Frozen; err == nil {
		s.firstSent, err = firstSent(ctx, tx, references)
	}
	return s, err
}

// FirstSent is zero unless something may have been sent.
func (s Standing) FirstSent(reference process.Reference) time.Time { return s.firstSent[reference] }

// Permit is what the database said of sending a transfer.
type Permit struct {
	Order
	submission Submission
	maySend    bool
	asOf       time.Time
}

// FirstSent is zero if the transfer is never to be sent.
func (p Permit) FirstSent() time.Time { return p.submission.FirstSent }

// Begin stores the time of each first send, if the money is held. From then on, Withdraw comes too late.
// A freeze ends the hold right here, so that no straggling attempt can send after it has been lifted.
func (s Standing) Begin(ctx context.Context, tx store.Tx, orders ...Order) ([]Permit, error) {
	held, err := ledger.StillHeld(ctx, tx, referencesOf(orders))
	if err != nil {
		return nil, err
	}
	now, permits := time.Now(), make([]Permit, len(orders))
	var frozen ledger.Holds
	var going []process.Reference
	var first []sending
	for i, o := range orders {
		reference := o.Hold.Reference
		permits[i] = Permit{Order: o, submission: Submission{FirstSent: s.FirstSent(reference)}, maySend: held[reference] && !s.frozen, asOf: now}
		switch {
		case !s.FirstSent(reference).IsZero():
			going = append(going, reference)
		case s.frozen:
			frozen = append(frozen, o.Hold)
		case held[reference]:
			permits[i].submission = Submission{FirstSent: now, First: true}
			going, first = append(going, reference), append(first, sending{reference, o.Rail})
		}
	}
	if _, err := frozen.Release(ctx, tx); err != nil {
		return nil, err
	}
	if err := tx.LockToSend(ctx, going...); err != nil {
		return nil, err
	}
	tx.Queue(sendings(first).Do(tx, insertSubmissions, now.UnixMicro()))
	return permits, nil
}

// TooLate is the result of a Withdraw that found a submission, and moved nothing.
const TooLate ledger.Result = "submitted"

// Withdraw ends a hold by its Release or its Block, unless its transfer may have been sent.
func Withdraw(ctx context.Context, tx store.Tx, hold ledger.Hold, end func(context.Context, store.Tx) (ledger.Receipt, error)) (ledger.Receipt, error) {
	s, err := Lock(ctx, tx, hold.Account, hold.Reference)
	if err != nil {
		return ledger.Receipt{}, err
	}
	if !s.FirstSent(hold.Reference).IsZero() {
		if held, err := hold.IsOpen(ctx, tx); err != nil || held {
			return ledger.Receipt{Result: TooLate}, err
		}
	}
	return end(ctx, tx)
}
