package activities

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/activity"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// Express does several steps of a payment in a row, since each trip through the engine costs more than
// the step itself. It tries each partner once, and leaves whatever is out of the ordinary to the workflow.
type Express struct {
	Ledger    *Ledger
	Screening *Screening
	Rails     *Rails
}

// ExpressScreening bounds the try at screening. A cancellation waits that long for its outcome.
const ExpressScreening = time.Second

var errHurried = errors.New("express could not wait for the partner")

// Progress is how far an express activity came.
type Progress struct {
	Receipt ledger.Receipt
	// Findings is nil unless the beneficiary was screened.
	Findings *pb.Findings
	// Committed is when the submission began, or zero if no attempt will ever begin it.
	Committed time.Time
	// Answer is nil unless the rail gave one.
	Answer *rail.Answer
	// Pause is how long a partner should be left alone.
	Pause time.Duration
}

// ReserveScreenSubmit is for a payment that needs no approval.
func (e *Express) ReserveScreenSubmit(ctx context.Context, o transfer.Order, payee process.Party) (Progress, error) {
	receipt, err := e.Ledger.Reserve(ctx, o.Hold)
	if err != nil || receipt.Result != ledger.Reserved {
		return Progress{Receipt: receipt}, err
	}
	progress, err := e.ScreenSubmit(ctx, o, payee)
	progress.Receipt = receipt
	return progress, err
}

// ScreenSubmit submits the payment if screening finds nothing and no decision waits to be judged. It does not weigh hits.
// Even cleared ones go back to the workflow, which must put them on the record: a later attempt could not tell of them.
func (e *Express) ScreenSubmit(ctx context.Context, o transfer.Order, payee process.Party) (Progress, error) {
	defer keepAlive(ctx)()
	hurried, cancel := context.WithTimeoutCause(ctx, ExpressScreening, errHurried)
	defer cancel()
	// A step that the release asked for has no payee, and leaves the screening to the workflow.
	findings, err := (*pb.Findings)(nil), errHurried
	if len(payee.Texts) > 0 {
		findings, err = e.Screening.Screen(hurried, o.Hold.Account.Org, o.Hold.Reference, payee)
	}
	pause := partner.Pause(err)
	asked := transfer.GoAhead{Given: err == nil && len(findings.GetHits()) == 0, ListVersion: findings.GetListVersion(), At: time.Now()}

	goAhead, result, err := e.submit(ctx, o, asked)
	if err != nil || !goAhead.Given {
		return Progress{Findings: findings, Pause: pause}, err
	}

	// The screening that counts is that of the attempt which got the go-ahead, and may already have sent.
	progress := Progress{Findings: &pb.Findings{ListVersion: goAhead.ListVersion}, Committed: goAhead.At, Pause: partner.Pause(result.Err)}
	if result.Err == nil {
		progress.Answer = &result.Answer
	}
	return progress, nil
}

// submit settles the go-ahead, and sends if that is given. A rail that outlasts one attempt could outlast them all, so a later
// one leaves the send to the workflow, whose own tries have a deadline and hear callbacks. So does one that is turned away.
func (e *Express) submit(ctx context.Context, o transfer.Order, asked transfer.GoAhead) (goAhead transfer.GoAhead, _ rail.Result, err error) {
	sender := e.Rails.sender()
	if asked.Given && activity.GetInfo(ctx).Attempt == 1 {
		results, err := e.Rails.visitWith(ctx, o.Rail, partner.InPassing, func() (_ transfer.Results, err error) {
			var permits []transfer.Permit
			if goAhead, permits, err = sender.AskGoAhead(ctx, o, asked, true); err != nil {
				return nil, err
			}
			return sender.Send(ctx, permits), nil
		})
		if !errors.Is(err, partner.ErrTurnedAway) {
			return goAhead, results[o.Hold.Reference], err
		}
	}
	goAhead, _, err = sender.AskGoAhead(ctx, o, asked, false)
	return goAhead, rail.Result{Err: errHurried}, err
}
