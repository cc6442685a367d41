package process

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Person is a subject, followed by the backends that acted for them.
type Person []string

// PersonOf returns who is behind an actor.
func PersonOf(a *pb.Actor) Person { return append(Person{a.GetSubject()}, a.GetThrough()...) }

// StarterOf returns who started a process.
func StarterOf(s *pb.Status) Person {
	return append(Person{s.GetStartedBy()}, s.GetStartedThrough()...)
}

// is counts a backend as the same person as anyone it acts for, since it could speak for them both.
func (p Person) is(other Person) bool {
	return slices.ContainsFunc(p, func(a string) bool {
		return slices.ContainsFunc(other, func(b string) bool { return lookOf(a) == lookOf(b) })
	})
}

// lookOf is what a reader sees of a subject. Two that differ only in case, width, spaces or invisible characters are one person.
func lookOf(subject string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.C, unicode.White_Space, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
			return -1
		}
		return r
	}, norm.NFKD.String(subject))
	return norm.NFKD.String(cases.Fold().String(visible))
}

// Approvers lists those who have approved a process.
func Approvers(s *pb.Status) (all []Person) {
	for _, d := range s.GetDecisions() {
		if d.GetWait() == pb.Wait_WAIT_APPROVAL && d.GetVerdict() == Approve && d.GetOutcome() == Applied {
			all = append(all, PersonOf(d.GetActor()))
		}
	}
	return all
}

// starterBarred is the starter, if a wait is not theirs to decide.
func starterBarred(s *pb.Status, wait pb.Wait) Person {
	if wait == pb.Wait_WAIT_APPROVAL && !TraitsOf(s).StaffApprove {
		return StarterOf(s)
	}
	return nil
}

// saidFirst lists those who have given a verdict that the open wait needs from a second person.
func saidFirst(s *pb.Status, verdict pb.Verdict) Person {
	// Where one approval is enough, any earlier one was for an earlier wait.
	if verdict == Approve && s.GetWait().GetKind() == pb.Wait_WAIT_APPROVAL && s.GetPolicy().GetApprovals() > 1 {
		return slices.Concat(Approvers(s)...)
	}
	if proposal := KindOf(s).Proposal(s); verdict == proposal.Seconded {
		return proposal.By
	}
	return nil
}

// Barred lists everyone who may not give a verdict on a wait, because it is for a second person.
func Barred(s *pb.Status, wait pb.Wait, verdict pb.Verdict) Person {
	return slices.Concat(starterBarred(s, wait), saidFirst(s, verdict))
}
