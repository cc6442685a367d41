// Package onboardings is the kind that checks an applicant, and opens their account.
package onboardings

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

const maxOwners = 25

// Kind is the onboarding.
type Kind struct{ process.NoRules }

// Traits implements process.Kind.
func (Kind) Traits() process.Traits {
	return process.Traits{
		Enum: pb.Kind_KIND_ONBOARDING, Message: &pb.Onboarding{}, Word: "onboarding", Workflow: "onboarding", PartnerWait: pb.Wait_WAIT_VERIFICATION,
	}
}

// Starter implements process.Kind.
func (Kind) Starter(*pb.Status) process.Role { return process.Maker }

// Normalise implements process.Kind.
func (Kind) Normalise(s *pb.Status, problems *process.Problems) {
	o := s.GetOnboarding()
	problems.Check("onboarding.account", process.CheckName(o.GetAccount()))
	currency, err := money.ParseCurrency(o.GetCurrency())
	problems.Check("onboarding.currency", err)
	o.Currency = string(currency)

	if o.GetHolder().GetCountry() == "" {
		problems.Add("onboarding.holder.country", "is required")
	}
	o.Holder = problems.Party("onboarding.holder", o.GetHolder())
	if len(o.GetOwners()) > maxOwners {
		problems.Add("onboarding.owners", "has %d owners, and the limit is %d", len(o.GetOwners()), maxOwners)
		return
	}
	for i, owner := range o.GetOwners() {
		o.Owners[i] = problems.Party(fmt.Sprintf("onboarding.owners[%d]", i), owner)
	}
}

// Admit implements process.Kind.
func (Kind) Admit(ctx context.Context, s *pb.Status, world process.World) error {
	o := s.GetOnboarding()
	switch existing, err := world.AccountCurrency(ctx, process.AccountOf(s, o.GetAccount())); {
	case err != nil:
		return err
	case existing != "":
		return process.Invalid("onboarding.account", "org %s already has an account %q", s.GetOrg(), o.GetAccount())
	case world.Verifier == "":
		return process.Invalid("onboarding", "no identity partner is configured")
	}
	o.Verifier, s.Cancellable = string(world.Verifier), true
	s.Policy = &pb.Policy{
		VerificationTimeout: durationpb.New(world.Verification),
		ComplianceTimeout:   durationpb.New(world.Compliance),
		InformationTimeout:  durationpb.New(world.Information),
		CaseTimeout:         durationpb.New(world.Case),
	}
	return nil
}

// Early implements process.Kind.
func (Kind) Early(s *pb.Status, d *pb.Decision) bool {
	waits := []pb.Wait{pb.Wait_WAIT_VERIFICATION, pb.Wait_WAIT_COMPLIANCE}
	// A "no" counts until the account is opened, also from a partner or an analyst who had their turn.
	return process.StillToOpen(s, d, waits...) || s.GetCancellable() && d.GetVerdict() == process.Reject && slices.Contains(waits, d.GetWait())
}

// Review implements process.Kind.
func (Kind) Review(s *pb.Status) process.Findings {
	o := s.GetOnboarding()
	return process.Findings{Hits: o.GetHits(), ListVersion: o.GetListVersion(), Referred: o.GetReferred()}
}

// AfterTermination implements process.Kind.
func (Kind) AfterTermination(*pb.Status, bool) []pb.Verdict {
	// No money is at stake, and the applicant can begin again under a new id.
	return []pb.Verdict{process.Reject}
}

// Contradicts implements process.Kind.
func (Kind) Contradicts(s *pb.Status, d *pb.Decision) string {
	if s.GetState() != pb.State_STATE_COMPLETED || d.GetVerdict() == process.Approve || d.GetOutcome() == process.Applied {
		return ""
	}
	return "did not pass"
}

// Parties implements process.Kind.
func (Kind) Parties(s *pb.Status) []process.Party {
	all := []process.Party{screened("holder", s.GetOnboarding().GetHolder())}
	for i, owner := range s.GetOnboarding().GetOwners() {
		all = append(all, screened(fmt.Sprintf("owners[%d]", i), owner))
	}
	return all
}

func screened(field string, p *pb.Party) (party process.Party) {
	party.Add(process.Screenable{Field: field + ".name", Sort: process.Name, Text: p.GetName(), Country: p.GetCountry(), BirthDate: p.GetBirthDate()})
	party.Add(process.Screenable{Field: field + ".country", Sort: process.Country, Text: p.GetCountry()})
	return party
}
