// Package limits is the kind that changes an org's limits in one currency.
package limits

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/limit"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Kind is the change of limits.
type Kind struct{ process.NoRules }

// Traits implements process.Kind.
func (Kind) Traits() process.Traits {
	return process.Traits{Enum: pb.Kind_KIND_LIMITS, Message: &pb.Limits{}, Word: "limits", Workflow: "limits", TwoSided: true}
}

// Starter implements process.Kind.
func (Kind) Starter(*pb.Status) process.Role { return process.Maker }

// Normalise implements process.Kind.
func (Kind) Normalise(s *pb.Status, problems *process.Problems) {
	if process.Org(s.GetOrg()) == process.Platform {
		problems.Add("org", "must be a customer: the platform's limits are in its config")
	}
	l := s.GetLimits()
	currency, err := money.ParseCurrency(l.GetCurrency())
	if !problems.Check("limits.currency", err) {
		return
	}
	l.Currency = string(currency)
	named := false
	for _, name := range limit.Names {
		text := asked(l)[name]
		named = named || *text != ""
		*text = problems.Optional("limits."+string(name), *text, func(typed string) (string, error) { return normal(name, currency, typed) })
	}
	if !named {
		problems.Add("limits", "changes nothing: give approvalFrom, twoApproversFrom, dailyUnapproved or dailyTotal")
	}
}

// Admit implements process.Kind. It settles what the approver is shown, and who that is.
func (Kind) Admit(ctx context.Context, s *pb.Status, world process.World) error {
	l, org, currency := s.GetLimits(), process.Org(s.GetOrg()), CurrencyOf(s)
	settings, err := world.OrgLimits(ctx, org, currency)
	if err != nil {
		return err
	}
	change := changeOf(s)
	plan := settings.Plan(change, world.PlatformLimits(currency))
	if one, two := change.To[limit.ApprovalFrom], plan.After[limit.TwoApproversFrom].Value; one != nil && *one > two {
		return process.Invalid("limits.approvalFrom", "is above twoApproversFrom, %s, and what needs two approvers needs approval: raise that too",
			words(textOf(two, currency), currency))
	}
	held, err := world.OrgCurrencies(ctx, org)
	l.Before, l.After, l.NoAccount = Proto(plan.Before, currency), Proto(plan.After, currency), !slices.Contains(held, currency)
	s.Policy, s.Cancellable = &pb.Policy{Approvals: 1, ApprovalTimeout: durationpb.New(world.Approval), OperatorApproves: plan.NeedsOperator}, true
	return err
}

// Apply works an approved change out again, since other changes or a new config may have come while it waited. It
// refuses one that would now loosen what its approver was not shown, or that is no longer theirs to approve.
func Apply(s *pb.Status, approver process.Person, settings limit.Settings, rules process.Rules, now time.Time) (_ limit.Settings, applied bool) {
	change := changeOf(s)
	change.Stamp = limit.Stamp{Process: s.GetId(), AskedBy: process.StarterOf(s).String(), ApprovedBy: approver.String(), At: now.UTC()}
	plan := settings.Plan(change, rules.PlatformLimits(CurrencyOf(s)))
	if plan.NeedsOperator && !s.GetPolicy().GetOperatorApproves() || !plan.Within(valuesOf(s.GetLimits().GetBefore()), valuesOf(s.GetLimits().GetAfter())) {
		return settings, false
	}
	return plan.Settings, true
}

// Early implements process.Kind.
func (Kind) Early(s *pb.Status, d *pb.Decision) bool {
	return process.StillToOpen(s, d, pb.Wait_WAIT_APPROVAL)
}

// AfterTermination implements process.Kind. A change ends as it is applied, so an open one has changed nothing.
func (Kind) AfterTermination(*pb.Status, bool) []pb.Verdict { return []pb.Verdict{process.Reject} }
