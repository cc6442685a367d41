package process

// DemoCaller is a sandbox's user with one role: a member of org, or of Platform if the role is for staff.
func DemoCaller(subject string, org Org, role Role) Caller {
	if role.CountsIn(Platform) {
		org = Platform
	}
	return Caller{Subject: subject, Org: org, Roles: []Role{role}}
}
