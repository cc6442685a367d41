package limits

import (
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/limit"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

var labels = map[limit.Name]string{
	limit.ApprovalFrom: "Approval from", limit.TwoApproversFrom: "Two approvers from", limit.DailyUnapproved: "Daily, unapproved", limit.DailyTotal: "Daily, in all",
}

var sources = map[pb.LimitSource]string{
	pb.LimitSource_LIMIT_SOURCE_DEFAULT: "the default", pb.LimitSource_LIMIT_SOURCE_PLATFORM: "the platform's",
	pb.LimitSource_LIMIT_SOURCE_OPERATORS: "set by operators", pb.LimitSource_LIMIT_SOURCE_ORG: "the org's own",
}

// Line is one limit in force, in words.
type Line struct {
	Label, Value, Source string
	Origin               *pb.LimitOrigin
}

// Lines puts the limits in force into words, in the order of limit.Names.
func Lines(l *pb.LimitsInForce) (lines []Line) {
	for _, name := range limit.Names {
		origin := l.GetOrigins()[string(name)]
		lines = append(lines, Line{labels[name], words(inForce(l)[name], money.Currency(l.GetCurrency())), sources[origin.GetSource()], origin})
	}
	return lines
}

func words(text string, currency money.Currency) string {
	if text == "" {
		return none
	}
	return display.Amount(&pb.Money{Value: text, Currency: string(currency)})
}

// Summary implements process.Kind.
func (Kind) Summary(s *pb.Status) string {
	var changes []string
	before := Lines(s.GetLimits().GetBefore())
	for i, after := range Lines(s.GetLimits().GetAfter()) {
		if after.Value != before[i].Value {
			changes = append(changes, strings.ToLower(after.Label)+": "+after.Value)
		}
	}
	return display.Joined("; ", append([]string{s.GetLimits().GetCurrency() + " limits"}, changes...)...)
}

// Account implements process.Kind.
func (Kind) Account(*pb.Status) string { return "" }

// Facts implements process.Kind.
func (Kind) Facts(s *pb.Status) (f process.Facts) {
	l := s.GetLimits()
	f.Add("Currency", l.GetCurrency())
	before, after := Lines(l.GetBefore()), Lines(l.GetAfter())
	for i, name := range limit.Names {
		f.Add(labels[name], sideBySide(before[i], after[i], valuesOf(l.GetAfter())[name] > valuesOf(l.GetBefore())[name]))
	}
	switch {
	case s.GetStartedByStaff():
		f.Add("Needs an operator", "An operator asked, so a second one approves. The org cannot loosen what they set.")
	case s.GetPolicy().GetOperatorApproves():
		f.Add("Needs an operator", "It loosens a limit of the platform's, or undoes one that operators set.")
	}
	if l.GetNoAccount() {
		f.Add("Warning", "Org "+s.GetOrg()+" had no "+l.GetCurrency()+" account when this was asked for. The limits hold for any that it opens.")
	}
	if s.GetReason() == pb.Reason_REASON_LIMITS_CHANGED {
		f.Add("Not applied", "The limits changed while this waited, so it would have loosened more than was approved. Ask again.")
	}
	return f
}

func sideBySide(before, after Line, looser bool) string {
	was, becomes := before.Value+" ("+before.Source+")", after.Value+" ("+after.Source+")"
	switch {
	case was == becomes:
		return was + ", unchanged"
	case before.Value == after.Value:
		return was + " → " + becomes
	case looser:
		return was + " → " + becomes + ", looser"
	default:
		return was + " → " + becomes + ", tighter"
	}
}

// Money implements process.Kind.
func (Kind) Money(*pb.Status) string { return process.NoMoney }

// Stages implements process.Kind.
func (Kind) Stages(*pb.Status) []process.Stage {
	return []process.Stage{{Wait: pb.Wait_WAIT_APPROVAL}, {Step: pb.Step_STEP_RECORD}}
}

// Choices implements process.Kind.
func (Kind) Choices(*pb.Status) process.Choices {
	return process.Choices{
		Approve: process.Meaning{Label: "Approve", Effect: "The new limits hold for every payment and batch that is started from now on."},
		Reject:  process.Meaning{Label: "Reject", Effect: "The limits stay as they are."},
	}
}
