package activities

import (
	"context"

	"github.com/sluice-gateway/sluice/internal/money/ledger"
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
	permits, err := r.sender().Begin(ctx, transfer.Order{Rail: name, Hold: hold, Transfer: t})
	if err != nil {
		return rail.Answer{}, err
	}
	result := r.send(ctx, permits)[hold.Reference]
	return result.Answer, result.Err
}

// send takes permits for one rail.
func (r *Rails) send(ctx context.Context, permits []transfer.Permit) transfer.Results {
	results := r.sender().Send(ctx, permits)
	for _, result := range results {
		r.Calls.count(ctx, permits[0].Rail, &result.Err)
	}
	return results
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
	carrier, err := r.sender().Rail(name)
	if err != nil {
		return rail.Answer{}, err
	}
	return question(carrier, ctx, reference)
}
