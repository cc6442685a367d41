package activities

import (
	"cmp"
	"context"

	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// Rails talks to the partners that carry payments.
type Rails struct {
	DB       *store.DB
	Partners map[process.Partner]rail.Rail
	Banks    scheme.Banks
	Calls    *Calls
}

func (r *Rails) sender() transfer.Sender {
	return transfer.Sender{DB: r.DB, Partners: r.Partners, Banks: r.Banks}
}

// Submit gets a transfer to the rail at most once, however often it runs.
func (r *Rails) Submit(ctx context.Context, name process.Partner, hold ledger.Hold, t rail.Transfer) (_ rail.Answer, err error) {
	defer heed(&err)
	results, err := r.visit(ctx, name, func() (transfer.Results, error) {
		permits, err := r.sender().Begin(ctx, transfer.Order{Rail: name, Hold: hold, Transfer: t})
		if err != nil {
			return nil, err
		}
		return r.sender().Send(ctx, permits), nil
	})
	return results[hold.Reference].Answer, cmp.Or(err, results[hold.Reference].Err)
}

// visit does a step at a rail, unless that is turned away. A set of transfers is one step, as it holds one slot.
func (r *Rails) visit(ctx context.Context, name process.Partner, step func() (transfer.Results, error)) (transfer.Results, error) {
	return r.visitWith(ctx, name, triesLeft(ctx), step)
}

func (r *Rails) visitWith(ctx context.Context, name process.Partner, left partner.Tries, step func() (transfer.Results, error)) (transfer.Results, error) {
	leave, err := r.Calls.enter(carrying, name, left)
	if err != nil {
		return nil, err
	}
	answered := false
	defer func() { leave(answered) }()
	results, err := step()
	for _, result := range results {
		r.Calls.count(ctx, name, result.Err)
		// A recall that timed out has no state, and what is withheld may have needed no call.
		answered = answered || result.Err == nil && result.State != "" && result.State != rail.Withheld
	}
	return results, err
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
	results, err := r.visit(ctx, name, func() (transfer.Results, error) {
		var answer rail.Answer
		carrier, err := r.sender().Rail(name)
		if err == nil {
			answer, err = question(carrier, ctx, reference)
		}
		return transfer.Results{reference: {Answer: answer, Err: err}}, err
	})
	return results[reference].Answer, err
}
