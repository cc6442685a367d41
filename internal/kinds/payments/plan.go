package payments

import (
	"context"
	"errors"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/limit"
	"github.com/sluice-gateway/sluice/internal/process"
)

// ParseDay reads an executeOn. It takes only the ISO form, since 01/02/2027 is two different days.
func ParseDay(typed string) (string, error) {
	day, err := time.Parse(time.DateOnly, strings.TrimSpace(typed))
	if err != nil {
		return "", errors.New("must be a day of the calendar, written as 2027-01-28")
	}
	return day.Format(time.DateOnly), nil
}

// NewPolicy has the deadlines and the limits in force for an org's payments in a currency.
func NewPolicy(ctx context.Context, world process.World, org process.Org, currency money.Currency) (*pb.Policy, error) {
	limits, err := world.Limits(ctx, org, currency)
	if err != nil {
		return nil, err
	}
	policy := &pb.Policy{
		ApprovalTimeout:       durationpb.New(world.Approval),
		ComplianceTimeout:     durationpb.New(world.Compliance),
		SettlementTimeout:     durationpb.New(world.Settlement),
		CaseTimeout:           durationpb.New(world.Case),
		TwoApproversThreshold: limits[limit.TwoApproversFrom].Value.Money(currency),
		DailyTotal:            limits[limit.DailyTotal].Value.Money(currency),
	}
	// With no threshold, nothing is paid unapproved.
	if from := limits[limit.ApprovalFrom]; from.Source != pb.LimitSource_LIMIT_SOURCE_DEFAULT {
		policy.ApprovalThreshold, policy.DailyUnapproved = from.Value.Money(currency), limits[limit.DailyUnapproved].Value.Money(currency)
	}
	return policy, nil
}

// Approvals is how many people must approve an amount. asked is the maker's wish for an approval.
func Approvals(policy *pb.Policy, amount money.Amount, asked bool) int32 {
	switch one, two := policy.GetApprovalThreshold(), policy.GetTwoApproversThreshold(); {
	case two != nil && amount.Minor >= money.Of(two).Minor:
		return 2
	case one == nil || amount.Minor >= money.Of(one).Minor || asked:
		return 1
	default:
		return 0
	}
}

// Plan gives a payment its route and its day. For a later executeOn it sets the policy's Due and LastTry.
// It asks the world for an account only if that is the beneficiary.
func Plan(ctx context.Context, s *pb.Status, world process.World, now time.Time) error {
	p := s.GetPayment()
	if err := route(ctx, s, world, now); err != nil || p.GetExecuteOn() == "" {
		return err
	}
	later, err := world.Router.Schedule(p, now)
	if later.Day != "" {
		p.ExecutionDate, s.Policy.Due, s.Policy.LastTry = later.Day, timestamppb.New(later.Due), timestamppb.New(later.LastTry)
	}
	return err
}

// route sends a payment through a bank, or to another of the org's accounts.
func route(ctx context.Context, s *pb.Status, world process.World, now time.Time) error {
	const field, own = "payment.beneficiary.account", pb.Scheme_SCHEME_BOOK
	p := s.GetPayment()
	to := p.GetBeneficiary().GetAccount()
	switch {
	case p.GetScheme() != pb.Scheme_SCHEME_UNSPECIFIED && (p.GetScheme() == own) != (to != ""):
		return process.Invalid("payment.scheme", "%s is for paying one of your own accounts, and no other scheme is", own)
	case to == "":
		return world.Router.Route(p, now)
	case to == p.GetAccount():
		return process.Invalid(field, "is the account that pays")
	}
	currency, err := world.ExistingAccount(ctx, field, process.AccountOf(s, to))
	if p.Scheme = own; err == nil && string(currency) != p.GetAmount().GetCurrency() {
		err = process.Invalid(field, "holds %s, and Sluice converts no currency", currency)
	}
	return err
}
