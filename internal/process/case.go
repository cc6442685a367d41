package process

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

var staffCase = kind{
	field:  "case",
	hidden: true,
	starter: func(req *pb.StartRequest) Role {
		if req.GetCase().GetCorrection() != nil {
			return Operator
		}
		return Compliance
	},
	normalise: normaliseCase,
	admit: func(ctx context.Context, s *pb.Status, desk Desk) (err error) {
		s.Policy = &pb.Policy{CaseTimeout: durationpb.New(desk.Case)}
		if account := s.GetCase().GetAccount(); account != "" {
			_, err = desk.existingAccount(ctx, "case.account", AccountOf(s, account))
		}
		return err
	},
}

func normaliseCase(s *pb.Status, problems *Problems) {
	c := s.GetCase()
	if c.Title = problems.Line("case.title", c.GetTitle(), MaxMemo); c.GetTitle() == "" {
		problems.Add("case.title", "is required")
	}
	c.Correction = problems.correction("case.correction", c.GetCorrection())
	switch {
	case c.GetCorrection() != nil && c.GetUnfreeze():
		problems.Add("case.unfreeze", "does not go with a correction")
	case c.GetCorrection() == nil && Org(s.GetOrg()) == Platform:
		problems.Add("org", "must be that of the customer whose account is in question")
	case c.GetCorrection() == nil || c.GetAccount() != "":
		problems.Check("case.account", CheckName(c.GetAccount()))
	}
}

func (p *Problems) correction(field string, c *pb.Correction) *pb.Correction {
	if c == nil {
		return nil
	}
	_, errFrom := ParseAccountKey(c.GetFrom())
	_, errTo := ParseAccountKey(c.GetTo())
	p.Check(field+".from", errFrom)
	if p.Check(field+".to", errTo) && c.GetFrom() == c.GetTo() {
		p.Add(field+".to", "is the same account as from")
	}
	return &pb.Correction{From: c.GetFrom(), To: c.GetTo(), Amount: p.Money(field+".amount", c.GetAmount())}
}

// CasesAbout returns a new case for each word of a partner that contradicts how a process ended.
// The same word, however often it comes, gives the same id.
func CasesAbout(s *pb.Status) (cases []*pb.Status) {
	contradicts := kinds[s.GetKind()].contradicts
	if contradicts == nil || !Ended(s) {
		return nil
	}
	for _, d := range s.GetDecisions() {
		if !d.GetActor().GetPartner() {
			continue
		}
		said := contradicts(s, d)
		if said == "" {
			continue
		}
		cases = append(cases, begin(&pb.Status{
			Org: s.GetOrg(), Id: derivedID("case", s.GetReference(), strings.ReplaceAll(said, " ", "-")),
			Kind: pb.Kind_KIND_CASE, StartedBy: "sluice", Policy: &pb.Policy{CaseTimeout: s.GetPolicy().GetCaseTimeout()},
			Process: &pb.Status_Case{Case: &pb.Case{
				Title: fmt.Sprintf("The %s %s ended %s, and %s says: %s",
					Word(s.GetKind()), s.GetId(), Word(s.GetState()), d.GetActor().GetSubject(), said),
				Account: cmp.Or(s.GetPayment().GetAccount(), s.GetOnboarding().GetAccount()),
				About:   s.GetId(), AboutReference: s.GetReference(),
			}},
		}))
	}
	return cases
}
