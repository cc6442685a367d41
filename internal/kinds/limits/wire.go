package limits

import (
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/limit"
)

// What a request may give in place of an amount.
const (
	platforms = "platform"
	none      = "none"
)

// CurrencyOf is the currency whose limits a process changes.
func CurrencyOf(s *pb.Status) money.Currency { return money.Currency(s.GetLimits().GetCurrency()) }

func asked(l *pb.Limits) map[limit.Name]*string {
	return map[limit.Name]*string{
		limit.ApprovalFrom: &l.ApprovalFrom, limit.TwoApproversFrom: &l.TwoApproversFrom, limit.DailyUnapproved: &l.DailyUnapproved, limit.DailyTotal: &l.DailyTotal,
	}
}

func inForce(l *pb.LimitsInForce) map[limit.Name]string {
	return map[limit.Name]string{
		limit.ApprovalFrom: l.GetApprovalFrom(), limit.TwoApproversFrom: l.GetTwoApproversFrom(),
		limit.DailyUnapproved: l.GetDailyUnapproved(), limit.DailyTotal: l.GetDailyTotal(),
	}
}

// normal checks what a request gives for a limit.
func normal(name limit.Name, currency money.Currency, typed string) (string, error) {
	word := strings.ToLower(strings.TrimSpace(typed))
	switch amount, err := currency.ParseSigned(typed); {
	case word == none && name == limit.ApprovalFrom:
		return "", errors.New(`cannot be "none": give an amount, or "0" for every payment`)
	case word == none || word == platforms:
		return word, nil
	case err != nil:
		return "", fmt.Errorf("%w (%q goes back to the platform's)", err, platforms)
	case amount.Minor < 0:
		return "", errors.New("must not be negative")
	default:
		return amount.Value(), nil
	}
}

func changeOf(s *pb.Status) limit.Change {
	change := limit.Change{To: map[limit.Name]*limit.Value{}, ByOperator: s.GetStartedByStaff()}
	for name, text := range asked(s.GetLimits()) {
		if *text == platforms {
			change.To[name] = nil
		} else if *text != "" {
			change.To[name] = new(valueOf(*text, CurrencyOf(s)))
		}
	}
	return change
}

// valueOf reads a limit that has been checked.
func valueOf(text string, currency money.Currency) limit.Value {
	if text == "" || text == none {
		return limit.None
	}
	return limit.Value(money.Of(&pb.Money{Value: text, Currency: string(currency)}).Minor)
}

func textOf(v limit.Value, currency money.Currency) string { return v.Money(currency).GetValue() }

func valuesOf(l *pb.LimitsInForce) limit.Values {
	values := limit.Values{}
	for name, text := range inForce(l) {
		values[name] = valueOf(text, money.Currency(l.GetCurrency()))
	}
	return values
}

// Proto is the form on the wire of the limits in force.
func Proto(all limit.InForce, currency money.Currency) *pb.LimitsInForce {
	text := func(name limit.Name) string { return textOf(all[name].Value, currency) }
	l := &pb.LimitsInForce{
		Currency: string(currency), ApprovalFrom: text(limit.ApprovalFrom), TwoApproversFrom: text(limit.TwoApproversFrom),
		DailyUnapproved: text(limit.DailyUnapproved), DailyTotal: text(limit.DailyTotal), Origins: map[string]*pb.LimitOrigin{},
	}
	for name, one := range all {
		origin := &pb.LimitOrigin{Source: one.Source, ProcessId: one.Stamp.Process, AskedBy: one.Stamp.AskedBy, ApprovedBy: one.Stamp.ApprovedBy}
		if origin.GetProcessId() != "" {
			origin.ChangedAt = timestamppb.New(one.Stamp.At)
		}
		l.Origins[string(name)] = origin
	}
	return l
}
