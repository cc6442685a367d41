package process

import (
	"cmp"
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/bank"
	"github.com/sluice-gateway/sluice/internal/money"
)

var payment = kind{
	field:            "payment",
	starter:          byMakers,
	contradicts:      contradictsPayment,
	normalise:        normalisePayment,
	admit:            admitPayment,
	early:            earlyForPayment,
	afterTermination: paymentAfterTermination,
}

func normalisePayment(s *pb.Status, problems *Problems) {
	p := s.GetPayment()
	problems.Check("payment.account", CheckName(p.GetAccount()))
	p.Amount = problems.Money("payment.amount", p.GetAmount())
	p.Memo = problems.Line("payment.memo", p.GetMemo(), MaxMemo)
	if t := p.GetApprovalTimeout(); t != nil && (!t.IsValid() || t.AsDuration() < time.Millisecond) {
		problems.Add("payment.approvalTimeout", "must be greater than zero")
	}

	const field = "payment.beneficiary"
	b := p.GetBeneficiary()
	if b == nil {
		problems.Add(field, "is required")
		return
	}
	b.Name = problems.Name(field+".name", b.GetName())
	switch american := b.GetRoutingNumber() != "" || b.GetAccountNumber() != ""; {
	case american == (b.GetIban() != ""):
		problems.Add(field+".iban", "give either an iban, or a routingNumber and an accountNumber")
	case american:
		b.RoutingNumber = problems.Parsed(field+".routingNumber", b.GetRoutingNumber(), bank.ParseRoutingNumber)
		b.AccountNumber = problems.Parsed(field+".accountNumber", b.GetAccountNumber(), bank.ParseAccountNumber)
	default:
		b.Iban = problems.Parsed(field+".iban", b.GetIban(), bank.ParseIBAN)
	}
}

func admitPayment(ctx context.Context, s *pb.Status, desk Desk) error {
	p := s.GetPayment()
	amount := money.Of(p.GetAmount())
	currency, err := desk.existingAccount(ctx, "payment.account", AccountOf(s, p.GetAccount()))
	switch {
	case err != nil:
		return err
	case currency != amount.Currency:
		return Invalid("payment.amount.currency", "is %s, and account %q holds %s", amount.Currency, p.GetAccount(), currency)
	case desk.Rails[currency] == "":
		return Invalid("payment.amount.currency", "no partner is configured to carry %s", currency)
	}
	p.Rail = string(desk.Rails[currency])

	approvalTimeout := desk.Approval
	if asked := p.GetApprovalTimeout(); asked != nil {
		approvalTimeout = min(approvalTimeout, asked.AsDuration())
	}
	s.Policy = &pb.Policy{
		ApprovalTimeout:   durationpb.New(approvalTimeout),
		ComplianceTimeout: durationpb.New(desk.Compliance),
		SettlementTimeout: durationpb.New(desk.Settlement),
		CaseTimeout:       durationpb.New(desk.Case),
	}
	threshold, ok := desk.ApprovalFrom[currency]
	if ok {
		s.Policy.ApprovalThreshold = threshold.Proto()
	}
	if !ok || amount.Minor >= threshold.Minor || p.GetRequireApproval() {
		s.Policy.Approvals = 1
	}
	if from, ok := desk.TwoApproversFrom[currency]; ok && amount.Minor >= from.Minor {
		s.Policy.Approvals = 2
	}
	s.Cancellable = true
	return nil
}

func earlyForPayment(s *pb.Status, d *pb.Decision) bool {
	if d.GetActor().GetPartner() {
		talking := []pb.Step{pb.Step_STEP_SUBMIT, pb.Step_STEP_LOOK_UP, pb.Step_STEP_RECALL}
		return d.GetWait() == pb.Wait_WAIT_SETTLEMENT && slices.Contains(talking, Current(s).GetStep())
	}
	return stillToOpen(s, d, pb.Wait_WAIT_APPROVAL, pb.Wait_WAIT_COMPLIANCE)
}

// CatchUp puts on a payment's timeline what an express activity has done unseen. committed is zero unless
// that has begun the submission.
func CatchUp(s *pb.Status, reserved, committed time.Time) {
	if Current(s).GetStep() == pb.Step_STEP_RESERVE {
		CloseCurrent(s, reserved)
		BeginStep(s, pb.Step_STEP_SCREEN, reserved)
	}
	if !committed.IsZero() {
		CloseCurrent(s, committed)
		BeginStep(s, pb.Step_STEP_SUBMIT, committed)
		s.Cancellable = false
	}
}

func paymentAfterTermination(s *pb.Status, submitted bool) []pb.Verdict {
	switch {
	case !submitted:
		return []pb.Verdict{Reject}
	case s.GetPayment().GetSettledAmount() != nil:
		return []pb.Verdict{Approve}
	default:
		return []pb.Verdict{Approve, Reject, Retry}
	}
}

// ImpliedByReturn is the comment of the settlement that a return stands in for.
const ImpliedByReturn = "implied by a return"

func contradictsPayment(s *pb.Status, d *pb.Decision) string {
	switch said, moved := money.Of(d.GetAmount()), Moved(s.GetPayment()); {
	case d.GetVerdict() == Reject && Paid(s) && (d.GetOutcome() != Applied || s.GetState() == pb.State_STATE_COMPLETED):
		return "declined"
	case d.GetComment() == ImpliedByReturn && !Paid(s):
		return "returned"
	case d.GetVerdict() == Approve && (!Paid(s) || said != moved && d.GetOutcome() != Applied):
		return "settled " + said.String()
	default:
		return ""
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
