// Package payments is the kind that pays a beneficiary from a customer's account.
package payments

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/bank"
)

// Kind is the payment.
type Kind struct{ process.NoRules }

// Traits implements process.Kind.
func (Kind) Traits() process.Traits {
	return process.Traits{
		Enum: pb.Kind_KIND_PAYMENT, Message: &pb.Payment{}, Word: "payment", Workflow: "payment",
		Transfers: true, PartnerWait: pb.Wait_WAIT_SETTLEMENT,
	}
}

// Starter implements process.Kind.
func (Kind) Starter(*pb.Status) process.Role { return process.Maker }

// Normalise implements process.Kind.
func (Kind) Normalise(s *pb.Status, problems *process.Problems) {
	p := s.GetPayment()
	problems.Check("payment.account", process.CheckName(p.GetAccount()))
	// In place, since a custom kind's message may share the amount.
	if amount := problems.Money("payment.amount", p.GetAmount()); amount != nil {
		proto.Merge(p.GetAmount(), amount)
	}
	p.Memo = problems.Line("payment.memo", p.GetMemo(), process.MaxMemo)
	if t := p.GetApprovalTimeout(); t != nil && (!t.IsValid() || t.AsDuration() < time.Millisecond) {
		problems.Add("payment.approvalTimeout", "must be greater than zero")
	}

	p.Purpose = problems.Optional("payment.purpose", p.GetPurpose(), bank.ParsePurpose)
	p.CreditorReference = problems.Optional("payment.creditorReference", p.GetCreditorReference(), bank.ParseCreditorReference)
	p.ExecuteOn = problems.Optional("payment.executeOn", p.GetExecuteOn(), ParseDay)
	normaliseBeneficiary(p.GetBeneficiary(), problems)
}

// Admit implements process.Kind.
func (Kind) Admit(ctx context.Context, s *pb.Status, world process.World) error {
	p := s.GetPayment()
	amount := money.Of(p.GetAmount())
	currency, err := world.ExistingAccount(ctx, "payment.account", process.AccountOf(s, p.GetAccount()))
	switch {
	case err != nil:
		return err
	case currency != amount.Currency:
		return process.Invalid("payment.amount.currency", "is %s, and account %q holds %s", amount.Currency, p.GetAccount(), currency)
	}
	if s.Policy, err = NewPolicy(ctx, world, process.Org(s.GetOrg()), currency); err != nil {
		return err
	}
	s.Policy.Approvals, s.Cancellable = Approvals(s.GetPolicy(), amount, p.GetRequireApproval()), true
	if asked := p.GetApprovalTimeout(); asked != nil {
		s.Policy.ApprovalTimeout = durationpb.New(min(world.Approval, asked.AsDuration()))
	}
	if err := Plan(ctx, s, world, time.Now()); err != nil {
		return err
	}
	p.Payer, err = world.Holder(ctx, process.AccountOf(s, p.GetAccount()))
	return err
}

// Early implements process.Kind.
func (Kind) Early(s *pb.Status, d *pb.Decision) bool {
	if d.GetActor().GetPartner() {
		talking := []pb.Step{pb.Step_STEP_SUBMIT, pb.Step_STEP_LOOK_UP, pb.Step_STEP_RECALL}
		return d.GetWait() == pb.Wait_WAIT_SETTLEMENT && slices.Contains(talking, process.Current(s).GetStep())
	}
	return process.StillToOpen(s, d, pb.Wait_WAIT_APPROVAL, pb.Wait_WAIT_COMPLIANCE)
}

// Proposal implements process.Kind.
func (Kind) Proposal(s *pb.Status) process.Proposal {
	if s.GetReason() != pb.Reason_REASON_RELEASE_UNCONFIRMED {
		return process.Proposal{}
	}
	return process.Proposal{By: s.GetPayment().GetReleaseAskedBy(), Seconded: process.Reject}
}

// AfterTermination implements process.Kind.
func (Kind) AfterTermination(s *pb.Status, submitted bool) []pb.Verdict {
	switch {
	case !submitted:
		return []pb.Verdict{process.Reject}
	case s.GetPayment().GetSettledAmount() != nil:
		return []pb.Verdict{process.Approve}
	default:
		return []pb.Verdict{process.Approve, process.Reject, process.Retry}
	}
}

// Of returns a payment that another process asks for under a key of its own. It is made in the name of that one's
// starter, so the same people may approve it as if they had asked for it themselves.
func Of(parent *pb.Status, key string, p *pb.Payment) *pb.Status {
	return &pb.Status{
		Org: parent.GetOrg(), Id: process.DerivedID(parent.GetId(), key), Parent: parent.GetId(), Kind: pb.Kind_KIND_PAYMENT,
		StartedBy: parent.GetStartedBy(), StartedThrough: parent.GetStartedThrough(), Process: &pb.Status_Payment{Payment: p},
	}
}
