package config

import (
	"maps"
	"slices"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Rules is the policy that the config sets.
func (c Config) Rules() process.Rules { return c.rules(new(process.Problems)) }

func (c Config) rules(problems *process.Problems) process.Rules {
	d := c.Deadlines
	for name, deadline := range map[string]time.Duration{
		"approval": d.Approval, "compliance": d.Compliance, "settlement": d.Settlement,
		"verification": d.Verification, "information": d.Information, "case": d.Case,
	} {
		if deadline <= 0 {
			problems.Add("deadlines."+name, "must be greater than zero")
		}
	}
	rules := process.Rules{
		ApprovalFrom:     amounts(problems, "approval.thresholds", c.Approval.Thresholds),
		TwoApproversFrom: amounts(problems, "approval.twoApprovers", c.Approval.TwoApprovers),
		DailyUnapproved:  amounts(problems, "approval.dailyUnapproved", c.Approval.DailyUnapproved),
		DailyTotal:       amounts(problems, "approval.dailyTotal", c.Approval.DailyTotal),
		Router:           c.banks(problems),
		Holders:          c.holders(problems),
		Watcher:          c.Watcher.WatcherLimits,
		Deadlines:        d,
	}
	for _, name := range slices.Sorted(maps.Keys(c.Partners)) {
		if !c.Partners[name].Identity {
			continue
		}
		if rules.Verifier != "" {
			problems.Add("partners."+string(name)+".identity", "%s is already the identity partner", rules.Verifier)
		}
		rules.Verifier = name
	}
	return rules
}

func amounts(problems *process.Problems, field string, byCode map[string]string) map[money.Currency]money.Amount {
	parsed := map[money.Currency]money.Amount{}
	for _, code := range slices.Sorted(maps.Keys(byCode)) {
		currency, err := money.ParseCurrency(code)
		if !problems.Check(field, err) {
			continue
		}
		if _, twice := parsed[currency]; twice {
			problems.Add(field, "has %s twice", currency)
		}
		parsed[currency], err = currency.ParseSigned(byCode[code])
		if problems.Check(field+"."+code, err) && parsed[currency].Minor < 0 {
			problems.Add(field+"."+code, "must not be negative")
		}
	}
	return parsed
}
