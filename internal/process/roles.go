package process

import (
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Role is one entry of a token's "roles".
type Role string

// The roles. The first three belong to a customer's org, the rest to Platform.
const (
	Viewer     Role = "viewer"
	Maker      Role = "maker"
	Approver   Role = "approver"
	Auditor    Role = "auditor"
	Compliance Role = "compliance"
	Operator   Role = "operator"
)

type grant struct {
	staff   bool
	decides []pb.Wait
	// approves is set if an approval that is not for the org is the role's.
	approves bool
	// unasked are the verdicts that name no wait.
	unasked []pb.Verdict
	// twoSided is set if the role starts and cancels the kinds that are.
	twoSided bool
}

// grants says who may do what. Every role reads, each kind names the role that starts it, and
// whatever is not here is denied.
var grants = map[Role]grant{
	Viewer:     {},
	Maker:      {decides: []pb.Wait{pb.Wait_WAIT_INFORMATION}, unasked: []pb.Verdict{Cancel}, twoSided: true},
	Approver:   {decides: []pb.Wait{pb.Wait_WAIT_APPROVAL}, twoSided: true},
	Auditor:    {staff: true},
	Compliance: {staff: true, decides: []pb.Wait{pb.Wait_WAIT_COMPLIANCE, pb.Wait_WAIT_VERIFICATION}, unasked: []pb.Verdict{Note}},
	Operator:   {staff: true, decides: []pb.Wait{pb.Wait_WAIT_SETTLEMENT, pb.Wait_WAIT_RESOLUTION}, approves: true, unasked: []pb.Verdict{Note}, twoSided: true},
}

// Known reports whether the role exists.
func (r Role) Known() bool {
	_, ok := grants[r]
	return ok
}

// CountsIn reports whether the role means anything to a member of org.
func (r Role) CountsIn(org Org) bool {
	return r.Known() && grants[r].staff == (org == Platform)
}

// Caller is who a verified token speaks for.
type Caller struct {
	Subject string
	Org     Org
	Roles   []Role
	// Through lists the backends that act for the subject, from RFC 8693's "act".
	Through []string
}

// Actor is the caller as a decision records them.
func (c Caller) Actor() *pb.Actor {
	return &pb.Actor{Subject: c.Subject, Org: string(c.Org), Through: c.Through}
}

// Person is the caller as the audit trail records them.
func (c Caller) Person() Person { return PersonOf(c.Actor()) }

func (c Caller) may(allows func(grant) bool) bool {
	return slices.ContainsFunc(c.Roles, func(r Role) bool { return r.CountsIn(c.Org) && allows(grants[r]) })
}

// HasRole reports whether any of the caller's roles counts.
func (c Caller) HasRole() bool { return c.may(func(grant) bool { return true }) }

// IsStaff reports whether the caller reads everything.
func (c Caller) IsStaff() bool { return c.may(func(g grant) bool { return g.staff }) }

// Sees reports whether org exists, as far as the caller is told.
func (c Caller) Sees(org Org) bool { return c.IsStaff() || c.HasRole() && org == c.Org }

// Is reports whether the caller has a role, and it counts.
func (c Caller) Is(role Role) bool { return slices.Contains(c.Roles, role) && role.CountsIn(c.Org) }

// MayStart reports whether the caller has the role to ask for a process.
func (c Caller) MayStart(s *pb.Status) bool {
	return c.Is(KindOf(s).Starter(s)) || TraitsOf(s).TwoSided && c.may(func(g grant) bool { return g.twoSided })
}

// MaySend reports whether the caller has the role for a decision. Judge says whether it counts.
func (c Caller) MaySend(s *pb.Status, wait pb.Wait, verdict pb.Verdict) bool {
	return c.may(func(g grant) bool {
		switch {
		case wait == pb.Wait_WAIT_APPROVAL && OperatorApproves(s):
			return g.approves
		case verdict == Cancel && TraitsOf(s).TwoSided:
			return g.twoSided && g.staff == s.GetStartedByStaff()
		default:
			return g.allows(wait, verdict)
		}
	})
}

func (g grant) allows(wait pb.Wait, verdict pb.Verdict) bool {
	return slices.Contains(g.decides, wait) || slices.Contains(g.unasked, verdict)
}

// OperatorApproves reports whether a process's approval is for an operator, and not for its org.
func OperatorApproves(s *pb.Status) bool {
	return TraitsOf(s).StaffApprove || s.GetPolicy().GetOperatorApproves()
}

// Waits lists the kinds of wait that the caller decides, in some kind of process.
func (c Caller) Waits() (waits []pb.Wait) {
	for _, role := range c.Roles {
		if role.CountsIn(c.Org) {
			waits = append(waits, grants[role].decides...)
			if grants[role].approves {
				waits = append(waits, pb.Wait_WAIT_APPROVAL)
			}
		}
	}
	return waits
}

// MayDecide reports whether the process's open wait is the caller's to decide.
func (c Caller) MayDecide(s *pb.Status) bool {
	wait := s.GetWait().GetKind()
	return c.MaySend(s, wait, Approve) && !slices.Concat(Barred(s, wait, Approve), Barred(s, wait, Reject)).is(c.Person())
}

// Decider is a role that may send a decision in an org.
func Decider(org Org, wait pb.Wait, verdict pb.Verdict) Role {
	if org == Platform && wait == pb.Wait_WAIT_APPROVAL {
		return Operator
	}
	for _, role := range []Role{Approver, Compliance, Operator} {
		if grants[role].allows(wait, verdict) {
			return role
		}
	}
	return Maker
}

// StaffApproved lists the kinds whose approval can be for staff.
func StaffApproved() (approved []pb.Kind) {
	for _, r := range kinds {
		if r.traits.StaffApprove || r.traits.TwoSided {
			approved = append(approved, r.traits.Enum)
		}
	}
	return approved
}
