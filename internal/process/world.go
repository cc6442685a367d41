package process

import (
	"cmp"
	"context"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/limit"
)

// Rules is the policy in force.
type Rules struct {
	// ApprovalFrom is the amount from which a currency needs approval. An absent currency always does.
	ApprovalFrom map[money.Currency]money.Amount
	// TwoApproversFrom is the amount from which it needs two people. An absent currency never does.
	TwoApproversFrom map[money.Currency]money.Amount
	// DailyUnapproved and DailyTotal bound what each org pays in 24 hours. Package limit has their defaults.
	DailyUnapproved, DailyTotal map[money.Currency]money.Amount
	Router                      Router
	// Holders are the names that the config gives to accounts' holders.
	Holders map[AccountKey]string
	// Verifier is the identity partner.
	Verifier Partner
	Watcher  WatcherLimits
	Deadlines
}

// PlatformLimits are those that the config sets for a currency.
func (r Rules) PlatformLimits(currency money.Currency) limit.Values {
	values := limit.Values{}
	for name, amounts := range map[limit.Name]map[money.Currency]money.Amount{
		limit.ApprovalFrom: r.ApprovalFrom, limit.TwoApproversFrom: r.TwoApproversFrom, limit.DailyUnapproved: r.DailyUnapproved, limit.DailyTotal: r.DailyTotal,
	} {
		if amount, ok := amounts[currency]; ok {
			values[name] = limit.Value(amount.Minor)
		}
	}
	return values
}

// Router knows the banks.
type Router interface {
	// Route gives a payment its rail, its scheme and its earliest day, or says what a bank would refuse.
	Route(p *pb.Payment, now time.Time) error
	// Schedule places the executeOn of a payment that has its route. It is zero for one that can go at once.
	Schedule(p *pb.Payment, now time.Time) (Schedule, error)
}

// Schedule is when a payment with a later executeOn goes.
type Schedule struct {
	// Day is the one on which the bank pays, as 2027-01-28.
	Day string
	// Between Due and LastTry, the bank takes it for that day.
	Due, LastTry time.Time
}

// Deadlines are how long each wait lasts.
type Deadlines struct {
	Approval, Compliance, Settlement, Verification, Information, Case time.Duration
}

// WatcherLimits bound a run.
type WatcherLimits struct {
	MaxSteps      int32         `yaml:"maxSteps"`
	MaxTokens     int64         `yaml:"maxTokens"`
	ApproveWithin time.Duration `yaml:"approveWithin"`
}

// World is what a kind may consult to admit a request.
type World struct {
	Rules
	// AccountCurrency is empty if there is no such account.
	AccountCurrency func(context.Context, AccountKey) (money.Currency, error)
	// IsBook reports whether a key is one of the platform's own accounts in a currency, used yet or not.
	IsBook func(context.Context, AccountKey, money.Currency) (bool, error)
	// OnboardedHolder is empty for an account that no onboarding opened. It may be nil if none has.
	OnboardedHolder func(context.Context, AccountKey) (string, error)
	// OrgLimits has what changes have set for an org. It may be nil if none has.
	OrgLimits func(context.Context, Org, money.Currency) (limit.Settings, error)
	// OrgCurrencies lists those of an org's accounts.
	OrgCurrencies func(context.Context, Org) ([]money.Currency, error)
	// HasFile reports whether the org has uploaded a file, which is then kept for good. So it is asked last.
	HasFile          func(ctx context.Context, org Org, hash string) (bool, error)
	CheckReadOptions func(*pb.ReadOptions) error
}

// ExistingAccount returns the currency of an account that a request names in field.
func (w World) ExistingAccount(ctx context.Context, field string, key AccountKey) (money.Currency, error) {
	currency, err := w.AccountCurrency(ctx, key)
	if err == nil && currency == "" {
		err = Invalid(field, "org %s has no account %q", key.Org, key.ID)
	}
	return currency, err
}

// AccountIn checks that the account which a request names in field exists, and holds a currency.
func (w World) AccountIn(ctx context.Context, field string, key AccountKey, currency money.Currency) error {
	holds, err := w.ExistingAccount(ctx, field, key)
	if err == nil && holds != currency {
		err = Invalid(field, "%s holds %s, and the amount is in %s", key, holds, currency)
	}
	return err
}

// Limits returns those in force for an org.
func (w World) Limits(ctx context.Context, org Org, currency money.Currency) (all limit.InForce, err error) {
	var settings limit.Settings
	if w.OrgLimits != nil {
		settings, err = w.OrgLimits(ctx, org, currency)
	}
	return settings.InForce(w.PlatformLimits(currency)), err
}

// Holder names who holds an account that exists. The org's id stands in for a name that nobody has given.
func (w World) Holder(ctx context.Context, key AccountKey) (name string, err error) {
	if name = w.Holders[key]; name == "" && w.OnboardedHolder != nil {
		name, err = w.OnboardedHolder(ctx, key)
	}
	return cmp.Or(name, string(key.Org)), err
}
