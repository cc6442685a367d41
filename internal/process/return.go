package process

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
)

// NewReturn returns the first status of a return. With no amount, the whole payment has come back.
func NewReturn(payment *pb.Status, eventID string, amount *pb.Money, reason string) *pb.Status {
	p := payment.GetPayment()
	return begin(&pb.Status{
		Org: payment.GetOrg(), Id: derivedID("return", payment.GetReference(), eventID), Kind: pb.Kind_KIND_RETURN, StartedBy: p.GetRail(),
		Process: &pb.Status_Return{Return: &pb.Return{
			Payment: payment.GetId(), PaymentReference: payment.GetReference(), Account: p.GetAccount(), Paid: p.GetAmount(),
			Amount: cmp.Or(amount, p.GetAmount()), Reason: reason,
		}},
	})
}

// MarkReturned links a credited return to its payment.
func MarkReturned(payment *pb.Status, returnID ID, credited int64, at time.Time) {
	p := payment.GetPayment()
	if slices.Contains(p.GetReturns(), string(returnID)) {
		return
	}
	total := money.Amount{Minor: money.Of(p.GetReturnedAmount()).Minor + credited, Currency: money.Of(p.GetAmount()).Currency}
	p.Returns, p.ReturnedAmount = append(p.Returns, string(returnID)), total.Proto()
	p.ReturnedAt = append(p.ReturnedAt, timestamppb.New(at))
	payment.State, payment.Reason = pb.State_STATE_RETURNED, pb.Reason_REASON_UNSPECIFIED
	payment.Version++
}
