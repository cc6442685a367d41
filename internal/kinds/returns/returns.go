// Package returns is the kind that credits a payment's money which has come back.
package returns

import (
	"cmp"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// Kind is the return.
type Kind struct{ process.NoRules }

// Traits implements process.Kind.
func (Kind) Traits() process.Traits {
	return process.Traits{
		Enum: pb.Kind_KIND_RETURN, Message: &pb.Return{}, Word: "return", Workflow: "return",
	}
}

// New returns the first status of a return. With no amount, the whole payment has come back.
func New(payment *pb.Status, eventID string, amount *pb.Money, reason string) *pb.Status {
	p := payment.GetPayment()
	return process.Begin(&pb.Status{
		Org: payment.GetOrg(), Id: process.DerivedID("return", payment.GetReference(), eventID), Kind: pb.Kind_KIND_RETURN, StartedBy: p.GetRail(),
		Process: &pb.Status_Return{Return: &pb.Return{
			Payment: payment.GetId(), PaymentReference: payment.GetReference(), Account: p.GetAccount(), Paid: p.GetAmount(),
			Amount: cmp.Or(amount, p.GetAmount()), Reason: reason,
		}},
	})
}

// Summary implements process.Kind.
func (Kind) Summary(s *pb.Status) string {
	return display.Amount(s.GetReturn().GetAmount()) + " back from " + s.GetReturn().GetPayment()
}

// Account implements process.Kind.
func (Kind) Account(s *pb.Status) string { return s.GetReturn().GetAccount() }

// Facts implements process.Kind.
func (Kind) Facts(s *pb.Status) (f process.Facts) {
	back := s.GetReturn()
	f.Link("Payment", back.GetPayment(), s.GetOrg(), back.GetPaymentReference())
	f.Add("Paid", display.Amount(back.GetPaid()))
	f.Add("Bank's reason", process.ReasonWords(back.GetBankReason()))
	f.Add("Bank's words", back.GetReason())
	return f
}

// Money implements process.Kind.
func (Kind) Money(s *pb.Status) string {
	if s.GetState() == pb.State_STATE_COMPLETED {
		return "Back from the bank, and booked"
	}
	return "Nothing has been credited"
}

// Stages implements process.Kind.
func (Kind) Stages(*pb.Status) []process.Stage { return nil }

// Choices implements process.Kind.
func (Kind) Choices(*pb.Status) process.Choices {
	return process.Choices{
		Approve: process.Meaning{Label: "Approve: the money came back", Effect: "The customer gets what fits the payment, and the rest goes to suspense."},
		Reject:  process.Meaning{Label: "Reject: nothing came back", Effect: "The return ends, and nothing is credited."},
	}
}

// Forms implements process.Kind.
func (Kind) Forms() []process.Form { return nil }
