package process

import (
	"slices"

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
	return slices.ContainsFunc(p, func(name string) bool { return slices.Contains(other, name) })
}

// ownApproval does not bind a watcher run: what is approved there is the planner's finding, not the starter's.
func ownApproval(s *pb.Status, wait pb.Wait, a *pb.Actor) bool {
	return wait == pb.Wait_WAIT_APPROVAL && s.GetWatcher() == nil && StarterOf(s).is(PersonOf(a))
}

func approvers(s *pb.Status) (all []Person) {
	for _, d := range s.GetDecisions() {
		if d.GetWait() == pb.Wait_WAIT_APPROVAL && d.GetVerdict() == Approve && d.GetOutcome() == Applied {
			all = append(all, PersonOf(d.GetActor()))
		}
	}
	return all
}

// hasHadTheirSay reports whether the open wait is for a second person, and the actor is the first.
func hasHadTheirSay(s *pb.Status, a *pb.Actor) bool {
	if s.GetWait().GetKind() == pb.Wait_WAIT_APPROVAL {
		return slices.ContainsFunc(approvers(s), PersonOf(a).is)
	}
	return s.GetState() == pb.State_STATE_WAITING && PersonOf(a).is(s.GetCase().GetProposedBy())
}
