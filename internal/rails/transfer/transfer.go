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
// The package owns the tables submissions and passages.
package transfer

import (
	"context"
	"time"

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

// standing is what decides between sending and abandoning. It stays true until its transaction ends.
type standing struct{ frozen, submitted, held bool }

// lock takes the account's lock, which every transaction takes before a record's.
func lock(ctx context.Context, tx store.Tx, hold ledger.Hold) (s standing, err error) {
	if s.frozen, err = hold.IsFrozen(ctx, tx); err != nil {
		return s, err
	}
	if s.submitted, err = Submitted(ctx, tx, hold.Reference); err != nil {
		return s, err
	}
	s.held, err = hold.IsOpen(ctx, tx)
	return s, err
}

// Permit is what the database said of sending a transfer.
type Permit struct {
	submission Submission
	maySend    bool
	asOf       time.Time
}

// begin stores the time of the first send, if the money is held. A freeze ends the hold right here,
// so that no straggling attempt can send after it has been lifted.
func (s standing) begin(ctx context.Context, tx store.Tx, o Order) (Permit, error) {
	if s.frozen && !s.submitted {
		_, err := o.Hold.Release(ctx, tx)
		return Permit{}, err
	}
	if !s.held && !s.submitted {
		return Permit{}, nil
	}
	now := time.Now()
	submission, err := BeginSubmission(ctx, tx, o.Hold.Reference, o.Rail, now)
	return Permit{submission: submission, maySend: s.held && !s.frozen, asOf: now}, err
}

// TooLate is the result of a Withdraw that found a submission, and moved nothing.
const TooLate ledger.Result = "submitted"

// Withdraw ends a hold by its Release or its Block, unless its transfer may have been sent.
func Withdraw(ctx context.Context, tx store.Tx, hold ledger.Hold, end func(context.Context, store.Tx) (ledger.Receipt, error)) (ledger.Receipt, error) {
	s, err := lock(ctx, tx, hold)
	if err != nil || s.submitted && s.held {
		return ledger.Receipt{Result: TooLate}, err
	}
	return end(ctx, tx)
}
