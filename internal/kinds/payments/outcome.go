package payments

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

// CatchUp puts on a payment's timeline what an express activity has done unseen. committed is zero unless
// that has begun the submission.
func CatchUp(s *pb.Status, reserved, committed time.Time) {
	if process.Current(s).GetStep() == pb.Step_STEP_RESERVE {
		process.CloseCurrent(s, reserved)
		process.BeginStep(s, pb.Step_STEP_SCREEN, reserved)
	}
	if !committed.IsZero() {
		process.CloseCurrent(s, committed)
		process.BeginStep(s, pb.Step_STEP_SUBMIT, committed)
		s.Cancellable = false
	}
}

// Paid reports whether a payment has ended with its money gone.
func Paid(s *pb.Status) bool {
	return s.GetState() == pb.State_STATE_COMPLETED || s.GetState() == pb.State_STATE_RETURNED
}

// Moved is what left for a payment: what the rail reported, or else what was ordered.
func Moved(p *pb.Payment) money.Amount {
	return money.Of(cmp.Or(p.GetSettledAmount(), p.GetAmount()))
}

// ImpliedByReturn is the comment of the settlement that a return stands in for.
const ImpliedByReturn = "implied by a return"

// Contradicts implements process.Kind.
func (Kind) Contradicts(s *pb.Status, d *pb.Decision) string {
	switch said, moved := money.Of(d.GetAmount()), Moved(s.GetPayment()); {
	case d.GetVerdict() == process.Reject && Paid(s) && (d.GetOutcome() != process.Applied || s.GetState() == pb.State_STATE_COMPLETED):
		return "declined"
	case d.GetComment() == ImpliedByReturn && !Paid(s):
		return "returned"
	case d.GetVerdict() == process.Approve && (!Paid(s) || said != moved && d.GetOutcome() != process.Applied):
		return "settled " + said.String()
	default:
		return ""
	}
}

// MarkReturned links a credited return to its payment.
func MarkReturned(payment, back *pb.Status, credited int64, at time.Time) {
	p := payment.GetPayment()
	if slices.Contains(p.GetReturns(), back.GetId()) {
		return
	}
	total := money.Amount{Minor: money.Of(p.GetReturnedAmount()).Minor + credited, Currency: money.Of(p.GetAmount()).Currency}
	p.Returns, p.ReturnedAmount = append(p.Returns, back.GetId()), total.Proto()
	p.ReturnedAt = append(p.ReturnedAt, timestamppb.New(at))
	p.BankReason = back.GetReturn().GetBankReason()
	payment.State, payment.Reason = pb.State_STATE_RETURNED, pb.Reason_REASON_UNSPECIFIED
	payment.Version++
}

// Returns implements process.Kind.
func (Kind) Returns(s *pb.Status) (all []process.Returned) {
	ids, times := s.GetPayment().GetReturns(), s.GetPayment().GetReturnedAt()
	// Only the first ones can lack their time.
	times = append(make([]*timestamppb.Timestamp, max(0, len(ids)-len(times))), times...)
	for i, id := range ids {
		all = append(all, process.Returned{ID: process.ID(id), At: times[i]})
	}
	return all
}
