package process

import (
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// NewPayIn returns the first status of a pay-in. The money has arrived whatever its address, so an
// address that is no org's makes the pay-in the platform's.
func NewPayIn(in *pb.PayIn, rules Rules) *pb.Status {
	org := in.GetOrg()
	if CheckName(org) != nil || Org(org) == AllOrgs {
		org = string(Platform)
	}
	return begin(&pb.Status{
		Org: org, Id: derivedID("in", in.GetRail(), in.GetTransferId()), Kind: pb.Kind_KIND_PAY_IN, StartedBy: in.GetRail(),
		Policy: &pb.Policy{ComplianceTimeout: durationpb.New(rules.Compliance)}, Process: &pb.Status_PayIn{PayIn: in},
	})
}

// DirectedPayIn returns the first status of the pay-in that shows an org the money that another's has sent it.
func DirectedPayIn(from *pb.Status, to AccountKey) *pb.Status {
	in := from.GetPayIn()
	s := NewPayIn(&pb.PayIn{
		Org: string(to.Org), Account: string(to.ID), Amount: in.GetAmount(), Sender: in.GetSender(), Rail: in.GetRail(),
		TransferId: in.GetTransferId(), StatementReference: in.GetStatementReference(), DirectedFrom: from.GetOrg() + "/" + from.GetId(),
	}, Rules{})
	s.Id, s.Policy = s.GetId()+"~directed", from.GetPolicy()
	return s
}
