package onboardings

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// Summary implements process.Kind.
func (Kind) Summary(s *pb.Status) string {
	return s.GetOnboarding().GetCurrency() + " account for " + s.GetOnboarding().GetHolder().GetName()
}

// Account implements process.Kind.
func (Kind) Account(s *pb.Status) string {
	if s.GetState() != pb.State_STATE_COMPLETED {
		return ""
	}
	return s.GetOnboarding().GetAccount()
}

// Facts implements process.Kind.
func (Kind) Facts(s *pb.Status) (f process.Facts) {
	o := s.GetOnboarding()
	f.Add("New account", o.GetAccount()+", in "+o.GetCurrency())
	f.Add("Holder", describe(o.GetHolder()))
	for _, owner := range o.GetOwners() {
		f.Add("Owner", describe(owner))
	}
	if o.GetReferred() {
		f.Add("Verification", "Referred for a review")
	}
	for _, q := range o.GetQuestions() {
		f.Add("Question", q.GetQuestion())
		f.Add("Answer", q.GetAnswer())
	}
	return f
}

func describe(p *pb.Party) string {
	return display.Joined(", born ", display.Party(p), p.GetBirthDate())
}

// Money implements process.Kind.
func (Kind) Money(*pb.Status) string { return process.NoMoney }

// Stages implements process.Kind.
func (Kind) Stages(*pb.Status) []process.Stage {
	return []process.Stage{{Step: pb.Step_STEP_SCREEN}, {Step: pb.Step_STEP_VERIFY}, {Wait: pb.Wait_WAIT_VERIFICATION}, {Step: pb.Step_STEP_OPEN_ACCOUNT}}
}

// Choices implements process.Kind.
func (Kind) Choices(*pb.Status) process.Choices {
	return process.Choices{
		Approve: process.Meaning{Label: "Approve", Effect: "The onboarding goes on, and may open the account."},
		Reject:  process.Meaning{Label: "Reject", Effect: "The onboarding ends, and no account is opened."},
	}
}
