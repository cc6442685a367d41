// Package cases is the kind in which staff look into an account, or correct the ledger.
package cases

import (
	"context"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Kind is the case.
type Kind struct{ process.NoRules }

// Traits implements process.Kind.
func (Kind) Traits() process.Traits {
	return process.Traits{
		Enum: pb.Kind_KIND_CASE, Message: &pb.Case{}, Word: "case", Workflow: "case", Hidden: true, TakesNotes: true,
		Queue: &process.Queue{Name: "cases", Title: "Cases", About: "Investigations, freezes and corrections. Customers never see these.", Empty: "No case has been opened."},
	}
}

// Starter implements process.Kind.
func (Kind) Starter(s *pb.Status) process.Role {
	if s.GetCase().GetCorrection() != nil {
		return process.Operator
	}
	return process.Compliance
}

// Normalise implements process.Kind.
func (Kind) Normalise(s *pb.Status, problems *process.Problems) {
	c := s.GetCase()
	if c.Title = problems.Line("case.title", c.GetTitle(), process.MaxMemo); c.GetTitle() == "" {
		problems.Add("case.title", "is required")
	}
	c.Correction = problems.Correction("case.correction", c.GetCorrection())
	switch {
	case c.GetCorrection() != nil && c.GetUnfreeze():
		problems.Add("case.unfreeze", "does not go with a correction")
	case c.GetCorrection() == nil && process.Org(s.GetOrg()) == process.Platform:
		problems.Add("org", "must be that of the customer whose account is in question")
	case c.GetCorrection() == nil || c.GetAccount() != "":
		problems.Check("case.account", process.CheckName(c.GetAccount()))
	}
}

// Admit implements process.Kind.
func (Kind) Admit(ctx context.Context, s *pb.Status, world process.World) error {
	s.Policy = &pb.Policy{CaseTimeout: durationpb.New(world.Case)}
	if account := s.GetCase().GetAccount(); account != "" {
		if _, err := world.ExistingAccount(ctx, "case.account", process.AccountOf(s, account)); err != nil {
			return err
		}
	}
	return checkAccounts(ctx, world, "case.correction", s.GetCase().GetCorrection())
}

// Proposal implements process.Kind.
func (Kind) Proposal(s *pb.Status) process.Proposal {
	switch {
	case s.GetState() != pb.State_STATE_WAITING:
		return process.Proposal{}
	case s.GetCase().GetUnfreeze():
		return process.Proposal{By: process.StarterOf(s), Seconded: process.Approve}
	default:
		return process.Proposal{By: s.GetCase().GetProposedBy(), Seconded: process.Approve}
	}
}

// Review implements process.Kind.
func (Kind) Review(s *pb.Status) process.Findings {
	c := s.GetCase()
	return process.Findings{Hits: c.GetHits(), ListVersion: c.GetListVersion(), Account: c.GetPayeeAccount()}
}

// ForHits returns a case that puts hits to an analyst, under an id that says why it is opened only once.
// If it names an account, confirming the hits freezes that.
func ForHits(org process.Org, id string, file *pb.Case, deadline time.Duration) *pb.Status {
	file.Title = process.Tidy(file.GetTitle(), process.MaxMemo)
	return process.Begin(&pb.Status{
		Org: string(org), Id: id, Kind: pb.Kind_KIND_CASE, StartedBy: bySluice, Process: &pb.Status_Case{Case: file},
		Policy: &pb.Policy{ComplianceTimeout: durationpb.New(deadline)},
	})
}

const bySluice = "sluice"

// About returns a new case for each word of a partner that contradicts how a process ended.
// The same word, however often it comes, gives the same id.
func About(s *pb.Status) (cases []*pb.Status) {
	kind := process.KindOf(s)
	if !process.Ended(s) {
		return nil
	}
	for _, d := range s.GetDecisions() {
		if !d.GetActor().GetPartner() {
			continue
		}
		said := kind.Contradicts(s, d)
		if said == "" {
			continue
		}
		cases = append(cases, process.Begin(&pb.Status{
			Org: s.GetOrg(), Id: process.DerivedID("case", s.GetReference(), strings.ReplaceAll(said, " ", "-")),
			Kind: pb.Kind_KIND_CASE, StartedBy: bySluice, Policy: &pb.Policy{CaseTimeout: s.GetPolicy().GetCaseTimeout()},
			Process: &pb.Status_Case{Case: &pb.Case{
				Title: fmt.Sprintf("The %s %s ended %s, and %s says: %s",
					kind.Traits().Word, s.GetId(), process.Word(s.GetState()), d.GetActor().GetSubject(), said),
				Account: kind.Account(s),
				About:   s.GetId(), AboutReference: s.GetReference(),
			}},
		}))
	}
	return cases
}
