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
	currency, err := desk.AccountCurrency(ctx, Org(s.GetOrg()), AccountID(p.GetAccount()))
	switch {
	case err != nil:
		return err
	case currency == "":
		return Invalid("payment.account", "org %s has no account %q", s.GetOrg(), p.GetAccount())
	case currency != amount.Currency:
		return Invalid("payment.amount.currency", "is %s, and account %q holds %s", amount.Currency, p.GetAccount(), currency)
	case desk.Rails[currency] == "":
		return Invalid("payment.amount.currency", "no partner is configured to carry %s", currency)
	}
	p.Rail = string(desk.Rails[currency])

	approvalTimeout := desk.ApprovalTimeout
	if asked := p.GetApprovalTimeout(); asked != nil {
		approvalTimeout = min(approvalTimeout, asked.AsDuration())
	}
	s.Policy = &pb.Policy{
		ApprovalTimeout:   durationpb.New(approvalTimeout),
		ComplianceTimeout: durationpb.New(desk.ComplianceTimeout),
		SettlementTimeout: durationpb.New(desk.SettlementTimeout),
	}
	threshold, ok := desk.ApprovalFrom[currency]
	if ok {
		s.Policy.ApprovalThreshold = threshold.Proto()
	}
	if !ok || amount.Minor >= threshold.Minor || p.GetRequireApproval() {
		s.Policy.Approvals = 1
	}
	s.Cancellable = true
	return nil
}

func earlyForPayment(s *pb.Status, d *pb.Decision) bool {
	if d.GetActor().GetPartner() {
		talking := []pb.Step{pb.Step_STEP_SUBMIT, pb.Step_STEP_LOOK_UP}
		return d.GetWait() == pb.Wait_WAIT_SETTLEMENT && slices.Contains(talking, Current(s).GetStep())
	}
	beforeSubmission := []pb.Wait{pb.Wait_WAIT_APPROVAL, pb.Wait_WAIT_COMPLIANCE}
	return s.GetCancellable() && slices.Contains(beforeSubmission, d.GetWait()) && !hasOpened(s, d.GetWait())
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

// Contradicts reports whether a rail's word disagrees with how a payment ended.
func Contradicts(s *pb.Status, d *pb.Decision) bool {
	if !Ended(s) || !d.GetActor().GetPartner() || d.GetWait() != pb.Wait_WAIT_SETTLEMENT || d.GetOutcome() == Applied {
		return false
	}
	paid := s.GetState() == pb.State_STATE_COMPLETED || s.GetState() == pb.State_STATE_RETURNED
	if d.GetVerdict() == Reject {
		return paid
	}
	return !paid || money.Of(d.GetAmount()) != Moved(s.GetPayment())
}

// Moved is what left for a payment: what the rail reported, or else what was ordered.
func Moved(p *pb.Payment) money.Amount {
	return money.Of(cmp.Or(p.GetSettledAmount(), p.GetAmount()))
}
