package console

import (
	"context"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/process"
)

func (v *visit) comment(name string) string { return strings.ReplaceAll(v.typed(name), "\r\n", "\n") }

func (v *visit) correction() (*pb.Correction, error) {
	currency := v.typed("correction.amount.currency")
	value, err := v.typedAmount("correction.amount.value", currency)
	return &pb.Correction{From: v.typed("correction.from"), To: v.typed("correction.to"), Amount: &pb.Money{Value: value, Currency: currency}}, err
}

// foresee puts a decision to the checks that the API will make, so that nobody is asked to confirm what must fail.
func (v *visit) foresee(s *pb.Status, req *pb.DecideRequest) error {
	d, err := process.DecisionFrom(req, v.Caller)
	if err != nil {
		return err
	}
	if err := process.CheckOperatorDecision(s, d); err != nil {
		return err
	}
	return process.KindOf(s).AdmitDecision(v.ctx, s, d, process.World{
		AccountCurrency: v.accountCurrency,
		// A book is made when it is first used, so the API may not show it yet.
		IsBook: func(_ context.Context, key process.AccountKey, currency money.Currency) (bool, error) {
			return ledger.MayBeBook(key, currency), nil
		},
	})
}

// accountCurrency is empty if there is no such account.
func (v *visit) accountCurrency(ctx context.Context, key process.AccountKey) (money.Currency, error) {
	res, err := v.accounts.GetAccount(ctx, &pb.GetAccountRequest{Org: string(key.Org), Id: string(key.ID)})
	if status.Code(err) == codes.NotFound {
		return "", nil
	}
	return money.Currency(res.GetAccount().GetCurrency()), err
}
