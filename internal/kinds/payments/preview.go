package payments

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

func preview(s *pb.Status, limits *pb.LimitsInForce) process.Preview {
	p := s.GetPayment()
	facts := Kind{}.Facts(s)
	if p.GetExecuteOn() == "" {
		facts.Add("Pay on", "The earliest day")
	}
	return process.Preview{Summary: Kind{}.Summary(s), Facts: facts, Follows: Outlook{
		Limits: limits, Amount: p.GetAmount(), Asked: p.GetRequireApproval(), Day: p.GetExecuteOn(), Own: p.GetBeneficiary().GetAccount() != "",
	}.String()}
}

// Outlook is what is known of a payment or a batch before it starts. What the controls will make of it is not.
type Outlook struct {
	Limits *pb.LimitsInForce
	// Amount is nil for a batch whose total is not known.
	Amount *pb.Money
	Day    string
	// Asked is the maker's wish for an approval. Own is a transfer between the org's accounts, which the controls pass over.
	Asked, Own bool
}

func (o Outlook) limit(value string) *pb.Money {
	if value == "" {
		return nil
	}
	return &pb.Money{Value: value, Currency: o.Limits.GetCurrency()}
}

// String says whether approval follows.
func (o Outlook) String() string {
	policy := &pb.Policy{ApprovalThreshold: o.limit(o.Limits.GetApprovalFrom()), TwoApproversThreshold: o.limit(o.Limits.GetTwoApproversFrom())}
	amount, most, threshold := money.Of(o.Amount), o.limit(o.Limits.GetDailyTotal()), display.Amount(policy.GetApprovalThreshold())
	leaves := "leaves at once and cannot be called back"
	if o.Day != "" {
		leaves = "leaves for " + o.Day + " with no further word from you"
	}
	const controls = " It may still need approval, if it repeats another or takes a day's sum past a limit."
	switch needed := Approvals(policy, amount, o.Asked); {
	case !o.Own && most != nil && amount.Minor > money.Of(most).Minor:
		return "It will be rejected: your org may pay " + display.Amount(most) + " in 24 hours."
	case needed > 1:
		return "Two approvers must approve it first, as they must from " + display.Amount(policy.GetTwoApproversThreshold()) + "."
	case needed > 0 && o.Amount == nil:
		return "It must be approved first."
	case needed > 0:
		return "An approver must approve it first."
	case o.Amount == nil:
		return "A total of " + threshold + " or more must be approved first. A smaller one " + leaves + "." + controls
	case o.Own:
		return "It is below the approval threshold of " + threshold + ", so it " + leaves + "."
	default:
		return "It is below the approval threshold of " + threshold + ", so it " + leaves + "." + controls
	}
}
