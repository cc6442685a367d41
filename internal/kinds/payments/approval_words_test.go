package payments_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
)

func eur(value string) *pb.Money { return &pb.Money{Value: value, Currency: "EUR"} }

func TestTheApproverIsToldWhy(t *testing.T) {
	t.Parallel()
	told := func(change func(*pb.Status, *pb.Payment)) string {
		p := &pb.Payment{Amount: eur("1.00")}
		s := &pb.Status{Process: &pb.Status_Payment{Payment: p}, Policy: &pb.Policy{
			Approvals: 1, ApprovalThreshold: eur("10.00"), TwoApproversThreshold: eur("20.00"), DailyUnapproved: eur("30.00"), DailyTotal: eur("40.00"),
		}}
		change(s, p)
		var values []string
		for _, fact := range payments.ControlFacts(s, p.GetAmount(), p.GetRequireApproval(), p.GetWarnings()) {
			values = append(values, fact.Value)
		}
		assert.Len(t, values, 1)
		return strings.Join(values, " ")
	}
	warned := func(w pb.Warning) func(*pb.Status, *pb.Payment) {
		return func(_ *pb.Status, p *pb.Payment) { p.Warnings = []pb.Warning{w} }
	}
	for want, change := range map[string]func(*pb.Status, *pb.Payment){
		"It reaches the approval threshold of 10.00 EUR": func(_ *pb.Status, p *pb.Payment) { p.Amount = eur("10.00") },
		"From 20.00 EUR, two people":                     func(_ *pb.Status, p *pb.Payment) { p.Amount = eur("20.00") },
		"Every payment in EUR":                           func(s *pb.Status, _ *pb.Payment) { s.Policy.ApprovalThreshold = nil },
		"asked for approval":                             func(_ *pb.Status, p *pb.Payment) { p.RequireApproval = true },
		"past their limit of 40.00 EUR":                  func(s *pb.Status, _ *pb.Payment) { s.Reason = pb.Reason_REASON_DAILY_LIMIT },
		"past their limit of 30.00 EUR":                  warned(pb.Warning_WARNING_DAILY_LIMIT),
		"together reach the approval threshold of 10.00": warned(pb.Warning_WARNING_SPLIT),
		"as a payment of the last 7 days":                warned(pb.Warning_WARNING_DUPLICATE),
		"new bank details":                               warned(pb.Warning_WARNING_NEW_DETAILS),
	} {
		assert.Contains(t, told(change), want)
	}
}

func TestABatchSaysWhatItRepeats(t *testing.T) {
	t.Parallel()
	for want, b := range map[string]*pb.Batch{
		"Batch jan has the same rows":                            {SameFileAs: "jan"},
		"A row repeats another row of the file, or has the same": {RepeatedRows: 1},
		"A row has the same payee, amount and memo as a payment": {},
	} {
		assert.Contains(t, payments.WarningWords(&pb.Status{Process: &pb.Status_Batch{Batch: b}}, pb.Warning_WARNING_DUPLICATE), want)
	}
}
