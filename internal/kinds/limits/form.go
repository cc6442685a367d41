package limits

import (
	"github.com/sluice-gateway/sluice/internal/money/limit"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Forms implements process.Kind.
func (Kind) Forms() []process.Form {
	return []process.Form{{
		Name: "limits", Title: "Change limits", Submit: "Ask for the change", Prefix: "limits", Role: process.Maker,
		About: "A second person approves the change: an operator, if it loosens the platform's limits. " +
			"Leave a limit empty to keep it, or type platform to go back to the platform's.",
		Short:   "Change an org's limits in one currency",
		Example: "  sluice start limits tighter-1 --currency EUR --approval-from 5000 --daily-total 500000",
		Fields: []process.Field{
			{Path: "limits.currency", Label: "Currency", Hint: "Such as EUR.", Required: true, Flag: "currency", Usage: "the currency, such as EUR"},
			field(limit.ApprovalFrom, "approval-from", "the amount from which a payment needs approval"),
			field(limit.TwoApproversFrom, "two-approvers-from", "the amount from which it needs two approvers, or none"),
			field(limit.DailyUnapproved, "daily-unapproved", "what the org may pay in 24 hours with no approval, or none"),
			field(limit.DailyTotal, "daily-total", "what it may pay in 24 hours in all, or none"),
		},
	}}
}

// field is text, since it takes words too.
func field(name limit.Name, flag, meaning string) process.Field {
	return process.Field{
		Path: "limits." + string(name), Label: labels[name], Hint: "Give " + meaning + ".", Half: true,
		Flag: flag, Usage: meaning + "; platform goes back to the platform's",
	}
}
