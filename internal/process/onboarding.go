package process

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
)

const maxOwners = 25

var onboarding = kind{
	field:     "onboarding",
	starter:   byMakers,
	normalise: normaliseOnboarding,
	admit:     admitOnboarding,
	early: func(s *pb.Status, d *pb.Decision) bool {
		waits := []pb.Wait{pb.Wait_WAIT_VERIFICATION, pb.Wait_WAIT_COMPLIANCE}
		// A "no" counts until the account is opened, also from a partner or an analyst who had their turn.
		return stillToOpen(s, d, waits...) || s.GetCancellable() && d.GetVerdict() == Reject && slices.Contains(waits, d.GetWait())
	},
	// No money is at stake, and the applicant can begin again under a new id.
	afterTermination: func(*pb.Status, bool) []pb.Verdict { return []pb.Verdict{Reject} },
	contradicts: func(s *pb.Status, d *pb.Decision) string {
		if s.GetState() != pb.State_STATE_COMPLETED || d.GetVerdict() == Approve || d.GetOutcome() == Applied {
			return ""
		}
		return "did not pass"
	},
}

func normaliseOnboarding(s *pb.Status, problems *Problems) {
	o := s.GetOnboarding()
	problems.Check("onboarding.account", CheckName(o.GetAccount()))
	currency, err := money.ParseCurrency(o.GetCurrency())
	problems.Check("onboarding.currency", err)
	o.Currency = string(currency)

	if o.GetHolder().GetCountry() == "" {
		problems.Add("onboarding.holder.country", "is required")
	}
	o.Holder = problems.party("onboarding.holder", o.GetHolder())
	if len(o.GetOwners()) > maxOwners {
		problems.Add("onboarding.owners", "has %d owners, and the limit is %d", len(o.GetOwners()), maxOwners)
		return
	}
	for i, owner := range o.GetOwners() {
		o.Owners[i] = problems.party(fmt.Sprintf("onboarding.owners[%d]", i), owner)
	}
}

func (p *Problems) party(field string, typed *pb.Party) *pb.Party {
	party := &pb.Party{Name: p.Name(field+".name", typed.GetName())}
	if code := strings.TrimSpace(typed.GetCountry()); code != "" {
		region, err := language.ParseRegion(code)
		if err != nil || !region.IsCountry() {
			p.Add(field+".country", "%.20q is not an ISO 3166 code such as GB", code)
		}
		party.Country = region.Canonicalize().String()
	}
	return party
}

func admitOnboarding(ctx context.Context, s *pb.Status, desk Desk) error {
	o := s.GetOnboarding()
	switch existing, err := desk.AccountCurrency(ctx, AccountOf(s, o.GetAccount())); {
	case err != nil:
		return err
	case existing != "":
		return Invalid("onboarding.account", "org %s already has an account %q", s.GetOrg(), o.GetAccount())
	case desk.Verifier == "":
		return Invalid("onboarding", "no identity partner is configured")
	}
	o.Verifier, s.Cancellable = string(desk.Verifier), true
	s.Policy = &pb.Policy{
		VerificationTimeout: durationpb.New(desk.Verification),
		ComplianceTimeout:   durationpb.New(desk.Compliance),
		InformationTimeout:  durationpb.New(desk.Information),
		CaseTimeout:         durationpb.New(desk.Case),
	}
	return nil
}
