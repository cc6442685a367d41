package payments

import (
	"cmp"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// ControlFacts say why a payment or a batch needs approval, or why the limits have rejected it. asked is the maker's wish.
func ControlFacts(s *pb.Status, amount *pb.Money, asked bool, warnings []pb.Warning) (f process.Facts) {
	policy := s.GetPolicy()
	if s.GetReason() == pb.Reason_REASON_DAILY_LIMIT {
		f.Add("Over the limit", "It would have taken the org's payments of the last 24 hours past their limit"+of(policy.GetDailyTotal())+". No approval lifts that limit.")
	} else if policy.GetApprovals() > 0 && s.GetInBatch() == nil {
		f.Add("Needs approval", thresholdWords(policy, money.Of(amount)))
		if asked {
			f.Add("Needs approval", "Whoever started it asked for approval.")
		}
	}
	for _, warning := range warnings {
		f.Add("Warning", WarningWords(s, warning))
	}
	return f
}

func thresholdWords(policy *pb.Policy, amount money.Amount) string {
	switch needed := Approvals(policy, amount, false); {
	case needed == 0:
		return ""
	case needed > 1:
		return "From " + display.Amount(policy.GetTwoApproversThreshold()) + ", two people must approve."
	case money.Of(policy.GetApprovalThreshold()).Minor == 0:
		return "Every payment in " + string(amount.Currency) + " needs approval."
	default:
		return "It reaches the approval threshold of " + display.Amount(policy.GetApprovalThreshold()) + "."
	}
}

// WarningWords says in a sentence or two what a warning means for a payment or a batch.
func WarningWords(s *pb.Status, warning pb.Warning) string {
	b, policy := s.GetBatch(), s.GetPolicy()
	subject := "It"
	if b != nil {
		subject = "A row"
	}
	switch warning {
	case pb.Warning_WARNING_NEW_DETAILS:
		return subject + " pays a known name at new bank details. Check them with the payee, by a contact that you already have."
	case pb.Warning_WARNING_DUPLICATE:
		return duplicateWords(s, subject)
	case pb.Warning_WARNING_SPLIT:
		return subject + " and the other unapproved payments to the same bank account in the last 24 hours together reach the approval threshold" +
			of(policy.GetApprovalThreshold()) + "."
	case pb.Warning_WARNING_DAILY_LIMIT:
		return "It takes the org's unapproved payments of the last 24 hours past their limit" + of(policy.GetDailyUnapproved()) + "."
	default:
		return cmp.Or(process.Word(warning), warning.String())
	}
}

func duplicateWords(s *pb.Status, subject string) string {
	const repeats = " has the same payee, amount and memo as a payment of the last 7 days"
	switch twin := s.GetBatch().GetSameFileAs(); {
	case twin != "":
		return "Batch " + twin + " has the same rows, so they may be paid twice."
	case s.GetInBatch() != nil || s.GetBatch().GetRepeatedRows() > 0:
		return subject + " repeats another row of the file, or" + repeats + "."
	default:
		return subject + repeats + "."
	}
}

// of is empty for a limit that the policy does not have.
func of(limit *pb.Money) string {
	if limit == nil {
		return ""
	}
	return " of " + display.Amount(limit)
}
