// Package limit works out an org's limits in one currency from three layers: the platform's config, what operators
// have put in its place for the org, and what the org has tightened for itself. It does no I/O.
package limit

import (
	"math"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
)

// Name is a limit, as JSON spells it.
type Name string

// The limits.
const (
	ApprovalFrom     Name = "approvalFrom"
	TwoApproversFrom Name = "twoApproversFrom"
	DailyUnapproved  Name = "dailyUnapproved"
	DailyTotal       Name = "dailyTotal"
)

// Names lists them in the order in which they are shown.
var Names = []Name{ApprovalFrom, TwoApproversFrom, DailyUnapproved, DailyTotal}

// Value is in minor units. For every limit, less is tighter.
type Value int64

// None is no limit at all.
const None Value = math.MaxInt64

// Money is nil for None.
func (v Value) Money(currency money.Currency) *pb.Money {
	if v == None {
		return nil
	}
	return money.Amount{Minor: int64(v), Currency: currency}.Proto()
}

// Values has some or all of the limits.
type Values map[Name]Value

// Limit is one that is in force, with where it comes from. Stamp is zero unless a change set it.
type Limit struct {
	Value  Value
	Source pb.LimitSource
	Stamp  Stamp
}

// InForce has every limit.
type InForce map[Name]Limit

// InForce lays the settings over the platform's limits. The org's own count only where they are the tighter,
// so nothing that it has stored gets past a config that is tightened later.
func (s Settings) InForce(platform Values) InForce {
	granted := func(name Name, fallback Value) Limit {
		if set := s.Operators[name]; set.Value != nil {
			return Limit{*set.Value, pb.LimitSource_LIMIT_SOURCE_OPERATORS, set.Stamp}
		}
		if value, ok := platform[name]; ok {
			return Limit{Value: value, Source: pb.LimitSource_LIMIT_SOURCE_PLATFORM}
		}
		return Limit{Value: fallback, Source: pb.LimitSource_LIMIT_SOURCE_DEFAULT}
	}
	all := InForce{ApprovalFrom: granted(ApprovalFrom, 0), TwoApproversFrom: granted(TwoApproversFrom, None), DailyTotal: granted(DailyTotal, None)}
	all[DailyUnapproved] = granted(DailyUnapproved, all.defaultDaily())
	for name, own := range s.Own {
		if own.Value != nil && *own.Value <= all[name].Value {
			all[name] = Limit{*own.Value, pb.LimitSource_LIMIT_SOURCE_ORG, own.Stamp}
		}
	}
	// What needs two approvers needs approval.
	if all[TwoApproversFrom].Value < all[ApprovalFrom].Value {
		all[ApprovalFrom] = all[TwoApproversFrom]
	}
	if s.Own[DailyUnapproved].Value == nil {
		all[DailyUnapproved] = granted(DailyUnapproved, all.defaultDaily())
	}
	return all
}

// defaultDaily is ten times the threshold.
func (f InForce) defaultDaily() Value {
	threshold := min(f[ApprovalFrom].Value, f[TwoApproversFrom].Value)
	if threshold > money.MaxMinor/10 {
		return money.MaxMinor
	}
	return 10 * threshold
}

// Values leaves out where the limits come from.
func (f InForce) Values() Values {
	values := Values{}
	for name, limit := range f {
		values[name] = limit.Value
	}
	return values
}
