package batch

import (
	"cmp"
	"context"
	"errors"
	"io"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/batch/sheet"
	"github.com/sluice-gateway/sluice/internal/kinds/batches"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/payees"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Read checks every row as Start checks a payment, and stores the rows. It puts what it has found into the status.
func (b Batch) Read(ctx context.Context, world process.World) error {
	asked := b.Status.GetBatch()
	currency, err := world.AccountCurrency(ctx, b.account())
	if err != nil {
		return err
	}
	world.AccountCurrency = remembering(world.AccountCurrency)
	survey, rows := newSurvey(b.Status, currency), make([]row, 0, b.DB.Chunk())
	flush := func() error {
		changed, err := payees.NewDetails(ctx, b.DB, b.account().Org, convert(rows, func(r row) *pb.Beneficiary { return r.GetPayment().GetBeneficiary() }))
		if err != nil {
			return err
		}
		for i, r := range rows {
			rows[i].problem = survey.add(r.Status, r.problem, changed[i])
		}
		err, rows = b.putRows(ctx, rows), rows[:0]
		return err
	}
	open := func() (io.ReadCloser, error) { return b.DB.OpenFile(ctx, store.FileHash(asked.GetFile())) }
	err = sheet.Read(ctx, open, currency, func(read sheet.Row) error {
		s, problem, err := batches.Check(ctx, b.Status, world, int32(read.Number), read.ID, read.Payment)
		if rows = append(rows, row{s, cmp.Or(read.Problem, problem)}); err != nil || len(rows) < b.DB.Chunk() {
			return err
		}
		return flush()
	})
	var unreadable string
	if fault, ok := errors.AsType[sheet.Fault](err); ok {
		unreadable, err = fault.Error(), nil
	}
	if err != nil {
		return err
	}
	if err := flush(); err != nil {
		return err
	}
	if survey.conclude(unreadable); asked.GetProblem() != "" {
		return nil
	}
	twin, err := b.twin(ctx, survey.digest())
	batches.Weigh(b.Status, twin)
	return err
}

// remembering asks once for each of the org's accounts that rows pay.
func remembering(ask func(context.Context, process.AccountKey) (money.Currency, error)) func(context.Context, process.AccountKey) (money.Currency, error) {
	known := map[process.AccountKey]money.Currency{}
	return func(ctx context.Context, key process.AccountKey) (currency money.Currency, err error) {
		if currency = known[key]; currency == "" {
			if currency, err = ask(ctx, key); currency != "" {
				known[key] = currency
			}
		}
		return currency, err
	}
}
