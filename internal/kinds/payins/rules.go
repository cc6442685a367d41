// Package payins is the kind that credits money which a rail has received.
package payins

import (
	"context"
	"slices"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Kind is the pay-in.
type Kind struct{ process.NoRules }

// Traits implements process.Kind.
func (Kind) Traits() process.Traits {
	return process.Traits{
		Enum: pb.Kind_KIND_PAY_IN, Message: &pb.PayIn{}, Word: "pay-in", Workflow: "pay_in", TakesAccount: true,
	}
}

// AdmitDecision implements process.Kind.
func (Kind) AdmitDecision(ctx context.Context, s *pb.Status, d *pb.Decision, world process.World) error {
	if d.GetVerdict() != process.Approve || d.GetWait() != pb.Wait_WAIT_RESOLUTION || process.Ended(s) {
		return nil
	}
	to, err := process.ParseAccountKey(d.GetAccount())
	if err != nil {
		// To say that money is no duplicate is to say nothing of whose it is.
		if !process.Answers(s, d) || !slices.Contains(s.GetWait().GetAllowedVerdicts(), process.Approve) || s.GetReason() == pb.Reason_REASON_POSSIBLE_DUPLICATE {
			return nil
		}
		to = process.AccountOf(s, s.GetPayIn().GetAccount())
	}
	if to.Org == process.Platform {
		return process.Invalid("account", "must be a customer's account")
	}
	return world.AccountIn(ctx, "account", to, money.Of(s.GetPayIn().GetAmount()).Currency)
}

// Review implements process.Kind.
func (Kind) Review(s *pb.Status) process.Findings {
	return process.Findings{Hits: s.GetPayIn().GetHits(), ListVersion: s.GetPayIn().GetListVersion()}
}

// New returns the first status of a pay-in. The money has arrived whatever its address, so an
// address that is no org's makes the pay-in the platform's.
func New(in *pb.PayIn, rules process.Rules) *pb.Status {
	org := in.GetOrg()
	if process.CheckName(org) != nil || process.Org(org) == process.AllOrgs {
		org = string(process.Platform)
	}
	return process.Begin(&pb.Status{
		Org: org, Id: process.DerivedID("in", in.GetRail(), in.GetTransferId()), Kind: pb.Kind_KIND_PAY_IN, StartedBy: in.GetRail(),
		Policy: &pb.Policy{ComplianceTimeout: durationpb.New(rules.Compliance)}, Process: &pb.Status_PayIn{PayIn: in},
	})
}

// Directed returns the first status of the pay-in that shows an org the money that another's has sent it.
func Directed(from *pb.Status, to process.AccountKey) *pb.Status {
	in := from.GetPayIn()
	s := New(&pb.PayIn{
		Org: string(to.Org), Account: string(to.ID), Amount: in.GetAmount(), Sender: in.GetSender(), Details: in.GetDetails(), Rail: in.GetRail(),
		TransferId: in.GetTransferId(), StatementReference: in.GetStatementReference(), DirectedFrom: from.GetOrg() + "/" + from.GetId(),
	}, process.Rules{})
	s.Id, s.Policy = s.GetId()+"~directed", from.GetPolicy()
	return s
}
