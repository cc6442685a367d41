// Package controls keeps one person from emptying an account by many small payments, or by the same one twice.
//
// A payment is weighed and counted in the transaction that claims it, under a lock for its org and currency, and
// stops counting in the one that releases it. So the counts are exact, however many servers and workers there are.
//
// The package owns the tables spenders, spent and counted.
package controls

import (
	"context"
	"math"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/payees"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Claim is store.Tx.Claim for any new process. A payment gets its warnings, and its policy what follows from them.
func Claim(ctx context.Context, tx store.Tx, s *pb.Status) (created bool, err error) {
	if !counts(s) {
		return tx.Claim(ctx, s)
	}
	one, p, policy := []*pb.Status{s}, s.GetPayment(), s.GetPolicy()
	changed, err := payees.NewDetails(ctx, tx, process.Org(s.GetOrg()), []*pb.Beneficiary{p.GetBeneficiary()})
	if err != nil {
		return false, err
	}
	if changed[0] {
		p.Warnings = append(p.Warnings, pb.Warning_WARNING_NEW_DETAILS)
	}
	if err := Weigh(ctx, tx, policy, one); err != nil {
		return false, err
	}
	if created, err = tx.Claim(ctx, s); err != nil || !created || policy.GetPastDailyTotal() {
		return created, err
	}
	Count(tx, policy, one)
	return true, nil
}

// counts is false for a transfer between an org's own accounts, since that money stays with its owner.
func counts(s *pb.Status) bool {
	return s.GetPayment() != nil && s.GetPayment().GetScheme() != pb.Scheme_SCHEME_BOOK
}

// Weigh holds new payments of one org and currency, which share a policy, against each other and against what is
// counted. It adds their warnings. If there is one, the policy needs an approval; and it may be past the daily total.
// No others of the org's are weighed until the transaction ends.
func Weigh(ctx context.Context, tx store.Tx, policy *pb.Policy, statuses []*pb.Status) error {
	all := outgoingOf(statuses)
	if len(all) == 0 {
		return nil
	}
	if _, err := tx.ExecContext(ctx, `INSERT INTO spenders (org, currency) VALUES ($1, $2) ON CONFLICT (org, currency) DO UPDATE SET org = excluded.org`,
		all[0].org, all[0].amount.Currency); err != nil {
		return err
	}
	approved := policy.GetApprovals() > 0
	sums, err := spentAround(ctx, tx, all, !approved)
	if err != nil {
		return err
	}
	repeats, err := repeated(ctx, tx, all)
	if err != nil {
		return err
	}
	seen := map[int64]bool{}
	for _, o := range all {
		day, payee := sums[wholeOrg].plus(o.amount), sums[o.account].plus(o.amount)
		sums[wholeOrg], sums[o.account] = day, payee
		for warning, applies := range []bool{
			pb.Warning_WARNING_DUPLICATE:   repeats[o.reference] || seen[o.likeness],
			pb.Warning_WARNING_SPLIT:       !approved && payee.unapproved >= limit(policy.GetApprovalThreshold()),
			pb.Warning_WARNING_DAILY_LIMIT: !approved && day.unapproved > limit(policy.GetDailyUnapproved()),
		} {
			if applies {
				o.payment.Warnings = Warn(o.payment.GetWarnings(), pb.Warning(warning))
				policy.Approvals = max(1, policy.GetApprovals())
			}
		}
		seen[o.likeness] = true
		policy.PastDailyTotal = policy.GetPastDailyTotal() || day.total > limit(policy.GetDailyTotal())
	}
	return nil
}

func limit(m *pb.Money) int64 {
	if m == nil {
		return math.MaxInt64
	}
	return money.Of(m).Minor
}

// Warn adds warnings to some, and keeps each once.
func Warn(warnings []pb.Warning, more ...pb.Warning) []pb.Warning {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(warnings, more))))
}
