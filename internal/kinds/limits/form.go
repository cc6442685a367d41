package limits

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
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
		Preview: preview,
		Fields: []process.Field{
			{Path: "org", Label: "Organisation", Required: true},
			{Path: "limits.currency", Label: "Currency", Hint: "Such as EUR.", Required: true, Flag: "currency", Usage: "the currency, such as EUR"},
			field(limit.ApprovalFrom, "approval-from", "the amount from which a payment needs approval"),
			field(limit.TwoApproversFrom, "two-approvers-from", "the amount from which it needs two approvers, or none"),
			field(limit.DailyUnapproved, "daily-unapproved", "what the org may pay in 24 hours with no approval, or none"),
			field(limit.DailyTotal, "daily-total", "what it may pay in 24 hours in all, or none"),
		},
	}}
}

func preview(s *pb.Status, _ *pb.LimitsInForce) process.Preview {
	p := process.Preview{
		Summary: string(CurrencyOf(s)) + " limits of " + s.GetOrg(),
		Follows: "Nothing changes until a second person approves: an approver, or an operator if it loosens the platform's limits or undoes what operators have set.",
	}
	if s.GetStartedByStaff() {
		p.Follows = "Nothing changes until a second operator approves."
	}
	for _, name := range limit.Names {
		switch text := *asked(s.GetLimits())[name]; text {
		case "":
			p.Facts.Add(labels[name], "Stays as it is set")
		case none:
			p.Facts.Add(labels[name], "No limit")
		case platforms:
			p.Facts.Add(labels[name], "Back to the platform's")
		default:
			p.Facts.Add(labels[name], words(text, CurrencyOf(s)))
		}
	}
	return p
}

func field(name limit.Name, flag, meaning string) process.Field {
	return process.Field{
		Path: "limits." + string(name), Label: labels[name], Hint: "Give " + meaning + ".", Type: process.DecimalOrWord, Half: true,
		Flag: flag, Usage: meaning + "; platform goes back to the platform's",
	}
}
